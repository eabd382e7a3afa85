package replay_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
	rt "github.com/replay/replay/replay/internal/replaytest"
	"github.com/replay/replay/replay/internal/tally"
)

func inSubagent(c *model.Call) { c.Thread = "scout" }

// Opus reads at 0.50, writes at 6.25 or at 10 for an hour, takes input at 5 and emits at 25.
func TestLevers(t *testing.T) {
	later := rt.After(20 * time.Minute)
	long := func(c *model.Call) { c.CacheWriteLong = c.CacheWrite }
	compacted := func(c *model.Call) { c.Compacted = true }
	expiring := []model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 0, 102_000, 0, later)}
	lasting := []model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0, long), rt.Call(rt.Opus, 0, 100_000, 2000, 0, later, long)}
	growing := []model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 100_000, 30_000, 0), rt.Call(rt.Opus, 0, 130_000, 10_000, 0)}
	twoThreads := slices.Concat(expiring, []model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0, inSubagent)})
	longSubagent := []model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0, inSubagent, long)}
	thinking := func(name string, effort model.Effort) []model.Call {
		return []model.Call{rt.Call(name, 0, 0, 0, 100_000, func(c *model.Call) { c.Effort = effort })}
	}
	unsplit := rt.Call("gpt-6-sol", 100_000, 0, 0, 100_000, func(c *model.Call) { c.CacheWrite = model.Count{} })
	one := func(name string, edits ...rt.Edit) []model.Call {
		return []model.Call{rt.Call(name, 100_000, 0, 0, 0, edits...)}
	}
	for name, c := range map[string]struct {
		calls   []model.Call
		changes []string
		want    string
	}{
		"an expiry as recorded":                    {expiring, nil, "1.2625"},
		"the long lifetime bridges it":             {expiring, []string{"lifetime.anthropic=long"}, "1.07"},
		"another provider's lifetime does not":     {expiring, []string{"lifetime.openai=long"}, "1.2625"},
		"the short lifetime loses a recorded hit":  {lasting, []string{"lifetime.anthropic=short"}, "1.2625"},
		"four pings between, and six after":        {expiring, []string{"keep_alive=30m"}, "1.1935"},
		"pings that stop too soon are only a cost": {expiring, []string{"keep_alive=10m"}, "1.4645"}, // 2 × 0.05 + 2 × 0.051 more
		"an hour's entry is pinged at 54 minutes":  {lasting, []string{"keep_alive=1h"}, "1.121"},
		"a subagent is not pinged":                 {[]model.Call{rt.Call(rt.Opus, 0, 0, 100_000, 0, inSubagent)}, []string{"keep_alive=30m"}, "0.625"},
		"nor is a prompt that was not cached":      {one(rt.Opus), []string{"keep_alive=30m"}, "0.5"},

		"an hour for all threads":  {twoThreads, []string{"lifetime.anthropic=long"}, "2.07"},
		"for main threads alone":   {twoThreads, []string{"lifetime.anthropic=long", "subagent_lifetime.anthropic=short"}, "1.695"},
		"for subagents alone":      {twoThreads, []string{"subagent_lifetime.anthropic=long"}, "2.2625"},
		"subagents as recorded":    {longSubagent, []string{"lifetime.anthropic=short", "subagent_lifetime.anthropic=recorded"}, "1"},
		"off follows the main one": {longSubagent, []string{"lifetime.anthropic=short", "subagent_lifetime.anthropic=off"}, "0.625"},

		"medium emits 0.81 of high":         {thinking(rt.Opus, model.High), []string{"max_effort=medium"}, "2.025"},
		"an unrecorded effort is high":      {thinking(rt.Opus, model.NoEffort), []string{"max_effort=medium"}, "2.025"},
		"unless it is to be left alone":     {thinking(rt.Opus, model.NoEffort), []string{"max_effort=medium", "max_effort_for=recorded"}, "2.5"},
		"which a recorded one is not":       {thinking(rt.Opus, model.High), []string{"max_effort=medium", "max_effort_for=recorded"}, "2.025"},
		"a lower effort is not raised":      {thinking(rt.Opus, model.Low), []string{"max_effort=medium"}, "2.5"},
		"the cap stops at the lowest level": {thinking(rt.Opus, model.High), []string{"max_effort=minimal"}, "1.575"},
		"it holds on a replacement":         {thinking(rt.Opus, model.High), []string{"max_effort=low", "replace." + rt.Opus + "=" + rt.Sonnet}, "0.945"},
		"and over a rule":                   {thinking(rt.Opus, model.High), []string{"max_effort=medium", "rules=[{when: true, effort: max}]"}, "2.025"},
		// The prompt pays 0.2 as input, as it does without the lever.
		"it adds no writes that were not counted": {[]model.Call{unsplit}, []string{"max_effort=medium"}, ">= 1.01"},

		"a growing prompt as recorded":     {growing, nil, "0.99"},
		"compacted above 120k":             {growing, []string{"compact_above=120k"}, "1.435"},
		"a prompt at the threshold is not": {growing, []string{"compact_above=140k"}, "0.99"},
		// The summary emits 1,000 for 0.025, the restart writes 40k for 0.25, and the last call reads them for 0.02.
		"with the policy's own sizes": {growing, []string{"compact_above=120k", "compaction.summary_tokens=1000", "compaction.restart_tokens.anthropic=40k"}, "1.1825"},
		// The last call is back on the recording: it writes its 20k for 0.125.
		"until the recording compacts": {append(growing[:2:2], rt.Call(rt.Opus, 0, 0, 20_000, 0, compacted)), []string{"compact_above=120k"}, ">= 1.4675"},
		// 0.51 for the first; a summary of 0.3425; a restart that reads 20k and writes 40k, for 0.26.
		"a restart reads the shared prefix": {[]model.Call{rt.Call(rt.Opus, 0, 20_000, 80_000, 0), growing[1]}, []string{"compact_above=120k"}, "1.1125"},
		// The summary takes 130k as input, for 0.7925, and the restart writes 60k.
		"a first call can be compacted": {[]model.Call{rt.Call(rt.Opus, 0, 0, 130_000, 0)}, []string{"compact_above=120k"}, "1.1675"},
		// After the 0.625, 0.3425 and 0.375 above, a miss writes only the 70k that the arm has.
		"a later miss writes the shorter prompt": {append(growing[:2:2], rt.Call(rt.Opus, 0, 0, 140_000, 0, later)), []string{"compact_above=120k"}, "1.78"},

		"a replaced model":                         {growing, []string{"replace." + rt.Opus + "=" + rt.Sonnet}, "0.594"},
		"under any of its names":                   {one(rt.Opus + "-20260205"), []string{"replace." + rt.Opus + "=" + rt.Sonnet}, "0.3"},
		"other models stay":                        {one(rt.Haiku), []string{"replace." + rt.Opus + "=" + rt.Sonnet}, "0.1"},
		"a prompt beyond its window stays":         {[]model.Call{rt.Call(rt.Opus, 300_000, 0, 0, 0)}, []string{"replace." + rt.Opus + "=" + rt.Haiku}, "1.5"},
		"replaced and compacted":                   {growing, []string{"replace." + rt.Opus + "=" + rt.Sonnet, "compact_above=120k"}, "0.861"},
		"the subagents' model":                     {slices.Concat(one(rt.Opus), one(rt.Opus, inSubagent)), []string{"subagent_model.anthropic=" + rt.Haiku}, "0.6"},
		"batch is half":                            {one(rt.Opus), []string{"service_tier=batch"}, "0.25"},
		"Anthropic has no flex":                    {one(rt.Opus), []string{"service_tier=flex"}, "0.5"},
		"OpenAI has":                               {one("gpt-5.5"), []string{"service_tier=flex"}, "0.25"},
		"standard undoes a recorded priority tier": {one("gpt-5.5", func(c *model.Call) { c.ServiceTier = "priority" }), []string{"service_tier=standard"}, "0.5"},
	} {
		t.Run(name, func(t *testing.T) {
			arm, _ := serve(t, replay.Options{}, asRecorded(c.changes...), rt.Session("s", slices.Clone(c.calls)...))
			wantCost(t, arm, c.want)
		})
	}
}

