package savings

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/pricebook"
)

// routeTokens adds up tokens by what decides their two prices.
type routeTokens map[route]*tokenSums

type route struct {
	baseline, served string // as they were spelt
	day              model.Date
}

type tokenSums struct {
	tokens model.Tokens
	// These count the calls whose tokens are not all known.
	uncounted, partial, writesUnseen int64
}

func (t routeTokens) at(r route) *tokenSums {
	if t[r] == nil {
		t[r] = &tokenSums{}
	}
	return t[r]
}

func (u *tokenSums) add(v *tokenSums) {
	u.tokens.Add(&v.tokens)
	u.uncounted, u.partial, u.writesUnseen = u.uncounted+v.uncounted, u.partial+v.partial, u.writesUnseen+v.writesUnseen
}

func (t routeTokens) add(u routeTokens) {
	for r, used := range u {
		t.at(r).add(used)
	}
}

// acceptPartial lets the outputs that were logged only in part count at their estimates,
// and gives the number of them.
func (t routeTokens) acceptPartial() (calls int64) {
	for _, u := range t {
		calls, u.partial = calls+u.partial, 0
	}
	return calls
}

func (t routeTokens) price(opts *Options) *pricing {
	p := &pricing{
		Options: opts, routes: map[[2]string]*report.Route{}, unpriced: map[string]bool{}, unlisted: map[string]bool{},
	}
	for r, u := range t {
		p.add(r, u)
	}
	return p
}

// estimate prices the tokens, unless they or the input have a flaw.
func (t routeTokens) estimate(opts *Options, flaws []string) *report.Savings {
	p := t.price(opts)
	s := &report.Savings{
		Routes: []report.Route{}, SessionStart: opts.SessionStart, PricesAt: opts.PricesAt.String(),
		NoEstimate: append(flaws, p.flaws()...), Notes: p.notes(),
	}
	if opts.RecordedPrices {
		s.PricesAt = "recorded"
	}
	var baseline, served model.USD
	var rerouted bool
	for _, r := range p.routes {
		baseline, served, rerouted = baseline.Add(r.BaselineUSD), served.Add(r.ServedUSD), rerouted || r.Served != r.Baseline
	}
	switch {
	case len(s.NoEstimate) > 0:
	case !rerouted:
		s.NoEstimate = []string{"nothing ran on a model other than its baseline"}
	case baseline.Sign() == 0:
		s.NoEstimate = []string{"the baseline costs nothing, so the saving is no share of it"}
	default:
		saved := baseline.Sub(served)
		s.Text, s.SavedUSD, s.BaselineUSD, s.ServedUSD = new(statusText(saved, baseline)), &saved, &baseline, &served
		s.SavedPct, s.Routes = report.Percent(saved.Float(), baseline.Float()), p.sortedRoutes()
	}
	return s
}

// A pricing turns routeTokens into dollars, and notes what it cannot price.
type pricing struct {
	*Options
	routes   map[[2]string]*report.Route
	unpriced map[string]bool // the reasons
	unlisted map[string]bool // the models that the book lacks
	unknown  tokenSums
}

func (p *pricing) add(r route, u *tokenSums) {
	p.unknown.uncounted += u.uncounted
	p.unknown.partial += u.partial
	if u.tokens == (model.Tokens{}) {
		return
	}
	served := p.rates(r.served, r.day, &u.tokens, "some tokens were served by a model with no name")
	if served[model.CacheWrite].Valid {
		p.unknown.uncounted += u.writesUnseen
	}
	baseline := p.rates(r.baseline, r.day, &u.tokens,
		"some tokens have no baseline: the model of their main thread is not known")

	key := [2]string{p.name(r.baseline), p.name(r.served)}
	if p.routes[key] == nil {
		p.routes[key] = &report.Route{Baseline: key[0], Served: key[1]}
	}
	line, baselineCard, servedCard := p.routes[key], baseline.Card(), served.Card()
	line.BaselineUSD = line.BaselineUSD.Add(baselineCard.Cost(&u.tokens).Known)
	line.ServedUSD = line.ServedUSD.Add(servedCard.Cost(&u.tokens).Known)
	line.Tokens.Uncached += u.tokens[model.Uncached]
	line.Tokens.CacheRead += u.tokens[model.CacheRead]
	line.Tokens.CacheWrite += u.tokens.Written()
	line.Tokens.Output += u.tokens[model.Output]
}

var classNames = [model.Classes]string{"input", "cache reads", "cache writes", "long cache writes", "output"}

// rates gives a model's base rates, and notes why if they cannot price the tokens. The
// router's figure knows no size bands, so only the cache-aware one applies them.
func (p *pricing) rates(name string, day model.Date, tokens *model.Tokens, unnamed string) (rates model.Rates) {
	spec := p.Book.Lookup(name)
	switch {
	case name == "":
		p.unpriced[unnamed] = true
	case spec == nil:
		p.unpriced[report.Sprintf("model %.200q has no price", name)], p.unlisted[name] = true, true
	case spec.PriceOn(day) == nil:
		p.unpriced[report.Sprintf("%s has no price on %s", spec.Name, day)] = true
	default:
		rates = spec.PriceOn(day).Rates
		card := rates.Card()
		for class := range model.Classes {
			if tokens[class] > 0 && !card.Has(class) {
				p.unpriced[report.Sprintf("%s has no rate for %s", spec.Name, classNames[class])] = true
			}
		}
	}
	return rates
}

// mostNamed is the number of missing prices that a report spells out.
const mostNamed = 5

func (p *pricing) flaws() []string {
	flaws := slices.Sorted(maps.Keys(p.unpriced))
	if len(flaws) > mostNamed {
		flaws = append(flaws[:mostNamed], report.Sprintf("%d more prices are missing", len(flaws)-mostNamed))
	}
	if n := p.unknown.uncounted; n > 0 {
		flaws = append(flaws, report.Sprintf("a token count is missing in %d of the calls", n))
	}
	if n := p.unknown.partial; n > 0 {
		flaws = append(flaws, report.Sprintf("the output was logged only in part in %d of the calls", n))
	}
	return flaws
}

// notes suggests one price table for all the models that the book lacks.
func (p *pricing) notes() report.Notes {
	notes, names := report.Notes{}, slices.Sorted(maps.Keys(p.unlisted))
	var lines []string
	for _, name := range names[:min(mostNamed, len(names))] {
		header, row, _ := strings.Cut(pricebook.MissingLine(name), "\n")
		if len(lines) == 0 {
			lines = append(lines, header)
		}
		lines = append(lines, row)
	}
	if len(lines) > 0 {
		notes.Add("unlisted-model", "To price what is missing, pass --prices with a CSV file of these lines:\n%s",
			strings.Join(lines, "\n"))
	}
	return notes
}

func (p *pricing) sortedRoutes() (routes []report.Route) {
	for _, r := range p.routes {
		routes = append(routes, *r)
	}
	slices.SortFunc(routes, func(a, b report.Route) int {
		return cmp.Or(b.BaselineUSD.Cmp(a.BaselineUSD), cmp.Compare(a.Baseline, b.Baseline), cmp.Compare(a.Served, b.Served))
	})
	return routes
}
