// Package textfile reads the text forms of a trace: separated values, and JSON
// Lines. A table that is no trace gives an error that wraps schema.ErrNoTrace,
// before any of its rows is handed over.
package textfile

import (
	"bytes"
	"io"

	"github.com/replay/replay/model/table"
)

// headSize is how much of a file shows whether it is a trace.
const headSize = 64 << 10

// IsJSON reports whether head is the start of JSON objects.
func IsJSON(head []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(decode(head)), []byte("{")) }

// MayBeTable reports whether head could hold the header of a trace.
func MayBeTable(head []byte) bool {
	text := bytes.ToLower(decode(head))
	return bytes.Contains(text, []byte("uncached")) || bytes.Contains(text, []byte("prompt_tokens"))
}

func decode(head []byte) []byte {
	text, _ := io.ReadAll(table.Decode(bytes.NewReader(head))) // a head may end in the middle of a character
	return text
}