func TestLeversWorkOnAGateAndNotOnItsBaselines(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Opus, 0, 0, 100_000, 0, rt.Demand(model.Balanced)),
		rt.Call(rt.Opus, 0, 100_000, 30_000, 0, rt.SameTurn), rt.Call(rt.Opus, 0, 130_000, 10_000, 0, rt.SameTurn))
	p := rt.RoundPolicy("compact_above=120k", "effort=off")
	for kind, want := range map[replay.Kind]string{replay.Gate: "0.861", replay.FixedBalanced: "0.594"} {
		arm, _ := serve(t, freeJev(), kind.Under(p), session)
		wantCost(t, arm, want)
	}
}

func TestMaxEffortCapsAGate(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Opus, 0, 0, 0, 100_000, rt.Demand(model.Strong)))
	arm, items := serve(t, freeJev(), replay.Gate.Under(rt.RoundPolicy("effort=off", "max_effort=low")), session)
	if wantCost(t, arm, "1.575"); items[0].Tier != model.Strong || items[0].Effort != model.Low {
		t.Errorf("the call is served on %s at %s, want strong at low", items[0].Tier, items[0].Effort)
	}
}

func TestAGateSeesTheCompactedPrompt(t *testing.T) {
	// The third prompt was recorded at 140k, and is 70k after the compaction.
	session := rt.Session("s", rt.Call(rt.Opus, 0, 0, 130_000, 0, rt.Jev(model.Strong, 0.5)),
		rt.Call(rt.Opus, 0, 130_000, 5000, 0, rt.SameTurn), rt.Call(rt.Opus, 0, 135_000, 5000, 0, rt.Jev(model.Fast, 0.1)))
	for threshold, want := range map[string]string{"120k": rt.Haiku, "off": rt.Opus} {
		p := rt.RoundPolicy("downgrade=context", "downgrade_max_context=70k", "compact_above="+threshold)
		if _, items := serve(t, freeJev(), replay.Gate.Under(p), session); items[2].Model != want {
			t.Errorf("with compact_above=%s the last turn is on %s, want %s", threshold, items[2].Model, want)
		}
	}
}

