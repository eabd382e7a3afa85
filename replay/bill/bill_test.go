package bill_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/bill"
	"github.com/replay/replay/replay/compare"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// billOf also runs the record's own checks.
func billOf(t testing.TB, sessions model.Sessions, opts bill.Options) *report.Bill {
	t.Helper()
	b, err := bill.Run(t.Context(), sessions, opts)
	if err != nil {
		t.Fatal(err)
	}
	report.Seal(b, "test")
	for _, fault := range report.Verify(b) {
		t.Error(fault)
	}
	return b
}

func noon(day string) model.Time {
	return model.TimeOf(rt.Must(time.Parse(time.DateOnly, day)).Add(12 * time.Hour))
}

func midnight(day string) model.Time { return noon(day).Add(-12 * time.Hour) }

// spend is a session of one call that costs so many dollars, all for output at $25 a million.
func spend(at model.Time, dollars float64, labels ...string) model.Session {
	c := rt.Call("claude-opus-4-6", 0, 0, 0, int64(dollars*40_000))
	c.Thread, c.Time, c.Turn = model.MainThread, at, "1"
	for _, label := range labels {
		name, value, _ := strings.Cut(label, "=")
		c.Labels = c.Labels.With(name, value)
	}
	return model.Session{ID: fmt.Sprint(at, dollars, labels), Calls: []model.Call{c}}
}

// daily has a session for each day from first to last that costs anything.
func daily(first, last string, dollars func(day time.Time) float64) (sessions model.Sessions) {
	for at := noon(first); at <= noon(last); at = at.Add(24 * time.Hour) {
		if cost := dollars(at.UTC()); cost > 0 {
			sessions = append(sessions, spend(at, cost))
		}
	}
	return sessions
}

// checkAgainstTheMainJob holds the total and the rows to the arm recorded.
func checkAgainstTheMainJob(t *testing.T, sessions model.Sessions, engine replay.Options, groupings ...[]string) {
	t.Helper()
	run := rt.Must(compare.Run(t.Context(), sessions, compare.Options{Options: engine, Policies: []policy.Policy{rt.Policy("as-recorded")}}))
	recorded := run.Arm(report.Recorded)
	want := report.Digest([]any{recorded.USD, recorded.KnownUSD, recorded.UnknownCalls, recorded.Estimate, recorded.Tokens, run.Traces.Calls, run.Traces.Sessions})
	for _, keys := range groupings {
		b := billOf(t, sessions, bill.Options{Options: engine, Keys: keys})
		total := &b.Total
		if report.Digest([]any{total.USD, total.KnownUSD, total.UnknownCalls, total.Estimate, total.Tokens, total.Calls, total.Sessions}) != want {
			t.Errorf("by %v the total is %+v, and the main job's %+v with %+v", keys, total, recorded.Totals, recorded.Estimate)
		}
		if got, want := total.UnpricedTokensPct, run.Traces.UnpricedTokensPct; report.Digest(got) != report.Digest(want) {
			t.Errorf("by %v the share of tokens with no price is not the main job's", keys)
		}
		var rows model.USD
		for _, row := range b.Rows {
			rows = rows.Add(row.KnownUSD)
		}
		if rows != recorded.KnownUSD {
			t.Errorf("by %v the rows add up to %v, and the main job to %v", keys, rows, recorded.KnownUSD)
		}
	}
}

func TestRandomCallsCostWhatTheMainJobSays(t *testing.T) {
	for seed := range uint64(20) {
		checkAgainstTheMainJob(t, rt.Random(seed, 8), replay.Options{Workers: 3}, nil, []string{"model", "thread", "day"})
	}
}

func TestTheNumberOfWorkersChangesNothing(t *testing.T) {
	sessions := rt.Random(1, 60)
	opts := bill.Options{Keys: []string{"model", "day"}, Against: &model.Label{Name: "provider", Value: "openai"}}
	opts.Where, opts.Workers = map[string][]string{"provider": {"anthropic"}}, 1
	one := billOf(t, sessions, opts)
	opts.Workers = 7
	slices.Reverse(sessions)
	if many := billOf(t, sessions, opts); many.SHA256 != one.SHA256 {
		t.Errorf("the bills differ: %+v and %+v", one.Change, many.Change)
	}
}

