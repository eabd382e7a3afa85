package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// An UnknownNameError refuses a name and offers the nearest valid one.
type UnknownNameError struct {
	What  string // the sort of name, such as "policy key"
	Name  string
	Valid []string
}

func (e *UnknownNameError) Error() string {
	const longest, fewEnoughToList = 80, 8
	name := e.Name
	if len(name) > longest {
		name = name[:longest] + "..."
	}
	message := fmt.Sprintf("unknown %s %q", e.What, name)
	if len(e.Valid) == 0 {
		return message
	}
	lower := strings.ToLower(name)
	distance := func(valid string) int {
		if lower != "" && strings.Contains(valid, lower) {
			return 1
		}
		return levenshtein.ComputeDistance(lower, strings.ToLower(valid))
	}
	nearest := slices.MinFunc(e.Valid, func(a, b string) int { return distance(a) - distance(b) })
	if len(e.Valid) > fewEnoughToList {
		return fmt.Sprintf("%s; did you mean %q?", message, nearest)
	}
	if len(e.Valid) == 1 || distance(nearest) > len(nearest)/2 {
		return fmt.Sprintf("%s; valid: %s", message, strings.Join(e.Valid, ", "))
	}
	return fmt.Sprintf("%s; did you mean %q? (valid: %s)", message, nearest, strings.Join(e.Valid, ", "))
}

// parseName finds text among the names of an enumeration, whatever its case.
// Empty text gives the zero value.
func parseName[T ~uint8](what string, names []string, text string) (T, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, nil
	}
	for i, name := range names {
		if strings.EqualFold(name, text) {
			return T(i), nil
		}
	}
	valid := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	return 0, &UnknownNameError{What: what, Name: text, Valid: valid}
}
