import Geo
import PinfixBoards
import PinfixText

/// A value that can be written as it would stand in a settings file. Help shows each default in this way.
protocol WrittenValue {
    var written: String { get }
}

extension String: WrittenValue {
    var written: String { self }
}

extension Bool: WrittenValue {
    var written: String { self ? "yes" : "no" }
}

extension Int: WrittenValue {
    var written: String { String(self) }

    /// This number of bytes, in MB if it is a whole number of them.
    var writtenAsSize: String {
        let megabyte = 1 << 20
        return self > 0 && isMultiple(of: megabyte) ? String(self / megabyte) + "MB" : written
    }
}

extension Metres: WrittenValue {
    var written: String { value.spelled(decimals: 3) }
}

extension Degrees: WrittenValue {
    var written: String { value.spelled(decimals: 3) }
}

extension Duration: WrittenValue {
    var written: String { (self / .seconds(1)).spelled(decimals: 3) }
}

extension LineSpec: WrittenValue {
    var written: String { text }
}

extension SideFile: WrittenValue {
    var written: String {
        switch self {
        case .usual: "auto"
        case .off: "none"
        case .at(let path): path
        }
    }
}
