/// How a country writes the two lines of an address.
///
/// In a pattern, N is the number, R the road, C the city, S the state, A its abbreviation and P the postcode.
/// What stands between two letters is written only between two parts that are known.
struct Wording {
    private let street: String
    private let city: String

    private static let table: [(countries: String, street: String, city: String)] = [
        ("us ca au pr gu vi as mp", "N R", "C A P"),
        ("gb ie im je gg gi mt nz za sg lk pk bd ke ug gh zw zm tz et kh mv jm fk bm sa", "N R", "C P"),
        ("in ng", "N R", "C P, S"),
        ("th", "N R", "C S P"),
        ("vn", "N R", "C, S P"),
        ("mm", "N R", "C, P"),
        ("ph my", "N R", "P C, S"),
        ("eg iq ye af", "N R", "C, S, P"),
        ("fr mc lu dz ma tn sn ci cd cm mg re gp mq gf yt nc pf sd il cy am ge az", "N R", "P C"),
        (
            "de at ch li nl be dk no se fi is fo gl ax sj ee lt pl cz sk si hr ba rs me mk xk al bg ro md gr it sm va "
                + "hu pt ad ar cl uy ao mz", "R N", "P C"
        ),
        ("es", "R, N", "P C"),
        ("tr", "R N", "P C/S"),
        ("mx", "R N", "P C, S"),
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
        street = row.map { Self.table[$0].street } ?? "N R"
        city = row.map { Self.table[$0].city } ?? "C P"
    }

    static let rows: [String: Int] = table.indices.reduce(into: [:]) { rows, row in
        for code in table[row].countries.utf8.split(separator: 0x20) { rows[String(Substring(code))] = row }
    }

    /// Fills in `line1`, `line2` and `text` from the parts.
    func apply(to address: inout Address) {
        address.line1 = Self.fill(street, from: address)
        address.line2 = Self.fill(city, from: address)
        var text = address.match == .town ? "near " + (address.city ?? "") : address.line1 ?? ""
        if address.match != .town { text.append(address.line2, after: ", ") }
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

/// The states of the countries whose addresses abbreviate them.
enum States {
    private static let lists: KeyValuePairs<String, String> = [
        "us": """
        AL=Alabama,AK=Alaska,AZ=Arizona,AR=Arkansas,CA=California,CO=Colorado,CT=Connecticut,DE=Delaware,\
        DC=District of Columbia,FL=Florida,GA=Georgia,HI=Hawaii,ID=Idaho,IL=Illinois,IN=Indiana,IA=Iowa,KS=Kansas,\
        KY=Kentucky,LA=Louisiana,ME=Maine,MD=Maryland,MA=Massachusetts,MI=Michigan,MN=Minnesota,MS=Mississippi,\
        MO=Missouri,MT=Montana,NE=Nebraska,NV=Nevada,NH=New Hampshire,NJ=New Jersey,NM=New Mexico,NY=New York,\
        NC=North Carolina,ND=North Dakota,OH=Ohio,OK=Oklahoma,OR=Oregon,PA=Pennsylvania,PR=Puerto Rico,\
        RI=Rhode Island,SC=South Carolina,SD=South Dakota,TN=Tennessee,TX=Texas,UT=Utah,VT=Vermont,VA=Virginia,\
        WA=Washington,WV=West Virginia,WI=Wisconsin,WY=Wyoming
        """,
        "ca": """
        AB=Alberta,BC=British Columbia,MB=Manitoba,NB=New Brunswick,NL=Newfoundland and Labrador,NS=Nova Scotia,\
        NT=Northwest Territories,NU=Nunavut,ON=Ontario,PE=Prince Edward Island,QC=Québec,QC=Quebec,SK=Saskatchewan,\
        YT=Yukon
        """,
        "au": """
        ACT=Australian Capital Territory,NSW=New South Wales,NT=Northern Territory,QLD=Queensland,\
        SA=South Australia,TAS=Tasmania,VIC=Victoria,WA=Western Australia
        """,
        "br": """
        AC=Acre,AL=Alagoas,AP=Amapá,AM=Amazonas,BA=Bahia,CE=Ceará,DF=Distrito Federal,ES=Espírito Santo,GO=Goiás,\
        MA=Maranhão,MT=Mato Grosso,MS=Mato Grosso do Sul,MG=Minas Gerais,PA=Pará,PB=Paraíba,PR=Paraná,\
        PE=Pernambuco,PI=Piauí,RJ=Rio de Janeiro,RN=Rio Grande do Norte,RS=Rio Grande do Sul,RO=Rondônia,\
        RR=Roraima,SC=Santa Catarina,SP=São Paulo,SE=Sergipe,TO=Tocantins
        """,
    ]

    /// The postal letters for a state's name, or the name itself if it has none.
    static func abbreviation(of name: String, in country: String) -> String {
        states(of: country).first { $0.name.utf8.count == name.utf8.count && $0.name == name }?.code ?? name
    }

    static func name(of code: String, in country: String) -> String {
        states(of: country).first { $0.code == code }?.name ?? code
    }

    /// Whether the built-in towns of `country` know their state.
    static func areKnown(in country: String?) -> Bool { country == "us" || country == "ca" || country == "au" }

    private static func states(of country: String) -> [(code: String, name: String)] {
        lists.contains { $0.key == country } ? parsed[country] ?? [] : []
    }

    private static let parsed: [String: [(code: String, name: String)]] = lists.reduce(into: [:]) { parsed, list in
        parsed[list.key] = list.value.utf8.split(separator: UInt8(ascii: ",")).map { entry in
            let code = entry.prefix { $0 != UInt8(ascii: "=") }
            return (String(Substring(code)), String(Substring(entry.dropFirst(code.count + 1))))
        }
    }
}
