import Geo

/// How a country writes the two lines of an address.
///
/// In a pattern, N is the number, R the road, C the city, S the state, A its abbreviation and P the postcode.
/// What stands between two letters is written only between two parts that are known.
struct Wording {
    private var street: String
    private var city: String

    private static let table: [(countries: String, street: String, city: String)] = [
        ("us ca au pr gu vi as mp", "N R", "C A P"),
        ("gb ie im je gg gi mt nz za sg lk pk bd ke ug gh zw zm tz et kh mv jm fk bm sa", "N R", "C P"),
        ("in ng", "N R", "C P, S"),
        ("th", "N R", "C S P"),
        ("vn", "N R", "C, S P"),
        ("mm", "N R", "C, P"),
        ("ph", "N R", "P C, S"),
        ("my", "N R", "P C, S"),
        ("eg iq ye af", "N R", "C, S, P"),
        ("fr mc lu dz ma tn sn ci cd cm mg re gp mq gf yt nc pf sd il cy am ge az", "N R", "P C"),
        (
            "de at ch li nl be dk no se fi is fo gl ax sj ee lt pl cz sk si hr ba rs me mk xk al bg ro md gr it sm va "
                + "pt ad ar cl uy ao mz", "R N", "P C"
        ),
        ("es", "R, N", "P C"),
        ("tr", "R N", "P C/S"),
        ("mx", "R N", "P C, S"),
        ("hu", "R N", "P C"),
        ("lv", "R N", "C, P"),
        ("co pe ve ec", "R N", "C P"),
        ("id", "R N", "C, S P"),
        ("ir", "R, N", "C, P"),
        ("br", "R, N", "C - A, P"),
        ("ru ua by kz uz kg tj", "R, N", "C, S, P"),
        ("cn tw kr kp jp", "R N", "P S C"),
    ]

    init(countryCode: String?) {
        let row = countryCode.flatMap { Self.rows[$0] }
        (street, city) = row.map { (Self.table[$0].street, Self.table[$0].city) } ?? ("N R", "C P")
    }

    static let rows: [String: Int] = table.indices.reduce(into: [:]) { rows, row in
        for code in table[row].countries.utf8.split(separator: 0x20) { rows[String(Substring(code))] = row }
    }

    /// Fills in `line1`, `line2` and `text` from the parts.
    func apply(to address: inout Address) {
        address.line1 = Self.fill(street, from: address)
        address.line2 = Self.fill(city, from: address)
        var text = address.match == .town ? "near " + (address.city ?? "") : ""
        if address.match != .town {
            text.append(address.line1, after: ", ")
            text.append(address.line2, after: ", ")
        }
        text.append(address.country, after: ", ")
        address.text = text.isEmpty ? nil : text
    }

    private static func fill(_ pattern: String, from address: Address) -> String? {
        var line = ""
        var separator = ""
        for letter in pattern.unicodeScalars {
            switch letter {
            case "N": line.append(address.houseNumber, after: separator)
            case "R": line.append(address.road, after: separator)
            case "C": line.append(address.city, after: separator)
            case "P": line.append(address.postcode, after: separator)
            case "S": line.append(address.state == address.city ? nil : address.state, after: separator)
            case "A":
                let country = address.countryCode ?? ""
                line.append(address.state.map { States.abbreviation(of: $0, in: country) }, after: separator)
            default:
                separator.unicodeScalars.append(letter)
                continue
            }
            separator = ""
        }
        return line.isEmpty ? nil : line
    }
}

extension String {
    fileprivate mutating func append(_ part: String?, after separator: String) {
        guard let part else { return }
        if !isEmpty { self += separator }
        self += part
    }
}
