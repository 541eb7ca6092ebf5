import PinfixLinux
import PinfixText
import PinfixTextFile

/// A password from a settings file. It is not a `String`, so that it cannot be put in a message by mistake.
package struct Secret: Equatable, Sendable, CustomStringConvertible {
    package static let keys: [String] = ["web-password", "hotspot-password"]

    /// Short names that people give a password. The long one is recognised in any spelling that is close.
    private static let shortNames: [String] = ["pass", "passphrase", "pw", "pwd", "psk", "secret"]

    package let revealed: String

    package var description: String { "(a password)" }

    /// Returns the failure of a bad line. If that line may hold a password, the failure quotes nothing of it.
    package static func concealed(
        _ failure: Failure, in entry: KeyValueFile.Entry, after previous: KeyValueFile.Entry? = nil
    ) -> Failure {
        let words = entry.text.asciiLowercased.split { $0.isWhitespace || "=:".contains($0) }.map { String($0) }
        guard mayHoldPassword(entry, words: words, after: previous) else { return failure }
        let candidates = (Setting.card + Setting.all).map { $0.name }
        return Failure(
            .settings, "The line is not a valid setting. It is not shown here, as it may hold a password.",
            remedy: ["Write it as 'key = value', or put # before it.", words.first?.didYouMean(candidates)].sentences)
    }

    private static func mayHoldPassword(
        _ entry: KeyValueFile.Entry, words: [String], after previous: KeyValueFile.Entry?
    ) -> Bool {
        let parts = words.flatMap { $0.split { !$0.isLetter } }
        let namesPassword = parts.contains { part in
            shortNames.contains(String(part)) || part.suffix(8).nearestSpelling(among: ["password"]) != nil
        }
        switch entry.content {
        case .pair(let key, _) where keys.contains(key):
            // The messages about these keys never quote the value.
            return false
        case .pair(let key, _) where Setting.named(key) != nil || SettingsFile.isOrdinary(key: key):
            return namesPassword
        case .pair, .section, .badHeading:
            // A password may have been put on the line below its key, and may hold an equals sign or a bracket.
            guard case .pair(let earlierKey, let value)? = previous?.content else { return namesPassword }
            return namesPassword || keys.contains(earlierKey) && value.isEmpty
        case .badLine(let failure):
            // A line that is too long, or is not UTF-8, is not quoted anyway.
            guard failure.cause.contains(entry.text.trimmed.cited) else { return false }
            return namesPassword || !SettingsFile.isOrdinary(key: words.first ?? "")
        }
    }
}
