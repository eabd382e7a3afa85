package live

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
	"github.com/replay/replay/model/table"
)

// measures are the optional columns that are averaged and shown, but not judged.
var measures = [...]string{hiddenTests: "hidden_tests", "review", "retries", "rework", "takeovers"}

const hiddenTests = 0

var runSchema = table.Schema{
	Required: []string{"task", "arm", "accepted"},
	Optional: slices.Concat([]string{"repeat", "cache", "cost_usd", "session", "latency_ms"}, taskColumns, measures[:]),
}

// Runs are the results of an experiment.
type Runs struct {
	file  string
	rows  []run
	tasks map[string]report.Task
}

// A run is one row of the table.
type run struct {
	report.Slot
	line      int
	accepted  bool
	stated    *model.USD // the cost, if the row gives it
	session   string
	measures  [len(measures)]*float64
	latencyMS model.Count
}

// ReadRuns reads a table with a row for each run. It needs the columns task, arm and
// accepted, and cost_usd or session. The name is for errors.
func ReadRuns(r io.Reader, name string) (*Runs, error) {
	t, err := table.NewReader(r, name, runSchema)
	if err != nil {
		return nil, err
	}
	if t.Index("cost_usd") < 0 && t.Index("session") < 0 {
		t.Fail(-1, errors.New("missing column cost_usd; "+
			"add it, or a column session that names each run's session in the traces"))
	}
	runs := &Runs{file: name, tasks: map[string]report.Task{}}
	slots, sessions := map[report.Slot]int{}, map[string]int{}
	for next(t, len(runs.rows)) {
		task := readTask(t)
		row := readRun(t, task.ID)
		if column := complete(&task, runs.tasks[task.ID]); column != "" {
			t.Fail(t.Index(column), fmt.Errorf("an earlier row says otherwise of task %.80q; make its rows agree", task.ID))
		}
		// Rows with no repeat number are repeats of each other.
		if first, seen := slots[row.Slot]; seen && !t.Empty(t.Index("repeat")) {
			t.Fail(-1, fmt.Errorf("%v is also in row %d; remove one, or number the repeats apart", row.Slot, first))
		}
		if first, seen := sessions[row.session]; seen && row.session != "" {
			t.Fail(t.Index("session"), fmt.Errorf("%.80q is also in row %d; each run needs a session of its own",
				row.session, first))
		}
		slots[row.Slot], sessions[row.session] = row.line, row.line
		runs.rows, runs.tasks[task.ID] = append(runs.rows, row), task
	}
	if t.Err() != nil {
		return nil, t.Err()
	}
	if len(runs.rows) == 0 {
		return nil, &table.Error{File: name, Err: errors.New("there is no run under the header; add a row for each")}
	}
	return runs, nil
}

func readRun(t *table.Reader, task string) run {
	row := run{
		Slot: report.Slot{
			Task: task, Arm: required(t, "arm"), Repeat: t.Count(t.Index("repeat")).Or(0), Cache: oneOf(t, "cache", caches),
		},
		line: t.Line(), session: optional(t, "session"),
	}
	if col := t.Index("cost_usd"); !strings.EqualFold(t.Text(col), "unknown") {
		row.stated = t.USD(col)
	}
	if col := t.Index("accepted"); t.Empty(col) {
		t.Fail(col, errors.New("the run has no result; write true or false, and false for a run that crashed or was given up"))
	} else {
		var err error
		row.accepted, err = parsePass(t.Text(col))
		t.Fail(col, err)
	}
	for i, name := range measures {
		row.measures[i] = readMeasure(t, t.Index(name))
	}
	// Timers often give fractions of a millisecond.
	if ms := readNumber(t, t.Index("latency_ms")); ms != nil {
		row.latencyMS = model.CountOf(int64(*ms + 0.5))
	}
	return row
}

// parsePass reads a boolean, or a word that a check or a review ends in.
func parsePass(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "pass", "passed", "accepted", "approved":
		return true, nil
	case "fail", "failed", "rejected":
		return false, nil
	}
	return table.ParseBool(text)
}

// readMeasure reads a number, a percentage as a share, or a pass as 1 and a failure as 0.
func readMeasure(t *table.Reader, col int) *float64 {
	if t.Empty(col) {
		return nil
	}
	switch passed, err := parsePass(t.Text(col)); {
	case strings.HasSuffix(t.Text(col), "%"):
		return new(t.Score(col).Or(0))
	case err != nil:
		return readNumber(t, col)
	case passed:
		return new(1.0)
	}
	return new(0.0)
}

