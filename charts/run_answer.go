package charts

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/replay/replay/charts/internal/doc"
	"github.com/replay/replay/charts/internal/show"
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// answer is the first screen: what the subject would save, how sure that is, what to do, and what
// each arm would cost. Every format opens with it.
func (r run) answer() doc.Block {
	return doc.Only(doc.Everywhere,
		r.headline(), r.check(), r.cautions(), r.nextStep(), r.bill(),
		doc.Only(doc.HTML, r.verdictTable(true)), doc.Only(doc.Terminal|doc.Markdown, r.verdictTable(false)),
		r.costTable(), smallPrint(&r.Traces, &r.Provenance, r.basis()),
	)
}

// standing gives the subject's comparisons that the headline speaks of, the main one first. If the
// user cares most about a fixed arm, or about none, both fixed arms are there, so that naming
// fixed-strong cannot hide fixed-balanced.
func (r run) standing() []*report.Comparison {
	var named, fixed []*report.Comparison
	for _, c := range r.shown() {
		isFixed := c.Baseline == report.FixedStrong || c.Baseline == report.FixedBalanced
		switch {
		case c.Arm != r.Subject:
		case isFixed && r.leadsWith(c.Baseline) && !r.leadsWith(report.FixedStrong):
			fixed = slices.Insert(fixed, 0, c)
		case isFixed:
			fixed = append(fixed, c)
		case r.leadsWith(c.Baseline):
			named = append(named, c)
		}
	}
	if len(named) == 0 && len(fixed) == 0 {
		return r.shown()
	}
	if len(named) == 0 {
		return fixed
	}
	return named
}

// leadsWith reports whether a baseline is one that the user cares most about. Those are the ones
// named with --baseline, or else any further policies.
func (r run) leadsWith(baseline string) bool {
	if len(r.Baselines) > 0 {
		return slices.Contains(r.Baselines, baseline)
	}
	return r.index(baseline) >= 0
}

// routes reports whether the subject chooses among tiers, and does not only pull levers.
func (r run) routes() bool {
	return r.index(r.Subject) != 0 || r.policyList[0].Keys["routing"] != "off"
}

// forecasting reports whether the page leads with a forecast. It does not if that would be the
// cost of the same work under a grander name.
func (r run) forecasting() bool {
	return slices.ContainsFunc(r.standing(), func(c *report.Comparison) bool {
		if c.Forecast == nil || c.Forecast.Basis != "" {
			return allowsForWork(c.Forecast)
		}
		// Before release 1.2, a forecast was a calibration alone, which may have covered nothing.
		own := r.forecastOf(c.Arm)
		return own != nil && own.CalibratedPct > 0 && (usesCurve(own) || usesCurve(r.forecastOf(c.Baseline)))
	})
}

func (r run) forecastOf(arm string) *report.Forecast {
	if a := r.Arm(arm); a != nil {
		return a.Forecast
	}
	return nil
}

func (r run) finding(c *report.Comparison) finding {
	v := findingOf(c.Estimate, c.Forecast, r.byForecast)
	if v.result == "" {
		v.result, v.why = c.Result, c.Why
	}
	return v
}

// headline gives the subject's result against the leading baselines. It is good or bad news
// only if all agree.
func (r run) headline() doc.Headline {
	subject, leading := r.name(r.Subject), r.standing()
	if r.foundNothingToRoute() {
		return doc.Headline{Tone: doc.Caution, Text: subject + " routes none of these calls, so there is nothing to compare."}
	}
	if len(leading) == 0 {
		return doc.Headline{Text: subject + " is compared with nothing."}
	}
	c, v := leading[0], r.finding(leading[0])
	if change := r.change(); change != nil && change.comparison == c && change.untested() != "" {
		return doc.Headline{Tone: doc.Caution, Text: change.untested()}
	}
	if r.changesNothing() {
		return doc.Headline{Text: subject + " and " + r.name(c.Baseline) + " agree in every key, so nothing changes."}
	}
	tone, baseline := resultTones[v.result], r.baselineName(c.Baseline)
	verb := " would cost "
	switch {
	case v.result == report.Inconclusive && v.usd.Sign() != 0:
		verb = " might cost "
	case v.forecast:
		verb = " would probably cost "
	}
	text := upperFirst(basisOf(v.forecast)) + ", " + subject + verb + v.than(baseline) + v.sureness() + extentOfSame(c, v)
	if v.pct == nil {
		text = subject + " cannot be compared with " + baseline
	}
	var others []string
	for _, other := range leading[1:] {
		others = append(others, r.direction(other))
		if resultTones[r.finding(other).result] != tone {
			tone = doc.Caution
		}
	}
	if len(others) > 0 {
		text += cmp.Or(show.If(v.pct == nil, ". It would cost "), ", and ") + show.List(others)
	}
	return doc.Headline{Text: sentences(text+".", r.split(c)), Tone: tone}
}

// extentOfSame keeps two arms from being called equal while some cost is UNKNOWN.
func extentOfSame(c *report.Comparison, v finding) string {
	switch {
	case v.usd.Sign() != 0:
		return ""
	case c.Coverage.LeftOut > 0:
		return " in the " + show.Count(c.Sessions, "session") + " that both could price"
	}
	return show.If(c.Partial, " in the costs that are known")
}

