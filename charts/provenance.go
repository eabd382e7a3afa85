package charts

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// scope says in one paragraph what was replayed, and what was changed for it.
func scope(t *report.Traces, p *report.Provenance) doc.Paragraph {
	return doc.Asidef("%s, %s and %s %s (%s), at %s.%s", show.Count(t.Sessions, "session"), show.Count(t.Turns, "turn"),
		show.Count(t.Calls, "call"), days(t, p), zoneOf(p), pricesOf(p.PricesAt), changes(p))
}

// days gives "on 2026-03-01", or "from 2026-03-01 to 2026-03-09".
func days(t *report.Traces, p *report.Provenance) string {
	first, last := t.First.UTC().In(zoneOf(p)).Format(time.DateOnly), t.Last.UTC().In(zoneOf(p)).Format(time.DateOnly)
	if last == first {
		return "on " + first
	}
	return "from " + first + " to " + last
}

// zoneOf gives the time zone in which a record's times are shown. Every page prints its name,
// so a record whose zone this program does not know is still right, in UTC.
func zoneOf(p *report.Provenance) *time.Location {
	if zone, err := time.LoadLocation(p.Zone); err == nil && zone != time.Local {
		return zone
	}
	return time.UTC
}

func pricesOf(day string) string {
	if day == "recorded" {
		return "each day's own prices"
	}
	return "the prices of " + day
}

// whereInWords gives "developer=ann or bob and project=shop", or nothing if all calls count.
func whereInWords(where map[string][]string) string {
	var conditions []string
	for _, key := range slices.Sorted(maps.Keys(where)) {
		values := slices.Clone(where[key])
		for i, value := range values {
			values[i] = valueInWords(value)
		}
		conditions = append(conditions, key+"="+strings.Join(values, " or "))
	}
	return show.List(conditions)
}

// changes says which calls count, explains each star, and names the assumptions that are not the defaults.
// Each sentence has a space before it.
func changes(p *report.Provenance) string {
	var text strings.Builder
	text.WriteString(show.If(len(p.Where) > 0, " Only calls with "+whereInWords(p.Where)+" count."))
	for _, policy := range p.Policies {
		if len(policy.Changed) > 0 {
			text.WriteString(" " + policy.Name + "* is " + policy.Name + " with " + show.Settings(policy.Changed) + ".")
		}
	}
	return text.String() + show.If(len(p.Assumed) > 0, " Assumed: "+show.Settings(p.Assumed)+".")
}

// provenance lists all that a record was made from, folded.
func provenance(h *report.Header, p *report.Provenance) doc.Block {
	assumptions := doc.NewTable()
	for _, key := range slices.Sorted(maps.Keys(p.Assumptions)) {
		_, changed := p.Assumed[key]
		assumptions.Add(doc.Text("Assumption", key), doc.Text("Value", p.Assumptions[key]),
			doc.Text("Changed", "yes").If(changed)).Strong = changed
	}
	facts := newFacts("Setting")
	facts.add("Version of replay", h.Version)
	facts.add("Seed", strconv.FormatUint(p.Seed, 10))
	facts.add("Signals", p.Signals)
	facts.add("Prices at", p.PricesAt)
	facts.add("Time zone", zoneOf(p).String())
	if p.Since != nil {
		facts.add("Since", p.Since.String())
	}
	if p.Until != nil {
		facts.add("Before", p.Until.String())
	}
	if len(p.Where) > 0 {
		facts.add("Where", whereInWords(p.Where))
	}
	if p.Cluster != "" {
		facts.add("Resampled by", p.Cluster)
	}
	facts.add("SHA-256 of the policies", p.PoliciesSHA256)
	facts.add("SHA-256 of the assumptions", p.AssumptionsSHA256)
	facts.add("SHA-256 of the prices", p.PricesSHA256)
	if p.CalibrationSHA256 != "" {
		facts.add("SHA-256 of the calibration", p.CalibrationSHA256)
	}
	facts.add("SHA-256 of the report", h.SHA256)
	return doc.Section("Assumptions and provenance",
		doc.Fold("Assumptions", assumptions),
		doc.Fold("Policies", policyKeys(p.Policies)),
		doc.Fold("Prices, in USD per million tokens", priceTable(p)),
		doc.Fold("Files, version and digests", facts.Table, fileTable(p.Files)),
	)
}

func fileTable(files []report.File) *doc.Table {
	t := doc.NewTable()
	t.Most = 20
	for _, f := range files {
		t.Add(doc.Text("File", f.Path), doc.Int("Bytes", f.Size), doc.Text("SHA-256", f.SHA256))
	}
	return t
}

// policyKeys sets the policies side by side, and marks the keys on which they differ.
func policyKeys(policies policyList) *doc.Table {
	if len(policies) == 0 {
		return nil
	}
	t, keys := doc.NewTable(), map[string]string{}
	for _, p := range policies {
		maps.Copy(keys, p.Keys)
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		cells, marked := []doc.Cell{doc.Text("Key", key)}, false
		for _, p := range policies {
			_, changed := p.Changed[key]
			cells, marked = append(cells, doc.Text(policies.name(p.Name), p.Keys[key])), marked || changed ||
				p.Keys[key] != policies[0].Keys[key]
		}
		t.Add(cells...).Strong = marked
	}
	return t
}

func priceTable(p *report.Provenance) *doc.Table {
	t := doc.NewTable()
	day := func(d model.Date) string { return show.If(d != 0, d.String()) }
	add := func(name string, price *model.Price, rates model.Rates) {
		period := []doc.Cell{doc.Text("Model", name), doc.Text("From (UTC)", day(price.From)),
			doc.Text("Until", day(price.To))}
		t.Add(slices.Concat(period, rateCells(rates), []doc.Cell{doc.Text("Source", price.Source)})...)
	}
	for _, spec := range p.Prices {
		for i := 0; spec != nil && i < len(spec.Prices); i++ {
			price := &spec.Prices[i]
			for _, band := range price.Bands() {
				add(spec.Name+show.If(band.Above > 0, ", above "+show.Short(float64(band.Above))), price, band.Rates)
			}
		}
	}
	return t
}
