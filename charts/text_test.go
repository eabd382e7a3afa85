package charts_test

import (
	"encoding/csv"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/replay/replay/charts"
	"github.com/replay/replay/model/report"
)

// obeyed are characters that move a cursor or reorder a line.
const obeyed = "\x1b\r\a\b\u009b\u202e\u2066\u2028"

var ansiColor = regexp.MustCompile("\x1b\\[[0-9;]*m")

// labelled gives a fixture with a label before every string in it, but for the names of the
// fixed baselines, by which pages find their figures.
func labelled(t *testing.T, name, label string) report.Record {
	t.Helper()
	r := fixture(t, name)
	prefixStrings(reflect.ValueOf(r), label)
	return r
}

func prefixStrings(v reflect.Value, label string) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() && v.Len() > 0 && !strings.HasPrefix(v.String(), "fixed-") {
			v.SetString(label + v.String())
		}
	case reflect.Pointer:
		prefixStrings(v.Elem(), label)
	case reflect.Struct:
		for i := range v.NumField() {
			prefixStrings(v.Field(i), label)
		}
	case reflect.Slice:
		for i := range v.Len() {
			prefixStrings(v.Index(i), label)
		}
	case reflect.Map:
		changed := func(old reflect.Value) reflect.Value {
			fresh := reflect.New(old.Type()).Elem()
			fresh.Set(old)
			prefixStrings(fresh, label)
			return fresh
		}
		for _, key := range v.MapKeys() {
			value := changed(v.MapIndex(key))
			v.SetMapIndex(key, reflect.Value{})
			v.SetMapIndex(changed(key), value)
		}
	}
}

func TestControlCharactersAreReplaced(t *testing.T) {
	for _, name := range fixtureNames(t) {
		r := labelled(t, name, obeyed)
		for _, f := range []charts.Format{charts.Table, charts.Markdown, charts.HTML} {
			if out := draw(t, r, f, details); strings.ContainsAny(out, obeyed) || !strings.Contains(out, "\ufffd") {
				t.Errorf("%s as %s: a control character is kept, or dropped unseen", name, f)
			}
		}
	}
}

func TestMarkdownHoldsNoMarkupFromATrace(t *testing.T) {
	for _, name := range fixtureNames(t) {
		for _, label := range []string{"@octo", "<img src=x>", "[a](b)", "x|y", "`c`", "**b**", "#12", "https://example.test", "\n# big", "</details>x"} {
			out := draw(t, labelled(t, name, label), charts.Markdown, charts.Options{})
			// Markdown is not read in a fold's summary, which is HTML.
			if !strings.ContainsAny(label, "@<#:") {
				out = regexp.MustCompile("<summary>.*</summary>").ReplaceAllString(out, "")
			}
			// Nor is it in a span of code that holds fewer backticks than its fence.
			out = regexp.MustCompile("(?m): (` [^`]* `|``` [^`]*`[^`]*`[^`]* ```)$").ReplaceAllString(out, "")
			if strings.Contains(out, label) {
				t.Errorf("%s: %q stands unescaped in:\n%s", name, label, out)
			}
		}
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	for _, name := range fixtureNames(t) {
		rows, err := csv.NewReader(strings.NewReader(draw(t, labelled(t, name, `=SUM(1,"2")`), charts.CSV, charts.Options{}))).ReadAll()
		if err != nil {
			t.Fatal(name, err)
		}
		for _, row := range rows {
			for _, cell := range row {
				if strings.HasPrefix(cell, "=") || strings.HasPrefix(cell, "'-") {
					t.Errorf("%s: %q is a formula, or a number made text", name, cell)
				}
			}
		}
	}
}
