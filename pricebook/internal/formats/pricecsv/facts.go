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

// givenFacts holds the text of each fact of one model or provider. Facts do not
// belong to a period, so one row is enough and several must agree.
type givenFacts map[string]string

// read passes on a cell of the current row in lower case, unless it is empty.
func (g givenFacts) read(rows *table.Reader, owner, column string, take func(col int, text string) error) {
	col := rows.Index(column)
	text := strings.ToLower(rows.Text(col))
	if rows.Empty(col) && (column != "efforts" || text != noEfforts) {
		return
	}
	if earlier, ok := g[column]; ok && earlier != text {
		rows.Fail(col, fmt.Errorf("%.40q differs from %.40q in an earlier row of %s; give its facts once, or alike",
			text, earlier, owner))
	}
	g[column] = text
	rows.Fail(col, take(col, text))
}

// readFacts takes the model's facts from the current row.
func (e *entry) readFacts(rows *table.Reader) {
	fact := func(column string, take func(col int, text string) error) { e.given.read(rows, e.name, column, take) }
	fact("provider", func(_ int, text string) error {
		e.facts.Provider = listing.ProviderName(text)
		return nil
	})
	fact("min_cached", func(col int, _ string) error {
		e.facts.MinCached = rows.Count(col)
		return nil
	})
	fact("regional_premium", func(col int, _ string) error {
		e.facts.RegionalPremium = new(rows.Bool(col))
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
		return fmt.Errorf("%s is no tokenizer ratio; write the model's count of tokens over OpenAI's, "+
			"from 0.1 to 10 with at most three decimal places", ratio)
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

var multiplierPair = regexp.MustCompile(`^([a-z][a-z0-9_-]*)=(\d+(?:[.,]\d+)?)[,;]?$`)

func parseServices(text string) (map[string]decimal.Decimal, error) {
	return parseMultipliers(text, "service tier", "batch=0.5 priority=2")
}

// parseMultipliers reads pairs of a name and a factor, such as those in example.
func parseMultipliers(text, what, example string) (map[string]decimal.Decimal, error) {
	factors := map[string]decimal.Decimal{}
	for pair := range strings.FieldsSeq(text) {
		if m := multiplierPair.FindStringSubmatch(pair); m != nil {
			if factor, ok := parseFactor(m[2]); ok {
				factors[m[1]] = factor
				continue
			}
		}
		return nil, fmt.Errorf("%.40q is no %s with a multiplier up to %d; write pairs such as %s",
			pair, what, listing.MaxMultiplier, example)
	}
	return factors, nil
}

func parseFactor(text string) (decimal.Decimal, bool) {
	factor, err := model.ParseDecimal(strings.Replace(text, ",", ".", 1))
	return factor, err == nil && listing.ValidMultiplier(factor)
}
