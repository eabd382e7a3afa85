package doc

import (
	"cmp"
	"io"
	"math"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/replay/replay/charts/internal/show"
)

const (
	pageWidth = 100 // of prose, and of tables that go to no terminal
	gutter    = "  "
)

// WriteTerminal writes plain text for a terminal of so many columns, or 0 for none. The medium is
// FirstScreen or Detailed.
func (d *Document) WriteTerminal(w io.Writer, medium Medium, width int, color bool) error {
	t := terminal{width: max(40, cmp.Or(width, pageWidth)), color: color}
	_, err := io.WriteString(w, t.blocks(d.view(medium, math.MaxInt))+"\n")
	return err
}

type terminal struct {
	width int
	color bool
}

var toneColors = map[Tone]text.Colors{
	Good: {text.FgGreen}, Bad: {text.FgRed}, Caution: {text.FgYellow}, Quiet: {text.Faint},
}

func (t terminal) blocks(blocks []Block) string {
	var parts []string
	for _, b := range blocks {
		parts = append(parts, t.block(b))
	}
	return strings.Join(parts, "\n\n")
}

func (t terminal) block(b Block) string {
	var lines []string
	switch b := b.(type) {
	case Headline:
		return t.paint(t.wrap("", b.Text), append(text.Colors{text.Bold}, toneColors[b.Tone]...))
	case Paragraph:
		return t.paint(t.wrap("", b.Text), toneColors[b.Tone])
	case List:
		for _, item := range b {
			lines = append(lines, t.wrap("- ", item))
		}
	case Notes:
		for _, note := range b {
			first, rest, _ := strings.Cut(note.Text, "\n")
			if note.Warning {
				lines = append(lines, t.paint(t.wrap("! ", first), toneColors[Caution]))
			} else {
				lines = append(lines, t.wrap("- ", first))
			}
			for line := range strings.Lines(rest) {
				lines = append(lines, "    "+strings.TrimSuffix(line, "\n"))
			}
		}
	case Steps:
		return t.steps(b)
	case Warnings:
		return t.warnings(b)
	case *Table:
		return t.table(b)
	case Group:
		lines = []string{t.paint(t.wrap("", b.Title), text.Colors{text.Bold}), t.blocks(b.Blocks)}
	}
	return strings.Join(lines, "\n")
}

// warnings keeps the warnings from crowding out the answer. If they are too long, it gives the
// opening of as many as fit, and says where the rest are.
func (t terminal) warnings(all Warnings) string {
	const mostLines = 4
	fits := func(notes Notes, lines int) bool { return strings.Count(t.block(notes), "\n") < lines }
	if fits(Notes(all), mostLines) {
		return t.block(Notes(all))
	}
	var openings Notes
	for _, note := range all {
		note.Text, _, _ = strings.Cut(note.Text, "\n")
		if strings.HasSuffix(note.Text, ":") {
			// The last sentence only led up to the lines that are left out.
			end := strings.LastIndex(note.Text, ". ")
			if end < 0 {
				end = len(note.Text) - 1
			}
			note.Text = note.Text[:end] + "."
		}
		if len(openings) > 0 && !fits(append(openings, note), mostLines-1) {
			break
		}
		openings = append(openings, note)
	}
	hidden := len(all) - len(openings)
	rest := "--details gives warnings in full" + show.If(hidden > 0, ", and "+show.Int(hidden)+" more") + "."
	return t.block(openings) + "\n  " + strings.ReplaceAll(fold(rest, t.width-2), "\n", "\n  ")
}

// wrap folds prose, with its later lines hanging under the first's bullet.
func (t terminal) wrap(bullet, prose string) string {
	folded := fold(prose, min(t.width, pageWidth)-len(bullet))
	return bullet + strings.ReplaceAll(folded, "\n", "\n"+strings.Repeat(" ", len(bullet)))
}

func fold(prose string, width int) string {
	lines := strings.Split(prose, "\n")
	for i := range lines {
		lines[i] = text.WrapSoft(lines[i], width)
	}
	return trimLines(strings.Join(lines, "\n"))
}

func trimLines(s string) string {
	lines := strings.Split(s, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n")
}

// paint colours each line by itself, so that a table can set them apart. It does not
// ask go-pretty, which would consult the environment.
func (t terminal) paint(s string, colors text.Colors) string {
	if !t.color || len(colors) == 0 {
		return s
	}
	on, off := colors.EscapeSeq(), text.EscapeReset
	return on + strings.ReplaceAll(s, "\n", off+"\n"+on) + off
}

func (t terminal) table(source *Table) string {
	w, widths, numeric := table.NewWriter(), t.widths(source), source.Numeric()
	w.SetStyle(table.Style{
		Box:     table.BoxStyle{MiddleHorizontal: "-", MiddleSeparator: gutter, MiddleVertical: gutter},
		Options: table.Options{SeparateColumns: true, SeparateHeader: true, SeparateRows: source.Lines},
	})
	var header table.Row
	var configs []table.ColumnConfig
	for i, title := range source.Columns {
		config := table.ColumnConfig{Number: i + 1, Align: text.AlignLeft, VAlignHeader: text.VAlignBottom}
		if numeric[i] {
			config.Align, config.AlignHeader = text.AlignRight, text.AlignRight
		}
		header, configs = append(header, fold(title, widths[i])), append(configs, config)
	}
	w.AppendHeader(header)
	w.SetColumnConfigs(configs)
	for _, row := range source.Rows {
		var cells table.Row
		for i, cell := range row.Cells {
			var colors text.Colors
			if row.Strong {
				colors = append(colors, text.Bold)
			}
			if i == 1 {
				colors = append(colors, toneColors[row.Tone]...)
			}
			cells = append(cells, t.paint(fold(cell, widths[i]), colors))
		}
		w.AppendRow(cells)
	}
	return trimLines(w.Render())
}

// widths fits a table to the terminal. It folds titles first, then text between its
// words, and then long words. It never folds a figure.
func (t terminal) widths(source *Table) []int {
	const shortestWord = 12
	n, numeric := len(source.Columns), source.Numeric()
	widths, cells, words, letters := make([]int, n), make([]int, n), make([]int, n), make([]int, n)
	longestWord := func(s string) int { return text.LongestLineLen(strings.ReplaceAll(s, " ", "\n")) }
	for i, title := range source.Columns {
		cells[i] = max(1, longestWord(title))
		words[i] = cells[i]
		for _, row := range source.Rows {
			cells[i] = max(cells[i], text.LongestLineLen(row.Cells[i]))
			words[i] = max(words[i], longestWord(row.Cells[i]))
		}
		widths[i], letters[i] = max(cells[i], text.LongestLineLen(title)), min(words[i], shortestWord)
		if numeric[i] {
			words[i], letters[i] = cells[i], cells[i]
		}
	}
	excess := len(gutter)*(n-1) - t.width
	for _, width := range widths {
		excess += width
	}
	for _, floor := range [][]int{cells, words, letters} {
		for ; excess > 0; excess-- {
			widest := -1
			for i, width := range widths {
				if width > floor[i] && (widest < 0 || width > widths[widest]) {
					widest = i
				}
			}
			if widest < 0 {
				break
			}
			widths[widest]--
		}
	}
	return widths
}
