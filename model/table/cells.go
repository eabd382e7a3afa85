package table

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
)

// Text gives a cell without the space around it, and without the apostrophe
// that keeps a spreadsheet from taking it for a formula. The string stays valid,
// but holds on to its whole row: clone what is kept for long.
func (t *Reader) Text(col int) string {
	text := t.cell(col)
	if !utf8.ValidString(text) {
		t.Fail(col, fmt.Errorf("%.40q is not UTF-8 text; save the file as CSV UTF-8", text))
		return ""
	}
	if strings.HasPrefix(text, "'") && looksLikeFormula(text) {
		return text[1:]
	}
	return text
}

// Count gives a cell as a whole number from 0 to [model.MaxCount].
func (t *Reader) Count(col int) model.Count { return get(t, col, t.numbers.count) }

// Score gives a cell as a number from 0 to 1. It may be written as a percentage.
func (t *Reader) Score(col int) model.Score { return get(t, col, t.numbers.score) }

// Decimal gives a cell as an exact number. It may carry a dollar sign.
func (t *Reader) Decimal(col int) decimal.NullDecimal { return get(t, col, t.numbers.decimal) }

// USD gives a cell as an amount of dollars, which must not be negative.
func (t *Reader) USD(col int) *model.USD {
	amount := t.Decimal(col)
	if !amount.Valid {
		return nil
	}
	if amount.Decimal.IsNegative() {
		t.Fail(col, fmt.Errorf("%s is negative; write what was charged, or leave the cell empty", amount.Decimal))
		return nil
	}
	return new(model.USDOf(amount.Decimal))
}

// Bool gives a cell as [ParseBool] reads it.
func (t *Reader) Bool(col int) bool { return get(t, col, ParseBool) }

// Time gives a cell as [ParseTime] reads it.
func (t *Reader) Time(col int) model.Time { return get(t, col, ParseTime) }

// Date gives the UTC day of a cell that [ParseTime] reads.
func (t *Reader) Date(col int) model.Date { return t.Time(col).Date() }

// Empty reports whether a cell holds nothing, or a mark for nothing such as NULL
// or N/A. All getters but Text take those for an empty cell.
func (t *Reader) Empty(col int) bool { return absent(t.cell(col)) }

func (t *Reader) cell(col int) string {
	if col < 0 || t.row == nil {
		return ""
	}
	return strings.TrimSpace(t.row[t.positions[col]])
}

func get[T any](t *Reader, col int, parse func(string) (T, error)) (value T) {
	if text := t.cell(col); !absent(text) {
		var err error
		value, err = parse(text)
		t.Fail(col, err)
	}
	return value
}

// absent knows how databases, R, pandas and spreadsheets write a missing value.
func absent(text string) bool {
	if text == "" {
		return true
	}
	if len(text) > len("null") || isDigit(text[0]) {
		return false
	}
	switch strings.ToLower(text) {
	case "null", "none", "na", "n/a", "#n/a", "<na>", "nan", "nat", `\n`, "-", "–", "—":
		return true
	}
	return false
}

// ParseBool reads true, yes, y, t, on or 1 and their opposites, in any case, and
// the words that spreadsheets in the main European languages write. Empty text
// is false.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "on", "1", "1.0", "1,0",
		"wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar":
		return true, nil
	case "", "false", "f", "no", "n", "off", "0", "0.0", "0,0",
		"falsch", "faux", "falso", "onwaar":
		return false, nil
	}
	return false, fmt.Errorf("%.40q is neither true nor false; write true or false", text)
}
