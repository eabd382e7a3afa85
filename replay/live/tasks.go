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
		t.Fail(-1, errors.New(report.Sprintf("the table has more than %d rows, which is the limit; is it the right file?", maxRuns)))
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
	if !settle(&task.Source, other.Source) {
		return "source"
	}
	if !settle(&task.Difficulty, other.Difficulty) {
		return "difficulty"
	}
	if task.Critical != nil && other.Critical != nil && *task.Critical != *other.Critical {
		return "critical"
	}
	// These keep their first value: a title may be reworded, and pointers differ.
	settle(&task.Critical, other.Critical)
	settle(&task.Title, other.Title)
	return ""
}

// settle sets a value that is not yet known, and reports whether the other agrees with it.
func settle[T comparable](value *T, other T) bool {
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