// direction words a result without its figures, which the table has.
func (r run) direction(c *report.Comparison) string {
	v, baseline := r.finding(c), r.baselineName(c.Baseline)
	if v.pct == nil || v.usd.Sign() == 0 {
		return v.than(baseline) + show.If(v.pct != nil, extentOfSame(c, v))
	}
	if c.Baseline == report.FixedBalanced && r.standing()[0].Baseline == report.FixedStrong {
		baseline = "always using the balanced one"
	}
	return show.If(v.result == report.Inconclusive, "possibly ") + cmp.Or(show.If(v.usd.Sign() > 0, "less"), "more") +
		" than " + baseline
}

// foundNothingToRoute reports whether every arm served the calls as they were recorded, as happens
// to those of a provider that has no ladder. To call the arms equal would then mislead.
func (r run) foundNothingToRoute() bool {
	differs := func(c report.Comparison) bool { return c.Baseline != report.Recorded && c.SavingUSD.Sign() != 0 }
	return r.routes() && r.Traces.Calls > 0 && r.Traces.RoutedCalls == 0 && !slices.ContainsFunc(r.Comparisons, differs)
}

func (r run) baselineName(arm string) string {
	return cmp.Or(map[string]string{
		report.Recorded:      "the recorded bill",
		report.Repriced:      "the recorded calls at these prices",
		report.FixedStrong:   "always using the strong model",
		report.FixedBalanced: "always using the balanced model",
	}[arm], r.name(arm))
}

// split keeps routing from being credited with what a change of model saves against a recording.
func (r run) split(c *report.Comparison) string {
	ofModel, ofPolicy, ok := r.SplitSaving(c, r.byForecast)
	if !ok || !r.routes() || r.foundNothingToRoute() || ofModel.Sign() == 0 {
		return ""
	}
	effect := func(saved model.USD) string {
		switch {
		case 1000*math.Abs(saved.Float()) < math.Abs(ofModel.Float()):
			return "saves nothing"
		case saved.Sign() < 0:
			return "adds " + show.RoughUSD(saved.Times(-1))
		}
		return "saves " + show.RoughUSD(saved)
	}
	policy := cmp.Or(show.If(c.Causes.Compaction.Sign() != 0 || c.Causes.Pings.Sign() != 0, "the rest of the policy"),
		"routing")
	return "Moving to the strong model " + effect(ofModel) + ", and " + policy + " " + effect(ofPolicy) + "."
}

func (r run) cautions() doc.Paragraph {
	all := append(alarms(&r.Traces, r.forecastOf(r.Subject)), notesOf(r.Notes, "few-sessions"))
	if leading := r.standing(); len(leading) > 0 {
		c := leading[0]
		if c.Coverage.LeftOut > 0 {
			all = append(all, report.Sprintf("The comparison leaves out %d of %s for lack of a price.",
				c.Coverage.LeftOut, show.Count(r.Traces.Sessions, "session")))
		}
		if e, gap := c.SimulatorErrorUSD, math.Abs(c.SavingUSD.Float()); e != nil && gap > 0 && gap < e.Float() {
			all = append(all, "The difference is less than the back-test's error of "+r.money.USD(*e)+
				" on the calls that were simulated.")
		}
	}
	return doc.Paragraph{Tone: doc.Caution, Text: sentences(all...)}
}

// nextStep says what to do about the main result, and what that would risk.
func (r run) nextStep() doc.Block {
	leading := r.standing()
	if len(leading) == 0 || r.foundNothingToRoute() {
		return doc.Textf("%s", notesOf(r.Notes, "unrouted"))
	}
	if r.changesNothing() {
		return nil
	}
	const liveRuns = `Only live runs can show the effect on quality: see "replay live plan".`
	c, v, risk := leading[0], r.finding(leading[0]), r.risk()
	switch f := r.forecastOf(r.Subject); {
	case v.result == report.Dearer:
		return doc.Textf("%s", sentences("Do not switch to save money.", risk))
	case v.result != report.Cheaper:
		return doc.Textf("%s", sentences("No saving is shown"+show.If(v.why != "", ": "+v.why)+".", risk))
	case f != nil && orNaN(f.AcceptancePP) < 0:
		return doc.Textf("%s", sentences("Switch only if the saving is worth that fall.", risk))
	case r.split(c) != "" && r.finding(r.Comparison(report.FixedStrong)).result != report.Cheaper:
		return doc.Textf("Try the strong model alone: routing is not shown to add to its saving. %s", liveRuns)
	case risk == "" && !r.movesCalls(c):
		return doc.Textf("Worth switching: the models and their work stay the same.")
	}
	return doc.Textf("%s", sentences("Worth a trial.", risk, liveRuns))
}

// movesCalls reports whether the two arms of a comparison may differ in their models or efforts.
func (r run) movesCalls(c *report.Comparison) bool {
	a, b := r.Arm(c.Arm), r.Arm(c.Baseline)
	return a == nil || b == nil || !maps.Equal(a.Models, b.Models) || !maps.Equal(a.Efforts, b.Efforts)
}

