// Package table reads the tables that people save, and writes CSV that is safe
// to open in a spreadsheet.
//
// A file that went through a spreadsheet reads the same as a clean one, whatever
// its separator, decimal mark, title rows or spelling of headers. Where a cell
// has two readings the package picks neither: it stops with an [Error] that
// names the file, row, column and remedy.
package table

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits past which a table is refused.
const (
	maxRowBytes   = 1 << 20
	maxColumns    = 1000
	maxTitleRows  = 50
	maxTitleBytes = 64 << 10 // the title rows and the header together
)

// Decode gives the text of r as UTF-8, without a byte-order mark. It takes
// UTF-8, and UTF-16 that begins with such a mark.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
