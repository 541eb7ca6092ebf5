import PinfixLinux

package struct IndexStatus: Sendable {
    package var path: String
    /// Why the index cannot be used, and what to do.
    package var problem: Failure?
    /// What the index says about itself, if it could be opened.
    package var header: IndexHeader?
}
