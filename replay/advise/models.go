package advise

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook"
	"github.com/replay/replay/replay/internal/published"
)

// A line is the models that share a name but for its version, such as claude-opus. A variant for
// vision or for speed has a line of its own, and so never stands in for another model.

// lineBelow gives the next smaller line. Prices cannot say which that is: the next cheaper model is often
// a retired one. A line that is not listed has no smaller model.
var lineBelow = map[string]string{
	"claude-mythos": "claude-opus", "claude-fable": "claude-opus",
	"claude-opus": "claude-sonnet", "claude-sonnet": "claude-haiku",
	"gpt-pro": "gpt-sol", "gpt-astra": "gpt-sol", "gpt-sol": "gpt-terra", "gpt-terra": "gpt-luna",
	"gemini-pro": "gemini-flash", "gemini-flash": "gemini-flash-lite",
	"deepseek-v-pro":  "deepseek-v-flash",
	"devstral-medium": "devstral-small",
	"glm":             "glm-flash",
	"mimo-v-pro":      "mimo-v-flash",
	"minimax-m":       "minimax-m-flash",
	"mistral-large":   "mistral-flash", "mistral-medium": "mistral-flash", "mistral-flash": "mistral-nano",
	"qwen-max": "qwen-plus", "qwen-plus": "qwen-flash", "qwen-coder-plus": "qwen-coder-flash",
}

// renamedLines went on under another name.
var renamedLines = map[string]string{
	"gpt": "gpt-sol", "gpt-codex": "gpt-sol", "gpt-codex-max": "gpt-sol",
	"gpt-mini": "gpt-terra", "gpt-codex-mini": "gpt-terra", "gpt-nano": "gpt-luna",
}

var number = regexp.MustCompile(`\d+`)

// lineOf splits a model's name into its line and its version.
func lineOf(name string) (line string, version []int) {
	for _, digits := range number.FindAllString(name, -1) {
		n, _ := strconv.Atoi(digits) // a number that overflows counts as the greatest
		// A model that is named for a date, as mistral-large-2512 is, came before those with a version.
		if len(digits) >= 4 && len(version) == 0 {
			version = append(version, 0)
		}
		version = append(version, n)
	}
	words := strings.FieldsFunc(number.ReplaceAllString(name, ""), func(r rune) bool { return r == '-' || r == '.' })
	line = strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "preview" }), "-")
	return cmp.Or(renamedLines[line], line), version
}

// A catalogue finds the models that could stand in for another.
type catalogue struct {
	book *pricebook.Book
	// A model must have a price on this day to stand in.
	day model.Date
}

// newer gives the newest model of m's line, or nil unless that is cheaper.
func (c catalogue) newer(m *model.Spec) *model.Spec {
	line, version := lineOf(m.Name)
	if newest, latest := c.newest(line, m); len(version) > 0 && slices.Compare(latest, version) > 0 {
		return c.ifCheaper(newest, m)
	}
	return nil
}

// smaller gives the newest model of the line below m's, or nil if that is of an older generation or no cheaper.
func (c catalogue) smaller(m *model.Spec) *model.Spec {
	line, version := lineOf(m.Name)
	if newest, latest := c.newest(lineBelow[line], m); newest != nil && (len(version) == 0 || latest[0] >= version[0]) {
		return c.ifCheaper(newest, m)
	}
	return nil
}

// newest gives the latest model of a line that can be had from the same provider as another, and its version.
func (c catalogue) newest(line string, other *model.Spec) (newest *model.Spec, latest []int) {
	for _, name := range c.book.Names() {
		m := c.book.Lookup(name)
		if m.Provider.Name != other.Provider.Name || !c.rate(m).IsPositive() || !isQuotable(name) {
			continue
		}
		if itsLine, version := lineOf(name); line != "" && itsLine == line && slices.Compare(version, latest) > 0 {
			newest, latest = m, version
		}
	}
	return newest, latest
}

func (c catalogue) ifCheaper(m, than *model.Spec) *model.Spec {
	if c.rate(m).LessThan(c.rate(than)) {
		return m
	}
	return nil
}

// rate gives a model's rate for output. It is zero for one that has none on the day.
func (c catalogue) rate(m *model.Spec) decimal.Decimal {
	if price := m.PriceOn(c.day); price != nil {
		return price.Rates[model.Output].Decimal
	}
	return decimal.Zero
}

// modelRisk gives the median loss in tasks passed, in the published runs that moved between the same lines.
// Where none did, all that moved to a smaller line stand in. None scored a move to a newer model.
func modelRisk(moves replaceModels) string {
	line := func(name string) string {
		line, _ := lineOf(name)
		return strings.TrimPrefix(line, "claude-") // which the published names lack
	}
	runs := "published runs"
	var changes []float64
	for from, to := range moves {
		if line(from.Name) == line(to.Name) {
			continue
		}
		points, ok := published.ModelAcceptance(func(a, b string) bool {
			return line(a) == line(from.Name) && line(b) == line(to.Name)
		})
		if !ok {
			points, _ = published.ModelAcceptance(func(a, b string) bool { return line(a) != line(b) })
			runs = "published runs of other smaller models"
		}
		changes = append(changes, points)
	}
	if len(changes) == 0 {
		return "No published run says how many tasks it passes."
	}
	return lossIn(runs, changes...)
}

func effortRisk(from, to model.Effort) string {
	return lossIn("published runs", published.EffortAcceptance(to)-published.EffortAcceptance(from))
}

// lossIn sums up some changes in tasks passed, which are in points.
func lossIn(runs string, changes ...float64) string {
	least, most := max(0, int(math.Round(-slices.Max(changes)))), int(math.Round(-slices.Min(changes)))
	switch {
	case most <= 0:
		return "In " + runs + ", as many tasks passed."
	case least == most:
		return fmt.Sprintf("In %s, tasks passed fell %d points.", runs, most)
	}
	return fmt.Sprintf("In %s, tasks passed fell %d to %d points.", runs, least, most)
}
