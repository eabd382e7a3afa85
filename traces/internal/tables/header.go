package tables

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// ErrNoTrace is wrapped by the error for a file that is some other thing, as
// against a trace with a fault.
var ErrNoTrace = errors.New("not a trace")

// ErrOtherUsage is ErrNoTrace for a table that counts tokens under other names.
var ErrOtherUsage = fmt.Errorf("%w", ErrNoTrace)

var tokenColumn = regexp.MustCompile(`(^|_)(input|output|prompt|completion|total)_?tokens($|_)`)

// Name gives the column that a header stands for, as a table.Reader would:
// case and the breaks between words do not count. It is empty for a column with
// no name, and for the row numbers that a data frame adds.
func Name(header string) string {
	if strings.HasPrefix(header, "__index_level_") {
		return ""
	}
	name := table.ColumnName(header)
	if known, ok := joinedNames[strings.ReplaceAll(name, "_", "")]; ok {
		return known
	}
	return name
}

var joinedNames = func() map[string]string {
	names := map[string]string{}
	for _, c := range Columns {
		names[strings.ReplaceAll(c.Name, "_", "")] = c.Name
	}
	return names
}()

// CheckHeader says why a table with these columns cannot be read as a trace. One
// that has most of the required columns was meant to be one.
func CheckHeader(names []string) error {
	if len(names) > MaxColumns {
		return fmt.Errorf("it has more than %d columns; remove those that are not needed", MaxColumns)
	}
	has := func(name string) bool { return slices.Contains(names, name) }
	if (has("arm") || has("known_usd")) && (has("simulated") || !has(Session) && !has("time")) {
		return fmt.Errorf("%w but a ledger or a report; give the traces that it was made from", ErrNoTrace)
	}
	required, _ := Names()
	var missing []string
	for _, name := range required {
		if has(name) {
			continue
		}
		if i := slices.IndexFunc(names, func(other string) bool { return resembles(other, name) }); i >= 0 {
			name += fmt.Sprintf(" (is it %q?)", names[i])
		}
		missing = append(missing, name)
	}
	meant := 2*len(missing) <= len(required)
	if PromptIndex(names) >= 0 {
		missing = slices.DeleteFunc(missing, func(name string) bool { return PromptReplaces(strings.Fields(name)[0]) })
	}
	if !meant {
		sort := ErrNoTrace
		if !has("arm") && slices.ContainsFunc(names, tokenColumn.MatchString) { // a table of live runs has arms
			sort = ErrOtherUsage
		}
		return fmt.Errorf("%w: it lacks the columns %s; add or rename them", sort, strings.Join(missing, ", "))
	}
	if len(missing) == 1 && missing[0] == uncachedColumn {
		missing[0] += fmt.Sprintf(" (or %s, for a count that includes the cache)", promptColumn)
	}
	if len(missing) > 0 {
		return fmt.Errorf("missing column %s; add or rename it (its cells may be empty where a count is unknown)",
			strings.Join(missing, ", "))
	}
	for i, name := range names {
		if name != "" && slices.Index(names, name) < i {
			return fmt.Errorf("two columns are named %.80q; rename or remove one", name)
		}
	}
	return nil
}

// CheckVersion refuses a file whose metadata names a schema that is too new.
func CheckVersion(text string) error {
	if version, err := strconv.Atoi(text); text != "" && (err != nil || version > Version) {
		return fmt.Errorf("it holds traces of version %.20q, and this program reads up to version %d; upgrade replay",
			text, Version)
	}
	return nil
}

// Warnings gives what a user should know about a trace with these columns.
func Warnings(names []string) (warnings []string) {
	for _, c := range Columns {
		if c.Rare || slices.Contains(names, c.Name) {
			continue
		}
		for _, name := range names {
			if resembles(name, c.Name) {
				warnings = append(warnings, fmt.Sprintf("column %q is read as a label; if it means %s, rename it",
					name, c.Name))
			}
		}
	}
	return warnings
}

// resembles reports whether name, which is not the schema's, could be a slip for known.
func resembles(name, known string) bool {
	if _, ok := Lookup(name); ok || name == "" || len(name) > 2*len(known)+len("_id") {
		return false
	}
	if name == known+"_id" || known == ID && (name == "call_id" || name == "request_id") ||
		strings.HasPrefix(known, name+"_") && name != "jev" {
		return true
	}
	return levenshtein.ComputeDistance(name, known) <= min(2, len(known)/3)
}

// Unreadable deals with a column whose values no cell can hold, such as lists. It
// refuses one of the schema's, and gives any other the empty name, to be ignored.
func Unreadable(name string) (string, error) {
	if _, known := Lookup(name); known {
		return "", fmt.Errorf("column %s is nested, or of a type that cannot be read; "+
			"cast it to text, a number or a timestamp", name)
	}
	return "", nil
}

// Most exports count the whole prompt, cache included. A table may have that count
// in the place of the uncached part, and may then leave out the writes, which many
// providers do not report. Beside the uncached part, it is a label like any other.
const (
	promptColumn   = "prompt_tokens"
	uncachedColumn = "uncached_tokens"
	writeColumn    = "cache_write_tokens"
)

// PromptIndex gives the position of the column that counts whole prompts, or -1.
func PromptIndex(names []string) int {
	if slices.Contains(names, uncachedColumn) {
		return -1
	}
	return slices.IndexFunc(names, func(name string) bool { return strings.ReplaceAll(name, "_", "") == "prompttokens" })
}

// PromptReplaces reports whether a table that counts whole prompts can do without a required column.
func PromptReplaces(name string) bool { return name == uncachedColumn || name == writeColumn }

// wholePrompt reads the count into Uncached, from which withoutCache then takes the rest.
var wholePrompt = Column{Name: promptColumn, field: func(c *model.Call) any { return &c.Uncached }}

func withoutCache(c *model.Call) error {
	if !c.Uncached.Known() {
		return nil
	}
	cached := c.CacheRead.Or(0) + c.CacheWrite.Or(0)
	if cached > c.Uncached.Or(0) {
		return fmt.Errorf("%s is less than the %d tokens read from and written to the cache; "+
			"if the column leaves those out, name it %s",
			c.Uncached, cached, uncachedColumn)
	}
	c.Uncached = model.CountOf(c.Uncached.Or(0) - cached)
	return nil
}