func TestTimeRunsInOrderAndTheRestDearestFirst(t *testing.T) {
	sessions := model.Sessions{
		spend(noon("2026-11-02"), 1, "developer=ann", "project=x"), spend(noon("2026-12-01"), 8, "developer=ann", "project=y"),
		spend(noon("2026-11-03"), 6, "developer=bob", "project=x"), spend(noon("2026-12-02"), 4, "developer=bob", "project=y"),
	}
	for keys, want := range map[string]string{
		"":                  "2026-11 7; 2026-12 12",
		"developer":         "bob 10; ann 9",
		"developer project": "ann y 8; bob x 6; bob y 4; ann x 1",
		"month developer":   "2026-11 bob 6; 2026-11 ann 1; 2026-12 ann 8; 2026-12 bob 4",
		"developer month":   "bob 2026-11 6; bob 2026-12 4; ann 2026-11 1; ann 2026-12 8",
	} {
		b := billOf(t, sessions, bill.Options{Keys: strings.Fields(keys)})
		var rows []string
		for _, row := range b.Rows {
			var words []string
			for _, key := range b.By {
				words = append(words, row.Keys[key])
			}
			rows = append(rows, strings.Join(append(words, row.USD.String()), " "))
		}
		if got := strings.Join(rows, "; "); got != want {
			t.Errorf("by %q the rows are %s, want %s", keys, got, want)
		}
	}
}

func TestOnlyACallWithNoPriceLeavesABudgetOpen(t *testing.T) {
	known := spend(noon("2026-12-01"), 10)
	unlisted, partial := spend(noon("2026-12-02"), 1), spend(noon("2026-12-03"), 0)
	unlisted.Calls[0].Model, partial.Calls[0].OutputPartial = "no-such-model", true
	interrupted, unsplit := spend(noon("2026-12-04"), 0), spend(noon("2026-12-05"), 1)
	interrupted.Calls[0].Output = model.Count{}
	unsplit.Calls[0].Uncached, unsplit.Calls[0].CacheWrite = model.CountOf(1000), model.Count{}
	hundred := daily("2026-01-01", "2026-04-10", func(time.Time) float64 { return 1 })
	for _, c := range []struct {
		name       string
		sessions   model.Sessions
		incomplete bool
		limit      string
		want       report.Outcome
	}{
		{"at the limit", model.Sessions{known}, false, "10", report.Passed},
		{"a cent over", model.Sessions{known}, false, "9.99", report.Failed},
		{"over by the estimate alone", model.Sessions{known, partial}, false, "10", report.Failed},
		{"within, with the estimate", model.Sessions{known, partial}, false, "11", report.Passed},
		{"a call with no price", model.Sessions{known, unlisted}, false, "100", report.Lacking},
		{"over even without that call", model.Sessions{known, unlisted}, false, "9", report.Failed},
		{"one call in two with no count", model.Sessions{known, interrupted}, false, "100", report.Lacking},
		{"one call in 101 with no count", append(hundred, interrupted), false, "101", report.Passed},
		{"a call whose writes are not known", model.Sessions{known, unsplit}, false, "100", report.Passed},
		{"a call that the input lacks", model.Sessions{known}, true, "100", report.Passed},
	} {
		opts := bill.Options{Budget: new(rt.USD(c.limit))}
		opts.Input.Incomplete = c.incomplete
		b := billOf(t, c.sessions, opts)
		if exact := len(c.sessions) == 1 && !c.incomplete; b.Budget.Outcome != c.want || (b.Total.USD != nil) != exact {
			t.Errorf("%s: %s, with usd %v; want %s", c.name, b.Budget.Outcome, b.Total.USD, c.want)
		}
	}
}

func TestAnUndatedCallBelongsToNoPeriod(t *testing.T) {
	sessions := model.Sessions{spend(noon("2026-12-01"), 1), spend(noon("2026-12-25"), 2)}
	sessions[1].Calls[0].Undated = true
	if rows := billOf(t, sessions, bill.Options{}).Rows; len(rows) != 2 || rows[1].Keys["month"] != "undated" {
		t.Errorf("the rows are %+v", rows)
	}
	b := billOf(t, sessions, bill.Options{Options: replay.Options{Since: midnight("2026-12-01")}})
	if b.Total.KnownUSD != rt.USD("1") || b.Projection.DaysLeft != 30 || len(b.Notes) != 1 || !strings.Contains(b.Notes[0].Text, "no date (1)") {
		t.Errorf("December cost %v, with %+v and the notes %v", b.Total.KnownUSD, b.Projection, b.Notes)
	}
}

