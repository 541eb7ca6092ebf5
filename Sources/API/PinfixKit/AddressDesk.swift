import Geo
import Geocoder
import PinfixLinux
import Synchronization

/// Looks addresses up one after another on a thread of its own, since an index may have to wait for the disk.
final class AddressDesk: @unchecked Sendable {
    private struct Question {
        let place: Coordinate
        let accuracy: Metres?
        let asker: CheckedContinuation<Address, any Error>
    }

    /// Nil while there is no thread.
    private let waiting: Mutex<[Question]?> = Mutex(nil)
    /// Only the thread uses it, and there is never more than one.
    private let geocoder: Geocoder

    init(indexPaths: [String]) { geocoder = Geocoder(indexPaths: indexPaths) }

    func address(of place: Coordinate, accuracy: Metres?) async throws -> Address {
        try await withCheckedThrowingContinuation { (asker: CheckedContinuation<Address, any Error>) in
            if let error = ask(Question(place: place, accuracy: accuracy, asker: asker)) {
                asker.resume(throwing: GPSError(error))
            }
        }
    }

    private func ask(_ question: Question) -> Errno? {
        waiting.withLock { waiting in
            if waiting == nil {
                do throws(Errno) { try startThread { self.serve() } } catch { return error }
                waiting = []
            }
            waiting?.append(question)
            return nil
        }
    }

    private func serve() {
        while let questions = takeQuestions() {
            for question in questions {
                question.asker.resume(returning: geocoder.address(of: question.place, accuracy: question.accuracy))
            }
        }
    }

    /// Nil ends the thread.
    private func takeQuestions() -> [Question]? {
        waiting.withLock { waiting in
            let questions = waiting ?? []
            waiting = questions.isEmpty ? nil : []
            return questions.isEmpty ? nil : questions
        }
    }
}
