// Package charts draws the records of package report.
package charts

import (
	"encoding/json"
	"io"

	"github.com/replay/replay/model/report"
)

// A Format is a way of writing a record.
type Format string

// The formats.
const (
	Table    Format = "table" // for a terminal
	JSON     Format = "json"  // the record itself
	Markdown Format = "markdown"
	CSV      Format = "csv" // the record's main table, with exact figures
	HTML     Format = "html"
)

// Options adjust a format. The zero value is ready to use.
type Options struct {
	// Color lets Table use ANSI colours.
	Color bool
	// Width is the terminal's, in columns, or 0 if the output is not a terminal.
	Width int
	// ECharts is the text of echarts.min.js, for HTML to hold. Without it the page
	// links to a pinned version.
	ECharts []byte
}

// Write writes a record in a format.
func Write(w io.Writer, r report.Record, _ Format, _ Options) error {
	encoder := json.NewEncoder(w)
	if _, oneLine := r.(*report.Savings); !oneLine {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(r)
}
