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
        states(of: country).first { $0.name.utf8.elementsEqual(name.utf8) }?.code ?? name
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
