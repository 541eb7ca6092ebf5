/// How a country writes the two lines of an address.
///
/// In a pattern, N is the number, R the road, C the city, S the state, A its abbreviation and P the postcode.
/// What stands between two letters is written only between two parts that are known.
struct Wording {
    private let street: String
    private let city: String
    /// The whole address, where it is not the street line followed by the city line.
    private let cityFirst: String?

    private static let table: [(countries: String, street: String, city: String)] = [
        ("us pr gu vi as mp fm mh", "N R", "C, A P"),
        ("ca au cc cx nf", "N R", "C A P"),
        ("gb ie im je gg gi mt nz za sg lk pk bd ke ug gh zw kh mv jm fk bm sa", "N R", "C P"),
        ("in ng", "N R", "C P, S"),
        ("th", "N R", "C S P"),
        ("vn", "N R", "C, S P"),
        ("mm tt vg", "N R", "C, P"),
        ("ph", "N R", "C, P S"),
        ("my", "N R", "P C, S"),
        ("eg iq ye", "N R", "C, S, P"),
        ("xk mu", "N, R", "C P"),
        ("fr mc lu dz ma tn sn ci cd mg gn re gp mq gf yt nc pf bl mf pm wf am az la om tm tz zm", "N R", "P C"),
        (
            "de at ch li nl be dk no se fi is fo gl ax sj ee lt pl cz sk si hr ba rs me mk al ro gr it sm va hu pt ad "
                + "cy ge tj mn il ps jo sy kw sd et lr cv gw ao ar cl uy py co ec gt hn pa ht", "R N", "P C"
        ),
        ("es md mz", "R, N", "P C"),
        ("tr", "R N", "P C/S"),
        ("mx sv", "R N", "P C, S"),
        ("lv cu do cr", "R N", "C, P"),
        (
            "bg pe bo ni sr aw cw sx bq ai gd lc vc af np bt qa ly ml td cf cm gq st bi er so ss sz bw km mo tl ws sb "
                + "vu ki", "R N", "C P"
        ),
        ("id ve", "R N", "C P, S"),
        ("ir", "R, N", "C, P"),
        ("br", "R, N", "C - A, P"),
        ("ru ua uz", "R, N", "C, S, P"),
        ("by kg", "R, N", "S, P C"),
        ("kz", "R, N", "P, S, C"),
        ("cn tw kr kp jp", "R N", "P S C"),
    ]

    init(countryCode: String?) {
        let row = countryCode.flatMap { Self.rows[$0] }
        street = row.map { Self.table[$0].street } ?? "N R"
        city = row.map { Self.table[$0].city } ?? "C P"
        cityFirst = countryCode.flatMap { Self.cityFirstPatterns[$0] }
    }

    private static let cityFirstPatterns: [String: String] = [
        "cn": "P S C R N", "tw": "P S C R N", "jp": "P S C R N", "kr": "S C R N, P", "kp": "S C R N, P",
        "hu": "P C, R N", "ir": "C, R, N, P", "by": "S, P C, R, N", "kg": "S, P C, R, N", "kz": "P, S, C, R, N",
    ]

    static let rows: [String: Int] = table.indices.reduce(into: [:]) { rows, row in
        for code in table[row].countries.utf8.split(separator: 0x20) { rows[String(Substring(code))] = row }
    }

    /// Fills in `line1`, `line2` and `text` from the parts.
    func apply(to address: inout Address) {
        address.line1 = Self.fill(street, from: address)
        address.line2 = Self.fill(city, from: address)
        // A built-in town comes with its words, which need its direction.
        guard address.match != .town else { return }
        var text = address.line1 ?? ""
        text.append(address.line2, after: ", ")
        if let cityFirst, address.line1 != nil { text = Self.fill(cityFirst, from: address) ?? "" }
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
