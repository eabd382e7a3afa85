package doc

import (
	"cmp"
	"slices"

	"github.com/replay/replay/charts/internal/plot"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model/report"
)

// The most characters that a line keeps, and the most lines.
const (
	mostLines        = 12
	longestCell      = 400
	longestParagraph = 1500
)

// view gives the blocks that a medium shows, with no table or list longer than
// most rows. Their text is clean, none is empty, and every group has a title.
func (d *Document) view(medium Medium, most int) []Block {
	return view{medium, most}.blocks(d.Blocks)
}

type view struct {
	medium Medium
	most   int
}

func (v view) blocks(blocks []Block) (shown []Block) {
	for _, b := range blocks {
		shown = append(shown, v.block(b)...)
	}
	return shown
}

func (v view) block(b Block) []Block {
	switch b := b.(type) {
	case Headline:
		return unless(b.Text == "", Headline{clean(b.Text), b.Tone})
	case Paragraph:
		return unless(b.Text == "", Paragraph{clean(b.Text), b.Tone})
	case List:
		var list List
		for _, item := range b[:min(len(b), v.most)] {
			list = append(list, clean(item))
		}
		return unless(len(b) == 0, list, more(len(b)-len(list)))
	case Steps:
		return unless(len(b) == 0, b.cleaned())
	case Notes:
		var notes Notes
		for _, note := range b[:min(len(b), v.most)] {
			note.Text = show.CleanLines(note.Text, mostLines, longestParagraph)
			notes = append(notes, note)
		}
		return unless(len(b) == 0, notes, more(len(b)-len(notes)))
	case Warnings:
		return v.warnings(b)
	case Charts:
		b = slices.DeleteFunc(slices.Clone(b), (*plot.Chart).Empty)
		return unless(len(b) == 0 || v.medium != HTML, b)
	case *Table:
		if b != nil && len(b.Rows) > 0 {
			t := v.table(b)
			return unless(len(t.Columns) == 0, t, more(len(b.Rows)-len(t.Rows)))
		}
	case Group:
		if b.Media&v.medium != 0 {
			if b.Blocks = v.blocks(b.Blocks); b.Title == "" {
				return b.Blocks
			}
			b.Title = clean(b.Title)
			return unless(len(b.Blocks) == 0, b)
		}
	}
	return nil
}

// warnings keeps them from pushing the rest of a page out of sight. A first screen shortens them,
// and a medium that has folds uses one.
func (v view) warnings(notes Warnings) []Block {
	const few = 2
	all := Notes(slices.DeleteFunc(slices.Clone(notes), func(n report.Note) bool { return !n.Warning }))
	if len(all) > few && v.medium&Terminal == 0 {
		return v.block(Fold(show.Count(len(all), "warning"), all))
	}
	shown := v.block(all)
	if len(shown) > 0 && v.medium == FirstScreen {
		shown[0] = Warnings(shown[0].(Notes))
	}
	return shown
}

func (v view) table(whole *Table) *Table {
	rows := whole.Rows[:min(len(whole.Rows), cmp.Or(whole.Most, v.most), v.most)]
	t, lines := &Table{Cards: whole.Cards, Lines: whole.Lines}, 1
	if t.Lines {
		lines = mostLines
	}
	for _, row := range rows {
		marked := *row
		marked.Cells = nil
		t.Rows = append(t.Rows, &marked)
	}
	for column, title := range whole.Columns {
		if !slices.ContainsFunc(rows, func(r *Row) bool { return r.Cells[column] != "" }) {
			continue
		}
		t.Columns, t.kinds = append(t.Columns, show.Clean(title, longestCell)), append(t.kinds, whole.kinds[column])
		for i, row := range t.Rows {
			row.Cells = append(row.Cells, show.CleanLines(rows[i].Cells[column], lines, longestCell))
		}
	}
	return t
}

func unless(empty bool, blocks ...Block) []Block {
	return slices.DeleteFunc(blocks, func(b Block) bool { return empty || b == nil })
}

func more(hidden int) Block {
	if hidden == 0 {
		return nil
	}
	return Asidef("The JSON report holds %d more.", hidden)
}

func clean(text string) string { return show.Clean(text, longestParagraph) }

// fit draws as much of a document as takes fewer than limit bytes. It shortens tables
// first, and only then drops blocks from the end; the reader is told of both.
func fit(d *Document, medium Medium, limit int, draw func([]Block) (string, error)) (string, error) {
	var blocks []Block
	for _, rows := range []int{500, 100, 25, 10} {
		blocks = d.view(medium, rows)
		if page, err := draw(blocks); err != nil || len(page) < limit {
			return page, err
		}
	}
	cut := Asidef("The rest did not fit here. The JSON report holds all of it.")
	for n := len(blocks) * 3 / 4; ; n = n * 3 / 4 {
		if page, err := draw(append(blocks[:n:n], cut)); err != nil || len(page) < limit || n == 0 {
			return page, err
		}
	}
}
