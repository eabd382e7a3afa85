package live_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/live"
)

const (
	opus, sonnet, haiku = "claude-opus-4-6", "claude-sonnet-4-6", "claude-haiku-4-5"
	subject             = "v1.1"
)

// A row is a run, as a test writes it.
type row struct {
	task, arm, cache, source string
	accepted                 bool
	critical, cost, session  string
}

// A trial is an experiment that a test bends before it is judged.
type trial struct {
	rows     []row
	sessions model.Sessions
}

// newTrial runs each task once under the subject and both fixed arms. All are accepted,
// and the first task is critical. A session costs 1, 2 or 3 times $2 on the subject, $6
// on fixed-balanced and $10 on fixed-strong; over three tasks, each factor comes once.
func newTrial(tasks int) *trial {
	x := &trial{}
	for i := range tasks {
		for a, arm := range [][2]string{{subject, haiku}, {report.FixedBalanced, sonnet}, {report.FixedStrong, opus}} {
			task := fmt.Sprintf("t%03d", i)
			id := task + "/" + arm[0]
			x.rows = append(x.rows, row{task: task, arm: arm[0], accepted: true, critical: fmt.Sprint(i == 0), session: id})
			x.sessions = append(x.sessions, model.Session{ID: id, Calls: []model.Call{call(0, arm[1], 1+(i+a)%3), call(1, arm[1], 1+(i+a)%3)}})
		}
	}
	return x
}

// call uses millions of uncached tokens, which cost $5 on Opus, $3 on Sonnet and $1 on Haiku.
func call(minute int, name string, millions int) model.Call {
	zero := model.CountOf(0)
	return model.Call{
		Thread: model.MainThread, Time: model.TimeOf(time.Date(2026, 12, 1, 9, minute, 0, 0, time.UTC)), Turn: "1", Model: name,
		Uncached: model.CountOf(int64(millions) * 1e6), CacheRead: zero, CacheWrite: zero, CacheWriteLong: zero, Output: zero,
	}
}

func (x *trial) csv() string {
	var text strings.Builder
	text.WriteString("task,arm,cache,source,accepted,critical,cost_usd,session\n")
	for _, r := range x.rows {
		fmt.Fprintf(&text, "%s,%s,%s,%s,%t,%s,%s,%s\n", r.task, r.arm, r.cache, r.source, r.accepted, r.critical, r.cost, r.session)
	}
	return text.String()
}

func (x *trial) judge(t *testing.T, opts live.Options) *report.Verdict {
	t.Helper()
	if x.sessions != nil {
		opts.Traces = x.sessions
	}
	return judge(t, x.csv(), opts)
}

func tryJudge(t *testing.T, table string, opts live.Options) (*report.Verdict, error) {
	runs, err := live.ReadRuns(strings.NewReader(table), "runs.csv")
	if err != nil {
		return nil, err
	}
	return live.Judge(t.Context(), runs, opts)
}

// judge gives the verdict as it is read back from its JSON, which must be intact.
func judge(t *testing.T, table string, opts live.Options) *report.Verdict {
	t.Helper()
	v, err := tryJudge(t, table, opts)
	if err != nil {
		t.Fatal(err)
	}
	return stored(t, v)
}

func stored[R report.Record](t *testing.T, record R) R {
	t.Helper()
	report.Seal(record, "test")
	data, err := json.Marshal(record)
	if err != nil {
		t.Fatal(err)
	}
	read, err := report.Read(bytes.NewReader(data), "record.json")
	if err != nil {
		t.Fatal(err)
	}
	if faults := report.Verify(read); len(faults) > 0 {
		t.Fatal(faults)
	}
	return read.(R)
}

// unmet lists the criteria that did not pass.
func unmet(c report.LiveComparison) string {
	var lines []string
	for _, criterion := range c.Criteria {
		if criterion.Outcome != report.Passed {
			lines = append(lines, fmt.Sprintf("%s %s: %s", criterion.Name, criterion.Outcome, criterion.Why))
		}
	}
	return strings.Join(lines, "\n")
}

func note(notes []report.Note, code string) string {
	for _, n := range notes {
		if n.Code == code {
			return n.Text
		}
	}
	return ""
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error %v, want one with %q", err, want)
	}
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
