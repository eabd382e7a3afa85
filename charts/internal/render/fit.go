package render

import "github.com/replay/replay/charts/internal/doc"

// fit draws as much of a document as takes fewer than limit bytes. It shortens tables
// first, and only then drops blocks from the end; the reader is told of both.
func fit(d *doc.Document, medium doc.Medium, limit int, draw func([]doc.Block) (string, error)) (string, error) {
	var blocks []doc.Block
	for _, rows := range []int{500, 100, 25, 10} {
		blocks = d.View(medium, rows)
		if page, err := draw(blocks); err != nil || len(page) < limit {
			return page, err
		}
	}
	cut := doc.Asidef("The rest did not fit here. The JSON report holds all of it.")
	for n := len(blocks) * 3 / 4; ; n = n * 3 / 4 {
		if page, err := draw(append(blocks[:n:n], cut)); err != nil || len(page) < limit || n == 0 {
			return page, err
		}
	}
}
