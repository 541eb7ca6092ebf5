/// The bytes that give NMEA its shape.
enum ASCII {
    static var tab: UInt8 { 0x09 }
    static var lineFeed: UInt8 { 0x0A }
    static var carriageReturn: UInt8 { 0x0D }
    static var space: UInt8 { 0x20 }
    static var exclamationMark: UInt8 { 0x21 }
    static var quote: UInt8 { 0x22 }
    static var hash: UInt8 { 0x23 }
    static var dollar: UInt8 { 0x24 }
    static var star: UInt8 { 0x2A }
    static var plus: UInt8 { 0x2B }
    static var comma: UInt8 { 0x2C }
    static var minus: UInt8 { 0x2D }
    static var point: UInt8 { 0x2E }
    static var zero: UInt8 { 0x30 }
    static var delete: UInt8 { 0x7F }
}

/// A capital letter, or two or three packed as they lie in memory, so that they compare as one integer.
@inline(__always) func code(_ first: Unicode.Scalar, _ second: Unicode.Scalar = "\0", _ third: Unicode.Scalar = "\0")
    -> UInt32
{
    first.value | second.value &<< 8 | third.value &<< 16
}

extension UInt8 {
    var isLineEnd: Bool { self == ASCII.lineFeed || self == ASCII.carriageReturn }
    var isBlank: Bool { self == ASCII.space || self == ASCII.tab }
    var isDigit: Bool { self &- ASCII.zero < 10 }
    var isLetter: Bool { (self | 0x20) &- 0x61 < 26 }
    var uppercased: UInt8 { isLetter ? self & 0xDF : self }

    @inline(__always) var hexValue: UInt8? {
        if isDigit { return self &- ASCII.zero }
        let letter = (self | 0x20) &- 0x61
        return letter < 6 ? letter &+ 10 : nil
    }
}
