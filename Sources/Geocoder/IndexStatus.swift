import Text

package struct IndexStatus: Sendable {
    package var path: String
    /// Why the index cannot be used, and what to do.
    package var problem: Failure?
}
