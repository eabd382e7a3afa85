package pricecsv

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/pricebook/internal/listing"
)

const (
	minutesPerDay = 24 * 60
	maxSpans      = 100
)

// dayNames are indexed by time.Weekday.
var dayNames = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// span matches one span of hours at the start of a cell, and what parts it from the next.
var span = regexp.MustCompile(
	`^(?:([a-z]{3})(?:-([a-z]{3}))?\s+)?(\d\d?:[0-5]\d)-(\d\d?:[0-5]\d)=(\d+(?:[.,]\d+)?)(?:[\s,;]+|$)`)

// ParseHours reads spans of UTC hours with their factors, such as
// "mon-fri 01:00-04:00=2; 22:00-00:30=0.5". A span that passes midnight becomes two.
func ParseHours(text string) ([]model.Hours, error) {
	var all []model.Hours
	for rest := strings.ToLower(text); rest != ""; {
		match := span.FindStringSubmatch(rest)
		hours, ok := hoursOf(match)
		if !ok {
			return nil, fmt.Errorf("%.40q is no span of UTC hours with a multiplier up to %d; "+
				"write spans such as mon-fri 01:00-04:00=2; 16:30-00:30=0.5", rest, listing.MaxMultiplier)
		}
		for _, part := range splitAtMidnight(hours) {
			if slices.ContainsFunc(all, func(other model.Hours) bool { return overlap(&part, &other) }) {
				return nil, fmt.Errorf("%.40q overlaps an earlier span; give each hour one multiplier", match[0])
			}
			all = append(all, part)
		}
		if len(all) > maxSpans {
			return nil, fmt.Errorf("there are more than %d spans of hours; join those with one multiplier", maxSpans)
		}
		rest = rest[len(match[0]):]
	}
	return all, nil
}

// hoursOf converts a match of span. Its Until may be before its From.
func hoursOf(match []string) (h model.Hours, ok bool) {
	if match == nil {
		return h, false
	}
	if match[1] != "" {
		first, last := slices.Index(dayNames, match[1]), slices.Index(dayNames, cmp.Or(match[2], match[1]))
		if first < 0 || last < 0 {
			return h, false
		}
		for day := range (last-first+7)%7 + 1 {
			h.Days = append(h.Days, time.Weekday((first+day)%7))
		}
	}
	h.From, h.Until = minuteOf(match[3]), minuteOf(match[4])
	h.Factor, ok = parseFactor(match[5])
	return h, ok && h.From < minutesPerDay && h.Until <= minutesPerDay && h.From != h.Until
}

// minuteOf converts a time of day that span has matched.
func minuteOf(clock string) int {
	digits, _ := strconv.Atoi(strings.Replace(clock, ":", "", 1))
	return digits/100*60 + digits%100
}

func splitAtMidnight(h model.Hours) []model.Hours {
	if h.From < h.Until {
		return []model.Hours{h}
	}
	evening, morning := h, model.Hours{Until: h.Until, Factor: h.Factor}
	evening.Until = minutesPerDay
	if morning.Until == 0 {
		return []model.Hours{evening}
	}
	for _, day := range h.Days {
		morning.Days = append(morning.Days, (day+1)%7)
	}
	return []model.Hours{evening, morning}
}

func overlap(a, b *model.Hours) bool {
	sameDay := len(a.Days) == 0 || len(b.Days) == 0 ||
		slices.ContainsFunc(a.Days, func(day time.Weekday) bool { return slices.Contains(b.Days, day) })
	return sameDay && a.From < b.Until && b.From < a.Until
}

func formatHours(hours []model.Hours) string {
	var spans []string
	for _, h := range hours {
		spans = append(spans, h.String()+"="+h.Factor.String())
	}
	return strings.Join(spans, "; ")
}
