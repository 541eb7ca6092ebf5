// count-fixes < LOG: decodes NMEA from standard input.
import NMEA

let decoder: EpochDecoder = EpochDecoder()
var last: Fix?
while let line = readLine(strippingNewline: false) {
    decoder.feed(Array(line.utf8)) { epoch in last = epoch.fix ?? last }
}
decoder.finish { epoch in last = epoch.fix ?? last }
print(decoder.counts.fixes, "fixes, the last at latitude", last?.coordinate.latitude ?? .nan)
