import PinfixText
import PinfixTextFile

extension Array where Element: Hashable {
    /// The first of each set of equal elements, in their order.
    var withoutRepeats: [Element] {
        var seen: Set<Element> = []
        return filter { seen.insert($0).inserted }
    }

    /// Takes out one equal element for each of `others`: [a, a, b] less [a] is [a, b].
    func subtracting(_ others: [Element]) -> [Element] {
        var leftToRemove: [Element: Int] = [:]
        for other in others { leftToRemove[other, default: 0] += 1 }
        var kept: [Element] = []
        for element in self {
            if leftToRemove[element, default: 0] > 0 {
                leftToRemove[element, default: 0] -= 1
            } else {
                kept.append(element)
            }
        }
        return kept
    }
}

extension [UInt8] {
    /// The lines of a file, without their line ends and outer spaces.
    var textLines: [String] { EditableText(self).lines.map { $0.text.trimmed } }
}
