package table

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/replay/replay/model"
)

// ParseTime reads a date, with or without a time of day and an offset from UTC,
// or a Unix time in seconds, milliseconds, microseconds or nanoseconds. No offset
// means UTC. A date with two readings, such as 03/04/2026, is refused. Empty text
// gives zero.
func ParseTime(text string) (model.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return 0, nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, err = parseSpelling(text)
	}
	if err == nil && (t.Unix() < 0 || !t.Before(model.MaxTime.UTC())) {
		err = errors.New("is not in the years 1970 to 2199")
	}
	if err != nil {
		return 0, fmt.Errorf("%.50q %w; write the year first, as in 2026-03-04 or 2026-03-04T15:30:00Z", text, err)
	}
	return model.TimeOf(t), nil
}

var (
	errNoTime = errors.New("is not a date or time")

	bareNumber  = regexp.MustCompile(`^(\d+)(?:[.,](\d+))?$`)
	dayAndClock = regexp.MustCompile(
		`(?i)^(.+?)(?:T|,?\s+)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?[\s\x{202f}]*([AP]M)?\s*(.*)$`)
	numericDay = regexp.MustCompile(`^(\d{1,4})([-/.]) ?(\d\d?)[-/.] ?(\d{1,4})$`)
	utcOffset  = regexp.MustCompile(`(?i)^(?:Z|UTC|GMT)?(?:([-+])([01]?\d)(?::?([0-5]\d))?)?(?: UTC)?$`)

	dayLayouts = []string{
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
		"Mon, 2 Jan 2006", "Monday, January 2, 2006", "Monday, 2 January 2006",
	}
)

func parseSpelling(text string) (time.Time, error) {
	if t, err := time.Parse(time.DateTime, text); err == nil {
		return t, nil
	}
	if m := bareNumber.FindStringSubmatch(text); m != nil {
		return parseNumericTime(m[1], m[2])
	}
	m := dayAndClock.FindStringSubmatch(text)
	if m == nil {
		return parseDay(text)
	}
	day, err := parseDay(m[1])
	if err != nil {
		return day, err
	}
	hour, minute, second, half := atoi(m[2]), atoi(m[3]), atoi(m[4]), strings.ToUpper(m[6])
	if hour > 23 || minute > 59 || second > 59 || half != "" && hour > 12 {
		return day, errNoTime
	}
	if half != "" {
		hour %= 12
	}
	if half == "PM" {
		hour += 12
	}
	zone, err := parseZone(m[7])
	return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, second, nanoseconds(m[5]), zone), err
}

// parseNumericTime tells the unit of a Unix time by its length, which is the
// same from 2001 to 2286.
func parseNumericTime(whole, fraction string) (time.Time, error) {
	const secondsDigits = 10
	switch len(whole) {
	case secondsDigits, secondsDigits + 3, secondsDigits + 6, secondsDigits + 9:
		seconds, err := strconv.ParseInt(whole[:secondsDigits], 10, 64)
		return time.Unix(seconds, int64(nanoseconds(whole[secondsDigits:]+fraction))), err
	case len("20260304"):
		if t, err := time.Parse("20060102", whole); err == nil && fraction == "" {
			return t, nil
		}
	case len("46085"):
		return time.Time{}, errors.New("looks like a spreadsheet's count of days, whose start differs between programs")
	}
	return time.Time{}, errNoTime
}

func parseDay(text string) (time.Time, error) {
	m := numericDay.FindStringSubmatch(text)
	if m == nil {
		for _, layout := range dayLayouts {
			if t, err := time.Parse(layout, text); err == nil {
				return t, nil
			}
		}
		return time.Time{}, errNoTime
	}
	first, second, third := atoi(m[1]), atoi(m[3]), atoi(m[4])
	var year, month, day int
	switch {
	case len(m[1]) == 4:
		year, month, day = first, second, third
	case len(m[4]) != 4:
		return time.Time{}, errors.New("is ambiguous: its year does not have four digits")
	case second > 12:
		month, day, year = first, second, third
	case first > 12 || first == second || m[2] == ".": // dates with dots put the day first
		day, month, year = first, second, third
	default:
		return time.Time{}, errors.New("is ambiguous: the day or the month could come first")
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != month || t.Day() != day {
		return t, errors.New("is not a day of the calendar")
	}
	return t, nil
}

func parseZone(text string) (*time.Location, error) {
	m := utcOffset.FindStringSubmatch(text)
	if m == nil {
		return time.UTC, errors.New("has a time zone that is neither UTC nor an offset such as +02:00")
	}
	seconds := atoi(m[2])*3600 + atoi(m[3])*60
	if m[1] == "-" {
		seconds = -seconds
	}
	return time.FixedZone("", seconds), nil
}

// nanoseconds reads the digits of a fraction of a second.
func nanoseconds(digits string) int { return atoi((digits + "000000000")[:9]) }

// atoi reads a few digits that a pattern matched. No digits are zero.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