func TestExtraRequestsAreRowsOfTheirOwn(t *testing.T) {
	session := rt.Session("s", rt.Call(rt.Opus, 0, 0, 100_000, 0), rt.Call(rt.Opus, 0, 100_000, 30_000, 0, rt.After(6*time.Minute)))
	var got []string
	opts := replay.Options{RowArms: []int{0}, Rows: func(_ int, rows []model.LedgerRow) error {
		for _, row := range rows {
			got = append(got, row.Kind+" "+row.Time.Sub(rt.Start).String()+" "+row.Cost.Known.String())
		}
		return nil
	}}
	bill := billOf(t, opts, asRecorded("compact_above=120k", "keep_alive=5m"), session)
	want := []string{"step 0s 0.625", "ping 4m30s 0.05", "summary 6m0s 0.3425", "step 6m0s 0.375", "ping 10m30s 0.03"}
	if !slices.Equal(got, want) {
		t.Errorf("the rows are %q, want %q", got, want)
	}
	if bill.Pings != rt.USD("0.08") {
		t.Errorf("the pings cost %s, want 0.08", bill.Pings)
	}
	// A restart of 103k writes 43k more, and its ping reads them.
	if got := bill.Range[tally.LargeRestarts]; got != rt.USD("0.29025") {
		t.Errorf("a large restart adds %s, want 0.29025", got)
	}
}