// risk says how the subject may harm the work.
func (r run) risk() string {
	var underserved string
	if a := r.Arm(r.Subject); a != nil && orNaN(a.UnderservedPct) > 0 {
		underserved = r.name(a.Name) + " underserves " + show.Rough(a.UnderservedPct) +
			" of calls: they run below the tier that Jev, the router's classifier, asked for."
	}
	compacts := slices.ContainsFunc(r.standing(), func(c *report.Comparison) bool { return c.Causes.Compaction.Sign() != 0 })
	return sentences(underserved, show.If(compacts, compactionCaveat))
}

// bill sets the subject's cost beside the recorded one, in dollars.
func (r run) bill() doc.Block {
	subject, recorded := r.Arm(r.Subject), r.Arm(report.Recorded)
	if subject == nil || recorded == nil {
		return nil
	}
	text := show.Count(r.Traces.Sessions, "session") + " " + days(&r.Traces, &r.Provenance) +
		" (" + zoneOf(&r.Provenance).String() + ") cost " +
		r.oneFigure(recorded) + "."
	if r.oneFigure(recorded) == show.Unknown {
		text = strings.Replace(text, " cost UNKNOWN", " have an UNKNOWN cost", 1)
	}
	own := " the same work would cost " + r.oneFigure(subject)
	if r.byForecast {
		own = " the forecast is " + r.forecastFigure(subject)
	}
	own = "Under " + r.name(subject.Name) + own + "."
	c := r.AgainstRecorded
	switch leading := r.standing(); {
	case c != nil && c.Coverage.LeftOut > 0:
		own = report.Sprintf("The whole cost of %s cannot be set beside that, because the two could not be priced "+
			"alike in %s.",
			r.name(subject.Name), show.Count(c.Coverage.LeftOut, "session"))
	case c != nil && (len(leading) == 0 || r.split(leading[0]) == ""):
		own = sentences(own, r.split(c))
	}
	return doc.Textf("%s %s", text, own)
}

// verdictTable has the comparisons of the headline first. Those with the fixed arms follow if a
// policy routes.
func (r run) verdictTable(cards bool) *doc.Table {
	t, listed := &doc.Table{Cards: cards}, r.standing()
	for i := range r.Comparisons {
		if c := &r.Comparisons[i]; !slices.Contains(listed, c) && (r.routes() || r.index(c.Baseline) >= 0) {
			listed = append(listed, c)
		}
	}
	for _, c := range listed {
		v := r.finding(c)
		name := r.against(c)
		if !cards && c.Arm == r.Subject {
			name = r.name(c.Baseline)
		}
		row := t.Add(slices.Concat([]doc.Cell{doc.Text(r.name(r.Subject)+" against", name)}, v.cells(), []doc.Cell{
			doc.Figure("Same work", show.Saved(c.Pct())).If(v.forecast),
			doc.Text("Result", string(v.result)),
		})...)
		row.Tone, row.Color = resultTones[v.result], r.color(c.Baseline)
	}
	return t
}

// basis says what the figures of the first screen rest on.
func (r run) basis() string {
	var partial string
	switch a := r.Arm(report.Recorded); {
	case a != nil && r.estimateOf(a) != nil:
		partial = `"About" adds an estimate of what was logged only in part.`
	case slices.ContainsFunc(r.standing(), func(c *report.Comparison) bool { return c.Partial }):
		partial = "Some costs are UNKNOWN, so only the known ones are compared."
	}
	subject := r.Arm(r.Subject)
	unexplained := r.routes() && subject != nil && orNaN(subject.UnderservedPct) == 0
	return sentences(r.forecastSource(), partial, show.If(unexplained, underservedMeans+"."))
}

// forecastSource says what a forecast adds to the same work, or why a calibration gave none.
func (r run) forecastSource() string {
	f, leading := r.forecastOf(r.Subject), r.standing()
	switch {
	case f == nil || len(leading) == 0:
		return ""
	case !r.byForecast:
		return show.If(r.Provenance.CalibrationSHA256 != "", "The calibration bears on none of these calls.")
	}
	return forecastSource(f, &r.Provenance)
}

func (r run) check() doc.Block {
	k := r.Check
	if k == nil {
		return nil
	}
	because := show.If(len(k.Reasons) > 0, ": "+strings.Join(k.Reasons, "; ")) + "."
	switch k.Outcome {
	case report.Passed:
		if k.Require == report.RequireNoDearer {
			because = report.Sprintf(": %s costs %s than %s.", r.name(r.Subject),
				cmp.Or(show.If(k.TolerancePct > 0, report.Sprintf("at most %v%% more", k.TolerancePct)), "no more"),
				show.List(k.Baselines))
		}
		return doc.Paragraph{Tone: doc.Good, Text: "The cost check passed" + because}
	case report.Failed:
		return doc.Paragraph{Tone: doc.Bad, Text: "The cost check failed" + because}
	}
	return doc.Paragraph{Tone: doc.Caution, Text: "The cost check lacks evidence" + because}
}
