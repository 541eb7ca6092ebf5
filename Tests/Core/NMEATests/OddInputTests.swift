import Geo
import Testing

/// A date that is carried over midnight must stay in years of four digits, or its record could not be read back.
@Test(arguments: [(2999, day(3000, 1, 1)?.daysSince1970), (9999, nil)])
func aFarFetchedYearIsNoDate(year: Int, expected: Int32?) {
    let decoded = Decoded(nmea("GPZDA,235959,31,12,\(year),00,00", gga("000001")))
    #expect(decoded.fixes.map { $0.time.date?.daysSince1970 } == [expected])
}