func TestALeverThatFindsNothingToChangeIsNoted(t *testing.T) {
	opus, gpt, cached := rt.Call(rt.Opus, 9, 0, 0, 0), rt.Call("gpt-5.5", 9, 0, 0, 0), rt.Call(rt.Opus, 0, 0, 200_000, 0)
	for _, c := range []struct {
		change, code  string
		with, without model.Call
	}{
		{"replace." + rt.Opus + "=" + rt.Haiku, "idle-lever", gpt, opus},
		{"replace." + rt.Opus + "=" + rt.Haiku, "too-large", rt.Call(rt.Opus, 200_001, 0, 0, 0), cached},
		{"lifetime.openai=long", "idle-lever", opus, rt.Call("gpt-6-sol", 9, 0, 0, 0)},
		{"lifetime.openai=long", "idle-lever", gpt, rt.Call("gpt-6-sol", 9, 0, 0, 0)},
		{"subagent_lifetime.anthropic=long", "idle-lever", cached, rt.Call(rt.Opus, 0, 0, 9000, 0, inSubagent)},
		{"max_effort=low", "idle-lever", rt.Call(rt.Haiku, 9, 0, 0, 0), opus},
		{"service_tier=flex", "idle-lever", opus, gpt},
		{"subagent_model.anthropic=" + rt.Haiku, "idle-lever", opus, rt.Call(rt.Opus, 9, 0, 0, 0, inSubagent)},
		{"compact_above=100k", "idle-lever", opus, cached},
		{"keep_alive=10m", "idle-lever", gpt, cached},
	} {
		arm := asRecorded(c.change)
		if !hasNote(t, arm, c.code, rt.Session("s", c.with)) || hasNote(t, arm, c.code, rt.Session("s", c.without)) {
			t.Errorf("under %s the note %s is missing, or is there without cause", c.change, c.code)
		}
	}
	if !hasNote(t, asRecorded("params.big=5"), "idle-lever", rt.Session("s", opus)) {
		t.Error("a parameter that no rule reads has no note")
	}
}

// The figures are those of an independent prototype, which rounded and simplified.
func TestLeversOnRealCalls(t *testing.T) {
	want := map[string]float64{
		"routing=off": 0, "lifetime.anthropic=long": 26, "lifetime.anthropic=short": -245, "keep_alive=10m": 38,
		"compact_above=80k": 608, "compact_above=120k": 870, "compact_above=200k": 532,
	}
	arms := []replay.Arm{replay.Repriced.Under(rt.Policy("as-recorded"))}
	for change := range want {
		arms = append(arms, replay.Arm{Name: change, Policy: rt.Policy("as-recorded", change), CostOnly: true})
	}
	totals := rt.Must(replay.Run(t.Context(), rt.RealSessions(t), replay.Options{}, arms, nil))
	for i, arm := range arms[1:] {
		saved := totals.Brief(0).KnownUSD.Sub(totals.Brief(i + 1).KnownUSD).Float()
		if math.Abs(saved-want[arm.Name]) > math.Abs(want[arm.Name])/10 {
			t.Errorf("%s saves %.2f, want %v to a tenth", arm.Name, saved, want[arm.Name])
		}
	}
}

// The figures are those of an independent prototype, to the dollar.
func TestAnHourForMainThreadsAloneOnRealCalls(t *testing.T) {
	all := rt.Policy("as-recorded", "lifetime.anthropic=long")
	main := rt.Policy("as-recorded", "lifetime.anthropic=long", "subagent_lifetime.anthropic=short")
	arms := []replay.Arm{replay.Repriced.Under(all), replay.Gate.Under(all), replay.Gate.Under(main)}
	totals := rt.Must(replay.Run(t.Context(), rt.RealSessions(t), replay.Options{}, arms, nil))
	for i, want := range []float64{24, 61} {
		if saved := totals.Arm(0).KnownUSD.Sub(totals.Arm(i + 1).KnownUSD).Float(); math.Round(saved) != want {
			t.Errorf("arm %d saves %.2f, want %v", i+1, saved, want)
		}
	}
}
