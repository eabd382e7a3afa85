package charts

import (
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/replay/replay/charts/internal/doc"
)

// This file holds the small helpers that several pages share.

func withFirst(change func(rune) rune, text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(change(first)) + text[size:]
}

func lowerFirst(text string) string { return withFirst(unicode.ToLower, text) }
func upperFirst(text string) string { return withFirst(unicode.ToUpper, text) }

// lowEnd and highEnd give the ends of an interval, if there is one.
func lowEnd(interval *[2]float64) *float64 {
	if interval == nil {
		return nil
	}
	return &interval[0]
}

func highEnd(interval *[2]float64) *float64 {
	if interval == nil {
		return nil
	}
	return &interval[1]
}

// orNaN turns a figure that is missing into one that no chart draws.
func orNaN(v *float64) float64 {
	if v == nil {
		return math.NaN()
	}
	return *v
}

// facts is a table of names and their values.
type facts struct {
	*doc.Table
	title string
}

func newFacts(title string) facts { return facts{doc.NewTable(), title} }

func (f facts) add(name, value string) *doc.Row {
	return f.Add(doc.Text(f.title, name), doc.Text("Value", value))
}
