// Package charts draws the records of package report, for a terminal, a pull
// request, a browser or a spreadsheet.
//
// It draws from the record alone and works out no result of its own, so a saved
// report can be drawn again and every format tells the same story. What is UNKNOWN
// or estimated is said beside the verdict, and text from a trace stays text.
package charts

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/model"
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
	// Details makes Table go on after the first screen. The other formats always do.
	Details bool
	// Color lets Table use ANSI colours.
	Color bool
	// Width is the terminal's, in columns, or 0 if the output is not a terminal.
	Width int
	// ECharts is the text of echarts.min.js, for HTML to hold. Without it the page
	// has a button that fetches a pinned version.
	ECharts []byte
}

func (o Options) medium() doc.Medium {
	if o.Details {
		return doc.Detailed
	}
	return doc.FirstScreen
}

// Write writes a record in a format.
func Write(w io.Writer, r report.Record, f Format, o Options) error {
	if f == JSON {
		return writeJSON(w, r)
	}
	d := page(r)
	if d == nil {
		return fmt.Errorf("a %T can be written only as JSON", r)
	}
	switch f {
	case Table:
		return d.WriteTerminal(w, o.medium(), o.Width, o.Color)
	case Markdown:
		return d.WriteMarkdown(w)
	case HTML:
		return d.WriteHTML(w, o.ECharts)
	case CSV:
		return d.WriteCSV(w)
	}
	return &model.UnknownNameError{What: "format", Name: string(f),
		Valid: []string{string(Table), string(JSON), string(Markdown), string(CSV), string(HTML)}}
}

// page lays a record out. A new kind of record needs a file and a case here.
func page(r report.Record) *doc.Document {
	switch r := r.(type) {
	case *report.Run:
		return runPage(r)
	case *report.Advice:
		return advicePage(r)
	case *report.Bill:
		return billPage(r)
	case *report.Backtest:
		return backtestPage(r)
	case *report.Sweep:
		return sweepPage(r)
	case *report.Explanation:
		return explanationPage(r)
	case *report.Payback:
		return paybackPage(r)
	case *report.Savings:
		return savingsPage(r)
	case *report.Decisions:
		return decisionsPage(r)
	case *report.Plan:
		return planPage(r)
	case *report.Verdict:
		return verdictPage(r)
	case *report.Calibration:
		return calibrationPage(r)
	}
	return nil
}

// writeJSON writes what encoding/json would, but as it goes: a record may be hundreds of megabytes.
func writeJSON(w io.Writer, r report.Record) error {
	options := []json.Options{jsonv1.DefaultOptionsV1()}
	// A status bar reads the savings estimate as one line.
	if _, oneLine := r.(*report.Savings); !oneLine {
		options = append(options, jsontext.WithIndent("  "))
	}
	if err := json.MarshalWrite(w, r, options...); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}
