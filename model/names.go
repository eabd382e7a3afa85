package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// An UnknownNameError refuses a name and offers a valid one, if any is close.
type UnknownNameError struct {
	What  string // the sort of name, such as "policy key"
	Name  string
	Valid []string
}

func (e *UnknownNameError) Error() string {
	const longest, fewEnoughToList, longestList, mostSlips = 80, 8, 300, 3
	name := e.Name
	if len(name) > longest {
		name = name[:longest] + "..."
	}
	message := fmt.Sprintf("unknown %s %q", e.What, name)
	if len(e.Valid) == 0 {
		return message
	}
	listed := strings.Join(e.Valid, ", ")
	nearest := slices.MinFunc(e.Valid, func(a, b string) int { return slips(name, a) - slips(name, b) })
	isClose := len(e.Valid) > 1 && slips(name, nearest) <= min(max(len(name)/3, 1), mostSlips)
	switch {
	case isClose && len(e.Valid) > fewEnoughToList:
		return fmt.Sprintf("%s; did you mean %q?", message, nearest)
	case isClose:
		return fmt.Sprintf("%s; did you mean %q? (valid: %s)", message, nearest, listed)
	case len(listed) <= longestList:
		return fmt.Sprintf("%s; valid: %s", message, listed)
	}
	return message
}

// slips counts the typing mistakes that would turn a valid name into the given
// one. Two letters that changed places are one, and so is giving only a part.
func slips(name, valid string) int {
	const shortestPart = 3
	name, valid = strings.ToLower(name), strings.ToLower(valid)
	distance := levenshtein.ComputeDistance(name, valid)
	letters := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	if distance == 2 && slices.Equal(letters(name), letters(valid)) ||
		len(name) >= shortestPart && strings.Contains(valid, name) {
		return min(distance, 1)
	}
	return distance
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
