package live_test

import (
	"strings"
	"testing"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/live"
)

var newAgainstOld = live.Options{Arm: "new", Baselines: []string{"old"}}

func TestRunsAsASpreadsheetSavesThem(t *testing.T) {
	clean := judge(t, "task,arm,accepted,cost_usd,cache\né,new,true,0.25,cold\né,old,false,1.5,cold\n", newAgainstOld)
	saved := judge(t, "\ufeffVersuch 3;;;;\r\n\r\nTask;Arm;Accepted;Cost (USD);Cache\r\né;new;WAHR;0,25;Cold\r\n;;;;\r\ne\u0301;old;Fail;1,5;COLD\r\n", newAgainstOld)
	want(t, "digest", saved.SHA256, clean.SHA256)
}

func TestBadRuns(t *testing.T) {
	const head = "task,arm,accepted,cost_usd"
	for _, test := range [][2]string{
		{"task,arm,cost_usd\na,new,1", "runs.csv, row 1: missing column accepted"},
		{"task,arm,accepted,cost\na,new,1,1", "runs.csv, row 1: missing column cost_usd"},
		{head, "there is no run under the header"},
		{head + "\na,new,,1", "row 2, column accepted: the run has no result"},
		{head + "\na,new,maybe,1", `row 2, column accepted: "maybe" is neither true nor false`},
		{head + "\n,new,true,1", "row 2, column task: the cell is empty"},
		{head + "\na,new,true,-1", "row 2, column cost_usd: -1 is negative"},
		{head + ",retries\na,new,true,1,-2", "row 2, column retries: -2 is negative"},
		{head + ",cache\na,new,true,1,hot", `row 2, column cache: unknown cache "hot"`},
		{head + ",repeat\na,new,true,1,1\na,new,true,1,1", `row 3: task "a", arm "new", repeat 1 is also in row 2`},
		{head + ",session\na,new,true,,s\na,old,true,,s", `row 3, column session: "s" is also in row 2`},
		{head + ",critical\na,new,true,1,yes\na,old,true,1,no", `row 3, column critical: an earlier row says otherwise of task "a"`},
		{head + "\na,mew,true,1\na,old,true,1", `unknown arm "new"; did you mean "mew"?`},
		{head + "\na,new,true,1\na,older,true,1", `unknown baseline "old"`},
	} {
		_, err := tryJudge(t, test[0], newAgainstOld)
		wantError(t, err, test[1])
	}
	_, err := tryJudge(t, head+"\na,new,true,1", live.Options{Arm: "new", Baselines: []string{"new"}})
	wantError(t, err, "an arm cannot be its own baseline")
}

func TestUnknownIsACostThatWasNotStated(t *testing.T) {
	for _, cell := range []string{"", "N/A", "UNKNOWN"} {
		v := judge(t, "task,arm,accepted,cost_usd\na,new,true,"+cell+"\na,old,true,1", newAgainstOld)
		want(t, "unknown runs with "+cell, v.Arms[0].UnknownRuns, 1)
	}
}

func TestReadTasks(t *testing.T) {
	tasks, err := live.ReadTasks(strings.NewReader("Task;Title;Difficulty;Critical;Owner\nb;Fix it;Hard;yes;x\na;;;;\n"), "tasks.csv")
	if err != nil {
		t.Fatal(err)
	}
	want(t, "tasks", report.Digest(tasks), report.Digest([]report.Task{{ID: "b", Title: "Fix it", Difficulty: "hard", Critical: new(true)}, {ID: "a"}}))
	for _, test := range [][2]string{
		{"task\n", "there is no task under the header"},
		{"task\na\na\n", `tasks.csv, row 3, column task: "a" is also in row 2`},
		{"task,source\na,bench\n", `did you mean "benchmark"?`},
	} {
		_, err := live.ReadTasks(strings.NewReader(test[0]), "tasks.csv")
		wantError(t, err, test[1])
	}
}

// Whatever is read must be judged or refused, and a verdict must be intact.
func FuzzReadRuns(f *testing.F) {
	f.Add("task,arm,accepted,cost_usd,repeat,cache,critical,review\na,new,true,1,1,cold,yes,4.5\na,old,no,,1,cold,,pass\n")
	f.Add("task;arm;accepted;session;source;latency_ms\na;new;1;s;benchmark;1,5\nb;old;0;t;;\n")
	f.Fuzz(func(t *testing.T, table string) {
		if v, err := tryJudge(t, table, newAgainstOld); err == nil {
			want(t, "the claim, with no traces", stored(t, v).Claim, report.ClaimNone)
		}
	})
}

func FuzzReadTasks(f *testing.F) {
	f.Add("task,title,source,difficulty,critical\na,Fix it,benchmark,easy,no\n")
	f.Fuzz(func(t *testing.T, table string) {
		if tasks, err := live.ReadTasks(strings.NewReader(table), "tasks.csv"); err == nil {
			want(t, "runs", len(plan(t, live.PlanOptions{Tasks: tasks}).Schedule), 24*len(tasks))
		}
	})
}
