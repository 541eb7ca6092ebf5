/// A grid of coloured characters. Whatever is drawn outside the grid is dropped.
struct Canvas {
    private struct Cell: Equatable {
        var character: Character = " "
        var ink: Style.Ink = .plain
    }

    let columns: Int
    let rows: Int
    private var cells: [Cell]

    init(columns: Int, rows: Int) {
        self.columns = max(columns, 0)
        self.rows = max(rows, 0)
        cells = [Cell](repeating: Cell(), count: self.columns * self.rows)
    }

    mutating func draw(_ text: String, column: Int, row: Int, ink: Style.Ink = .plain) {
        guard (0..<rows).contains(row) else { return }
        for (offset, character) in text.enumerated() where (0..<columns).contains(column + offset) {
            cells[row * columns + column + offset] = Cell(character: character, ink: ink)
        }
    }

    /// One line of text for each row, without trailing blanks. Neighbouring cells of one ink share a colour code.
    func lines(in style: Style) -> [String] {
        (0..<rows).map { row in
            var rest = cells[row * columns..<(row + 1) * columns]
            while rest.last == Cell() { rest.removeLast() }
            var line = ""
            while let ink = rest.first?.ink {
                let run = rest.prefix { $0.ink == ink }
                line += style.paint(String(run.map { $0.character }), ink)
                rest = rest.dropFirst(run.count)
            }
            return line
        }
    }
}
