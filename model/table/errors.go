package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// An Error is a fault at a place in a table.
type Error struct {
	File   string
	Line   int    // from 1; zero if the fault is the whole file's
	Column string // empty if the fault is the whole row's
	Err    error
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place += fmt.Sprintf(", row %d", e.Line)
	}
	if e.Column != "" {
		place += fmt.Sprintf(", column %.80s", e.Column)
	}
	return place + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// A MissingColumnsError says that no row holds all the required headers. It
// comes wrapped in an [Error]. If Missing holds every required column, the file
// is probably some other kind of table.
type MissingColumnsError struct {
	Missing []string
	Found   []string // the names in the row that came nearest

	spare []string // those of Found that the schema has no use for
	// assigns is set if that row has an =. It is not shown, since it may be a .env file's secret.
	assigns bool
}

func (e *MissingColumnsError) Error() string {
	const mostShown = 12
	missing := make([]string, len(e.Missing))
	for i, name := range e.Missing {
		missing[i] = name
		if near := nearest(name, e.spare); near != "" {
			missing[i] += fmt.Sprintf(" (is it %q?)", near)
		}
	}
	what := "column"
	if len(missing) > 1 {
		what = "columns"
	}
	message := fmt.Sprintf("missing %s %s", what, strings.Join(missing, ", "))
	if e.assigns {
		return message + "; the file looks like settings, not a table"
	}
	if len(e.Found) == 0 {
		return message + "; the file is empty"
	}
	found := fmt.Sprintf("%.300s", strings.Join(e.Found[:min(len(e.Found), mostShown)], ", "))
	if len(e.Found) > mostShown {
		found += ", ..."
	}
	return fmt.Sprintf("%s; add or rename the %s in a header within the first %d rows (found: %s)",
		message, what, maxTitleRows, found)
}

// nearest gives the header that could be meant as name, or nothing.
func nearest(name string, headers []string) string {
	headers = slices.DeleteFunc(slices.Clone(headers), func(h string) bool { return len(h) > 3*len(name) })
	if len(headers) == 0 {
		return ""
	}
	distance := func(header string) int {
		if strings.Contains(header, name) || len(header) > 2 && strings.HasPrefix(name, header) {
			return 1
		}
		return levenshtein.ComputeDistance(name, header)
	}
	best := slices.MinFunc(headers, func(a, b string) int { return distance(a) - distance(b) })
	if distance(best) > max(2, len(name)/3) {
		return ""
	}
	return best
}
