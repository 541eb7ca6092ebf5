/// A decimal number, held as `digits` / 10^`places`.
package struct ScaledDecimal {
    package private(set) var digits: Int
    package private(set) var places: Int

    /// Rounds half away from zero, to 9 places at most. NaN becomes 0, and huge numbers are clamped.
    package init(_ number: Double, decimals: Int, trimmingZeros: Bool) {
        places = min(max(decimals, 0), 9)
        let scaled = number.isNaN ? 0 : min(abs(number) * Self.powersOfTen[places], 1e18)
        let whole = Int(scaled)
        var size = UInt(scaled - Double(whole) >= 0.5 ? whole + 1 : whole)
        while trimmingZeros, places > 0, size % 10 == 0 {
            size /= 10
            places -= 1
        }
        digits = number < 0 ? -Int(size) : Int(size)
    }

    package var value: Double { Double(digits) / Self.powersOfTen[places] }

    private static let powersOfTen: [Double] = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9]
}
