package pricecsv

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
	"github.com/replay/replay/pricebook/internal/listing"
)

// noEfforts is the efforts cell of a model that has no effort levels.
const noEfforts = "none"

// readFacts takes the facts of the current row. They belong to the model, not to
// a period, so one row is enough and several must agree.
func (e *entry) readFacts(rows *table.Reader) {
	fact := func(column string, read func(col int, text string) error) {
		col := rows.Index(column)
		text := strings.ToLower(rows.Text(col))
		if rows.Empty(col) && (column != "efforts" || text != noEfforts) {
			return
		}
		if earlier, ok := e.given[column]; ok && earlier != text {
			rows.Fail(col, fmt.Errorf("%.40q differs from %.40q in an earlier row of %s; give a model's facts once, or alike", text, earlier, e.name))
		}
		e.given[column] = text
		rows.Fail(col, read(col, text))
	}
	fact("provider", func(_ int, text string) error {
		e.facts.Provider = table.ColumnName(text)
		return nil
	})
	fact("window", func(col int, _ string) error {
		e.facts.Window = rows.Count(col)
		return nil
	})
	fact("in_band_effort", func(col int, _ string) error {
		e.facts.InBandEffort = new(rows.Bool(col))
		return nil
	})
	fact("tokenizer", func(col int, _ string) error {
		e.facts.Tokenizer = rows.Decimal(col)
		return checkTokenizer(e.facts.Tokenizer.Decimal)
	})
	fact("efforts", func(_ int, text string) (err error) {
		e.facts.Efforts, err = parseEfforts(text)
		return err
	})
	fact("services", func(_ int, text string) (err error) {
		e.facts.Services, err = parseServices(text)
		return err
	})
}

func checkTokenizer(ratio decimal.Decimal) error {
	if ratio.LessThan(decimal.New(1, -1)) || ratio.GreaterThan(decimal.NewFromInt(10)) || !ratio.Shift(3).IsInteger() {
		return fmt.Errorf("%s is no tokenizer ratio; write the model's count of tokens over OpenAI's, from 0.1 to 10 with at most three decimal places", ratio)
	}
	return nil
}

// parseEfforts reads a range such as low-max, or a list of the levels in it.
func parseEfforts(text string) (*model.Efforts, error) {
	var levels model.Efforts
	if text == noEfforts {
		return &levels, nil
	}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.IsLetter(c) }) {
		if word == "to" {
			continue
		}
		effort, err := model.ParseEffort(word)
		if err != nil {
			return nil, err
		}
		if levels.Lowest == model.NoEffort || effort < levels.Lowest {
			levels.Lowest = effort
		}
		levels.Highest = max(levels.Highest, effort)
	}
	if levels.Lowest == model.NoEffort {
		return nil, fmt.Errorf("%.40q names no effort level; write a range such as low-max, or %s", text, noEfforts)
	}
	return &levels, nil
}

var servicePair = regexp.MustCompile(`^([a-z][a-z0-9_-]*)=(\d+(?:[.,]\d+)?)[,;]?$`)

// parseServices reads pairs such as "batch=0.5 priority=2".
func parseServices(text string) (map[string]decimal.Decimal, error) {
	factors := map[string]decimal.Decimal{}
	for pair := range strings.FieldsSeq(text) {
		if m := servicePair.FindStringSubmatch(pair); m != nil {
			factor, err := model.ParseDecimal(strings.Replace(m[2], ",", ".", 1))
			if err == nil && listing.ValidMultiplier(factor) {
				factors[m[1]] = factor
				continue
			}
		}
		return nil, fmt.Errorf("%.40q is no service tier with a multiplier up to %d; write pairs such as batch=0.5 priority=2", pair, listing.MaxMultiplier)
	}
	return factors, nil
}