func TestAMonthIsProjectedByWeekday(t *testing.T) {
	// December 2026 has 23 working days, of which 4 are Mondays.
	week := func(day time.Time) float64 {
		return []float64{0, 30, 10, 10, 10, 10, 0}[day.Weekday()]
	}
	for _, c := range []struct{ name, first, last, since, want string }{
		{"two weeks in", "2026-11-02", "2026-12-15", "2026-12-01", "310"},
		{"before any Monday or weekend, every day is like those so far", "2026-11-02", "2026-12-03", "2026-12-01", "310"},
		{"the days before the traces begin are not taken as idle", "2026-12-14", "2026-12-22", "2026-12-01", "200"},
		{"on the last day", "2026-11-02", "2026-12-31", "2026-12-01", "310"},
		{"two months are no month", "2026-11-02", "2026-12-15", "2026-11-01", ""},
		{"nor is part of one", "2026-11-02", "2026-12-15", "2026-12-02", ""},
	} {
		var got string
		if p := billOf(t, daily(c.first, c.last, week), bill.Options{Options: replay.Options{Since: midnight(c.since)}}).Projection; p != nil {
			got = p.USD.String()
		}
		if got != c.want {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
}

func TestThePeriodBefore(t *testing.T) {
	sessions := daily("2026-09-01", "2026-12-10", func(time.Time) float64 { return 1 })
	berlin := rt.Must(time.LoadLocation("Europe/Berlin"))
	inBerlin := func(month time.Month, day int) model.Time {
		return model.TimeOf(time.Date(2026, month, day, 0, 0, 0, 0, berlin))
	}
	thirtyDays, _ := model.LastDays(noon("2026-12-10"), 30)
	for _, c := range []struct {
		name          string
		period        replay.Options
		month         bool
		since         model.Time
		before, after int64
	}{
		{"a month", replay.Options{Since: midnight("2026-11-01"), Until: midnight("2026-12-01")}, true, midnight("2026-10-01"), 31, 30},
		{"a month that has begun", replay.Options{Since: midnight("2026-12-01")}, true, midnight("2026-11-01"), 30, 10},
		{"thirty days", replay.Options{Since: thirtyDays}, false, thirtyDays.Add(-30 * 24 * time.Hour), 30, 30},
		{"a week after the clocks went back", replay.Options{Since: inBerlin(10, 26), Until: inBerlin(11, 2), Zone: berlin}, false, inBerlin(10, 19), 7, 7},
	} {
		got := billOf(t, sessions, bill.Options{Options: c.period, AgainstPrevious: true, SinceMonth: c.month}).Change
		if *got.BeforeSince != c.since || got.Before.Calls != c.before || got.After.Calls != c.after {
			t.Errorf("%s: %d calls from %v, against %d; want %d from %v, against %d", c.name, got.Before.Calls, got.BeforeSince, got.After.Calls, c.before, c.since, c.after)
		}
	}
}

// trial compares the sessions labelled trial=on with those labelled trial=off.
func TestInMidMonthTheFactorAfterVolumeIsNamed(t *testing.T) {
	sessions := slices.Concat(
		daily("2026-11-01", "2026-11-30", func(time.Time) float64 { return 10 }),
		daily("2026-12-01", "2026-12-10", func(time.Time) float64 { return 12 }))
	opts := bill.Options{AgainstPrevious: true, SinceMonth: true}
	opts.Since = midnight("2026-12-01")
	if u := billOf(t, sessions, opts).Change.Unequal; u == nil || u.BeforeDays != 30 || u.AfterDays != 10 || u.Next != report.Size {
		t.Errorf("got %+v, want 10 days against 30, and size next", u)
	}
	sessions = append(sessions, daily("2026-12-11", "2026-12-31", func(time.Time) float64 { return 9 })...)
	if c := billOf(t, sessions, opts).Change; c.Largest != report.Volume || c.Unequal != nil {
		t.Errorf("two whole months: the largest factor is %s, with %+v", c.Largest, c.Unequal)
	}
}

func trial(engine replay.Options) bill.Options {
	engine.Where = map[string][]string{"trial": {"on"}}
	return bill.Options{Options: engine, Against: &model.Label{Name: "trial", Value: "off"}}
}

func TestFactorsShareTheDifferenceByTheirLogarithms(t *testing.T) {
	day := noon("2026-12-01")
	for name, c := range map[string]struct {
		after        []float64 // against one call of $4
		volume, size string
	}{
		// Twice the calls at four times the size is eight times the bill: a third and two thirds of $28.
		"both rise": {[]float64{12, 20}, "9.333333", "18.666667"},
		// The bills are equal, so each factor is $4 times ln 2.
		"they cancel": {[]float64{1, 3}, "2.772589", "-2.772589"},
	} {
		sessions := model.Sessions{spend(day, 4, "trial=off"), spend(day, c.after[0], "trial=on"), spend(day, c.after[1], "trial=on")}
		got := billOf(t, sessions, trial(replay.Options{})).Change.Factors
		if want := fmt.Sprintf("map[caching:0 models:0 prices:0 size:%s volume:%s]", c.size, c.volume); fmt.Sprint(got) != want {
			t.Errorf("%s: %v, want %s", name, got, want)
		}
	}
}

func TestTheLargestFactorIsLaidAtTheRightDoor(t *testing.T) {
	day := noon("2026-12-01")
	change := billOf(t, model.Sessions{
		spend(day, 9, "trial=off", "developer=ann"), spend(day, 1, "trial=off", "developer=bob"),
		spend(day, 9, "trial=on", "developer=ann"), spend(day, 6, "trial=on", "developer=bob"),
	}, trial(replay.Options{})).Change
	if want := []report.FactorPart{{Key: "developer", Value: "bob", USD: rt.USD("5")}}; change.Largest != report.Size || !slices.Equal(change.LargestIn, want) {
		t.Errorf("%s, in %v; want size, in %v", change.Largest, change.LargestIn, want)
	}
}

func TestTheIntervalIsStudentsOnDailyMeans(t *testing.T) {
	// The days' geometric means are 4, 8 and 16, against 1, 2 and 4. The change is ln 2 times -2, its
	// standard error ln 2 times the root of 2/3, and t with two degrees of freedom is 4.30265.
	var sessions model.Sessions
	for i, scale := range []float64{1, 2, 4} {
		day := noon("2026-12-01").Add(time.Duration(i) * 24 * time.Hour)
		sessions = append(sessions, spend(day, 2*scale, "trial=off"), spend(day, 8*scale, "trial=off"), spend(day, scale, "trial=on"))
	}
	periods := bill.Options{Options: replay.Options{Since: midnight("2026-12-04"), Until: midnight("2026-12-07")}, AgainstPrevious: true}
	for i := 2; i < len(sessions); i += 3 {
		sessions[i].Calls[0].Time = sessions[i].Calls[0].Time.Add(3 * 24 * time.Hour)
	}
	p := billOf(t, sessions, periods).Change.PerTurn
	if *p.ChangePct != -75 || *p.CIPct != [2]float64{-97.81, 185.42} || p.Result != report.Inconclusive {
		t.Errorf("%v%% within %v: %s", *p.ChangePct, *p.CIPct, p.Result)
	}
	periods.Until = midnight("2026-12-05")
	if p := billOf(t, sessions, periods).Change.PerTurn; p.CIPct != nil || p.Result != report.Inconclusive {
		t.Errorf("one day gives %v: %s", p.CIPct, p.Result)
	}
}

func TestGroupsOnTheSameDaysAreComparedDayByDay(t *testing.T) {
	// However dear the day, the trial costs a half, a quarter or an eighth. That is ln 2 times -2, with a
	// standard error of ln 2 times the root of 1/3.
	var sessions model.Sessions
	for i, dollars := range [][2]float64{{2, 1}, {400, 100}, {16, 2}} {
		day := noon("2026-12-01").Add(time.Duration(i) * 24 * time.Hour)
		sessions = append(sessions, spend(day, dollars[0], "trial=off"), spend(day, dollars[1], "trial=on"))
	}
	p := billOf(t, sessions, trial(replay.Options{})).Change.PerTurn
	if !p.SameDays || *p.ChangePct != -75 || *p.CIPct != [2]float64{-95.53, 39.87} {
		t.Errorf("%v%% within %v", *p.ChangePct, *p.CIPct)
	}
}

func TestTooManyGroupsAreRefused(t *testing.T) {
	s := spend(noon("2026-12-01"), 1)
	for i := range 150_001 {
		s.Calls = append(s.Calls, s.Calls[0])
		s.Calls[i].Labels = model.Labels{{Name: "request", Value: fmt.Sprint(i)}}
	}
	_, err := bill.Run(t.Context(), model.Sessions{s}, bill.Options{Keys: []string{"model", "request"}})
	if err == nil || errors.Is(err, replay.ErrNoCalls) || !strings.Contains(err.Error(), "--by model --by request has more than 150,000 values") {
		t.Errorf("got %v", err)
	}
}
