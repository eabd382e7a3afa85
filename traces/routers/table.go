package routers

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/traces/internal/tables/parquetfile"
)

// maxRows bounds a table, all of which is held in memory and written into a JSON report.
const maxRows = 200_000

var errTooManyRows = fmt.Errorf("more than %d rows, the limit for a table of answers; replay a sample of its cases", maxRows)

var schema = table.Schema{
	Required: []string{"id", "label", "model", "pred", "confidence"},
	Optional: []string{"cost_usd", "latency_ms", "input_tokens", "output_tokens", "error", "request", "category",
		"split", "gate"},
}

// readTable reads a cascade's answers, a row for each case and model. It orders the cases
// by id and their calls by model, so that the order of the rows does not matter.
func readTable(f File) (*decision.Recording, error) {
	t, err := table.NewReader(bytes.NewReader(f.Data), f.Name, schema)
	if err != nil {
		return nil, err
	}
	cases, lines := map[string]*decision.Case{}, map[[2]string]int{}
	for t.Next() {
		item, call := readItem(t), readCall(t)
		c, key := cases[item.ID], [2]string{item.ID, call.Model}
		switch {
		case len(lines) == maxRows:
			t.Fail(-1, errTooManyRows)
		case lines[key] > 0:
			t.Fail(-1, fmt.Errorf("%.80s answered case %.80s on row %d too; keep one answer", call.Model, item.ID, lines[key]))
		case c == nil:
			cases[item.ID] = &decision.Case{Item: item, Calls: []decision.Call{call}}
		default:
			if column := disagreement(c.Item, item); column != "" {
				t.Fail(t.Index(column), fmt.Errorf("case %.80s has another %s on row %d; make its rows agree", item.ID,
					column, lines[[2]string{c.ID, c.Calls[0].Model}]))
			}
			c.Calls = append(c.Calls, call)
		}
		lines[key] = t.Line()
	}
	rec := &decision.Recording{Format: decision.Format, Setup: decision.Setup{Router: decision.Cascade}}
	for _, id := range slices.Sorted(maps.Keys(cases)) {
		slices.SortFunc(cases[id].Calls, func(a, b decision.Call) int { return cmp.Compare(a.Model, b.Model) })
		rec.Cases = append(rec.Cases, *cases[id])
	}
	return rec, t.Err()
}

func readItem(t *table.Reader) decision.Item {
	item := decision.Item{
		ID: required(t, "id"), Labels: []string{required(t, "label")}, Request: t.Text(t.Index("request")),
		Category: t.Text(t.Index("category")), Split: decision.Test, Gate: t.Bool(t.Index("gate")),
	}
	if col := t.Index("split"); !t.Empty(col) {
		item.Split = decision.Split(strings.ToLower(t.Text(col)))
		if item.Split != decision.Dev && item.Split != decision.Test {
			t.Fail(col, fmt.Errorf("%.40q is no split; write dev or test", t.Text(col)))
		}
	}
	return item
}

func readCall(t *table.Reader) decision.Call {
	name := required(t, "model")
	call := decision.Call{
		RequestedModel: name, Model: name, USD: t.USD(t.Index("cost_usd")),
		Usage: decision.Usage{Input: tokens(t, "input_tokens"), Output: tokens(t, "output_tokens")},
	}
	if ms := t.Decimal(t.Index("latency_ms")); ms.Valid {
		call.LatencyMS = new(ms.Decimal.InexactFloat64())
	}
	// The column may hold a message, or be a flag.
	if col := t.Index("error"); !t.Empty(col) {
		if set, notFlag := table.ParseBool(t.Text(col)); set || notFlag != nil {
			call.Error = t.Text(col)
			return call
		}
	}
	answer := decision.Answer{Type: decision.Choice, Choice: t.Text(t.Index("pred"))}
	if answer.Choice == "" {
		t.Fail(t.Index("pred"), errors.New("it is empty; "+
			"write the prediction, or say in a column named error why the call failed"))
	}
	if confidence := t.Score(t.Index("confidence")); confidence.Known() {
		answer.Confidence = new(confidence.Or(0))
	}
	call.Answers = map[string]decision.Answer{decision.AskRoute: answer}
	return call
}

func required(t *table.Reader, column string) string {
	text := t.Text(t.Index(column))
	if text == "" {
		t.Fail(t.Index(column), errors.New("it is empty; every row needs one"))
	}
	return text
}

func tokens(t *table.Reader, column string) *int64 {
	if n := t.Count(t.Index(column)); n.Known() {
		return new(n.Or(0))
	}
	return nil
}

// disagreement names a column in which two rows of one case differ.
func disagreement(a, b decision.Item) string {
	switch {
	case a.Labels[0] != b.Labels[0]:
		return "label"
	case a.Request != b.Request:
		return "request"
	case a.Category != b.Category:
		return "category"
	case a.Split != b.Split:
		return "split"
	case a.Gate != b.Gate:
		return "gate"
	}
	return ""
}

// maxText bounds what a Parquet table may unpack to.
const maxText = 64 << 20

// parquetAsText writes a flat Parquet table as CSV, so that both pass through one reader.
func parquetAsText(f File) ([]byte, error) {
	var text bytes.Buffer
	w, rows := table.NewWriter(&text), 0
	err := parquetfile.ReadText(f.Name, f.Data, slices.Concat(schema.Required, schema.Optional), func(cells []string) error {
		size := text.Len()
		for _, cell := range cells {
			size += len(cell)
		}
		switch {
		case rows > maxRows:
			return errTooManyRows
		case size > maxText:
			return fmt.Errorf("it unpacks to more than %d MiB, the limit for a table of answers; "+
				"drop the columns that are not needed", maxText>>20)
		}
		rows++
		w.Text(cells...)
		w.EndRow()
		return nil
	})
	if err == nil {
		err = w.Flush()
	}
	return text.Bytes(), err
}
