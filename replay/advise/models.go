package advise

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
)

// mainModel is the subject of the levers that choose the main thread's model.
const mainModel = "model"

// A catalogue is the models that the user ran, and those that could stand in for them.
type catalogue struct {
	book *pricebook.Book
	// A model must have a price on this day to stand in for another.
	day model.Date
	// ran and subagentsRan have the one that cost most first.
	ran, subagentsRan []*model.Spec
	// major are those of ran that cost at least a fiftieth of the bill.
	major []*model.Spec
}

func (j *job) catalogue() *catalogue {
	c := &catalogue{book: j.Book, day: j.PricesAt}
	if j.RecordedPrices {
		c.day = j.survey.first.Date()
	}
	c.ran, c.subagentsRan = c.listed(j.survey.byModel.dearest()), c.listed(j.survey.bySubagentModel.dearest())
	for _, m := range c.ran {
		if !j.survey.byModel.byValue[m.Name].total().Times(50).Less(j.survey.whole.total()) {
			c.major = append(c.major, m)
		}
	}
	return c
}

// listed looks up the names that the book has.
func (c *catalogue) listed(names []string) (models []*model.Spec) {
	for _, name := range names {
		if m := c.book.Lookup(name); m != nil && m.Name == name {
			models = append(models, m)
		}
	}
	return models
}

// providers lists those that the user ran, by name.
func (c *catalogue) providers() (providers []*model.Provider) {
	for _, m := range c.ran {
		providers = append(providers, &m.Provider)
	}
	slices.SortStableFunc(providers, func(a, b *model.Provider) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(providers, func(a, b *model.Provider) bool { return a.Name == b.Name })
}

func ofProvider(provider string, models []*model.Spec) []*model.Spec {
	return slices.DeleteFunc(slices.Clone(models), func(m *model.Spec) bool { return m.Provider.Name != provider })
}

// rate ranks models by their rate for output. It is zero for one that has none on the day.
func (c *catalogue) rate(m *model.Spec) decimal.Decimal {
	if price := m.PriceOn(c.day); price != nil {
		return price.Rates[model.Output].Decimal
	}
	return decimal.Zero
}

func (c *catalogue) isCheaper(m, than *model.Spec) bool {
	return c.rate(m).IsPositive() && c.rate(m).LessThan(c.rate(than))
}

// compare orders models by their rate, and then by their version.
func (c *catalogue) compare(a, b *model.Spec) int {
	_, ofA := family(a)
	_, ofB := family(b)
	return cmp.Or(c.rate(a).Cmp(c.rate(b)), slices.Compare(ofA, ofB))
}

var versionNumber = regexp.MustCompile(`\d+`)

// family gives a model's name without its version, such as claude-opus, and that version.
func family(m *model.Spec) (name string, version []int) {
	for _, digits := range versionNumber.FindAllString(m.Name, -1) {
		n, _ := strconv.Atoi(digits) // a number that overflows counts as the greatest
		version = append(version, n)
	}
	words := strings.FieldsFunc(versionNumber.ReplaceAllString(m.Name, ""), func(r rune) bool { return r == '-' || r == '.' })
	return m.Provider.Name + "/" + strings.Join(words, "-"), version
}

// newest gives the latest model of m's family that has a price, which may be m itself.
func (c *catalogue) newest(m *model.Spec) *model.Spec {
	name, latest := family(m)
	for _, other := range c.listed(c.book.Names()) {
		if otherName, version := family(other); otherName == name && slices.Compare(version, latest) > 0 && c.rate(other).IsPositive() {
			m, latest = other, version
		}
	}
	return m
}

// stepDown gives the dearest model of m's provider that is cheaper than m and of another
// family, or nil. The cheapest of all would always save most, and be the least able to do the
// work. A model that the user ran is preferred; failing that, it is the newest of its family.
func (c *catalogue) stepDown(m *model.Spec) *model.Spec {
	own, _ := family(m)
	dearest := func(models []*model.Spec, allowed func(*model.Spec) bool) (best *model.Spec) {
		for _, other := range ofProvider(m.Provider.Name, models) {
			name, _ := family(other)
			if name != own && c.isCheaper(other, m) && (best == nil || c.compare(other, best) > 0) && allowed(other) {
				best = other
			}
		}
		return best
	}
	if ran := dearest(c.ran, func(*model.Spec) bool { return true }); ran != nil {
		return ran
	}
	return dearest(c.listed(c.book.Names()), func(other *model.Spec) bool { return c.newest(other) == other })
}

// replacing gives the option that serves each major model on the one that a function names, if
// that is cheaper.
func (c *catalogue) replacing(title string, replacement func(*model.Spec) *model.Spec) []option {
	o := option{settings: map[string]string{}}
	var named []string
	for _, provider := range c.providers() {
		var targets []*model.Spec
		for _, from := range ofProvider(provider.Name, c.major) {
			to := replacement(from)
			if to == nil || !c.isCheaper(to, from) {
				continue
			}
			o.settings["replace."+from.Name] = to.Name
			if !slices.Contains(targets, to) {
				targets, named = append(targets, to), append(named, to.Name)
			}
		}
		o.turnOn = append(o.turnOn, useModels(targets...)...)
	}
	if len(named) == 0 {
		return nil
	}
	o.title = title + " (" + strings.Join(named, ", ") + ")"
	return []option{o}
}

// newer offers the latest version of each model, where that is cheaper.
func (c *catalogue) newer() *lever {
	return newLever("newer-models", mainModel, report.NeedsLiveRuns, c.replacing("Use newer models", c.newest)...)
}

// smaller offers, for all of a provider's dearer models, one step down from the one that cost most.
func (c *catalogue) smaller() *lever {
	down := func(m *model.Spec) *model.Spec { return c.stepDown(ofProvider(m.Provider.Name, c.major)[0]) }
	return newLever("smaller-models", mainModel, report.NeedsLiveRuns, c.replacing("Use smaller models", down)...)
}

// forSubagents offers one step down from the subagents' costliest model, and any cheaper one
// that some of them already run on.
func (c *catalogue) forSubagents(provider string) *lever {
	ran := ofProvider(provider, c.subagentsRan)
	if len(ran) == 0 {
		return nil
	}
	const mostOptions = 4
	key, candidates := "subagent_model."+provider, append([]*model.Spec{c.stepDown(ran[0])}, ran...)
	var options []option
	for i, m := range candidates {
		if m != nil && c.isCheaper(m, ran[0]) && slices.Index(candidates, m) == i && len(options) < mostOptions {
			options = append(options, option{"Run subagents on " + m.Name, map[string]string{key: m.Name}, useForSubagents(m)})
		}
	}
	return newLever("subagent-model."+provider, key, report.NeedsLiveRuns, options...)
}

// calibrated offers each move from one model to another that the user has run live.
func (c *catalogue) calibrated(calibration *report.Calibration) (levers []*lever) {
	if calibration == nil {
		return nil
	}
	for _, arm := range calibration.Arms {
		if arm.Served == nil {
			continue
		}
		from, to := c.book.Lookup(arm.Recorded.Model), c.book.Lookup(arm.Served.Model)
		if to != nil && to != from && slices.Contains(c.ran, from) {
			levers = append(levers, newLever("calibrated-model."+arm.Name, mainModel, report.NeedsLiveRuns,
				option{"Use " + to.Name + " for " + from.Name, map[string]string{"replace." + from.Name: to.Name}, useModels(to)}))
		}
	}
	return levers
}