func readNumber(t *table.Reader, col int) *float64 {
	number := t.Decimal(col)
	if !number.Valid {
		return nil
	}
	if number.Decimal.IsNegative() {
		t.Fail(col, fmt.Errorf("%s is negative; write what was measured, or leave the cell empty", number.Decimal))
		return nil
	}
	return new(number.Decimal.InexactFloat64())
}

// arms gives the names of the arms that were run, sorted.
func (r *Runs) arms() []string {
	names := make([]string, len(r.rows))
	for i := range r.rows {
		names[i] = r.rows[i].Arm
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var (
	// taskColumns describe a task, in a task list and in a table of runs.
	taskColumns = []string{"title", "source", "difficulty", "critical"}
	sources     = []string{model.Synthetic, "benchmark"}
)

// ReadTasks reads a task list: a table with a column task, and any of title, source,
// difficulty and critical. The name is for errors.
func ReadTasks(r io.Reader, name string) ([]report.Task, error) {
	t, err := table.NewReader(r, name, table.Schema{Required: []string{"task"}, Optional: taskColumns})
	if err != nil {
		return nil, err
	}
	var tasks []report.Task
	lines := map[string]int{}
	for next(t, len(tasks)) {
		task := readTask(t)
		if first, seen := lines[task.ID]; seen {
			t.Fail(t.Index("task"), fmt.Errorf("%.80q is also in row %d; list each task once", task.ID, first))
		}
		tasks, lines[task.ID] = append(tasks, task), t.Line()
	}
	if t.Err() != nil {
		return nil, t.Err()
	}
	if len(tasks) == 0 {
		return nil, &table.Error{File: name, Err: errors.New("there is no task under the header; add a row for each")}
	}
	return tasks, nil
}

// next moves to the next row, unless as many were read as a table may hold.
func next(t *table.Reader, read int) bool {
	more := t.Next()
	if more && read == maxRuns {
		t.Fail(-1, errors.New(report.Sprintf("the table has more than %d rows, which is the limit; "+
			"is it the right file?", maxRuns)))
		return false
	}
	return more
}

// readTask reads the names by which rows are grouped in one spelling of their accents.
func readTask(t *table.Reader) report.Task {
	task := report.Task{
		ID: norm.NFC.String(required(t, "task")), Title: optional(t, "title"),
		Source: oneOf(t, "source", sources), Difficulty: norm.NFC.String(strings.ToLower(optional(t, "difficulty"))),
	}
	if col := t.Index("critical"); !t.Empty(col) {
		task.Critical = new(t.Bool(col))
	}
	return task
}

// complete fills in what is not yet known of a task from another account of it. If the two
// contradict each other, it names the column.
func complete(task *report.Task, other report.Task) (conflict string) {
	if !fillIn(&task.Source, other.Source) {
		return "source"
	}
	if !fillIn(&task.Difficulty, other.Difficulty) {
		return "difficulty"
	}
	if task.Critical != nil && other.Critical != nil && *task.Critical != *other.Critical {
		return "critical"
	}
	// These keep their first value: a title may be reworded, and pointers differ.
	fillIn(&task.Critical, other.Critical)
	fillIn(&task.Title, other.Title)
	return ""
}

// fillIn sets a value that is not yet known, and reports whether the other agrees with it.
func fillIn[T comparable](value *T, other T) bool {
	var unknown T
	if *value == unknown {
		*value = other
	}
	return other == unknown || other == *value
}

func required(t *table.Reader, column string) string {
	text := t.Text(t.Index(column))
	if text == "" {
		t.Fail(t.Index(column), fmt.Errorf("the cell is empty; name the %s", column))
	}
	return strings.Clone(text)
}

func optional(t *table.Reader, column string) string {
	if col := t.Index(column); !t.Empty(col) {
		return strings.Clone(t.Text(col))
	}
	return ""
}

func oneOf(t *table.Reader, column string, valid []string) string {
	text := strings.ToLower(optional(t, column))
	if text != "" && !slices.Contains(valid, text) {
		t.Fail(t.Index(column), &model.UnknownNameError{What: column, Name: text, Valid: valid})
	}
	return text
}
