package thread

import (
	"fmt"
	"time"

	"github.com/replay/replay/model"
)

// UnlistedProvider is the provider of a model that the price book lacks.
const UnlistedProvider = "unlisted"

// Undated is the day, the week and the month of a call that has no date.
const Undated = "undated"

// Dimensions lists what calls can be grouped by, besides their labels.
func Dimensions() []string {
	return []string{"day", "week", "month", "model", "provider", "session", "thread"}
}

// IsPeriod reports whether a dimension is one of the calendar's.
func IsPeriod(name string) bool { return name == "day" || name == "week" || name == "month" }

// DayOf gives the calendar day of an instant in a time zone.
func DayOf(at model.Time, zone *time.Location) model.Date {
	_, offset := at.UTC().In(zone).Zone()
	return at.Add(time.Duration(offset) * time.Second).Date()
}

// Midnight gives the start of a calendar day in a time zone.
func Midnight(day model.Date, zone *time.Location) model.Time {
	year, month, date := day.Start().UTC().Date()
	return model.TimeOf(time.Date(year, month, date, 0, 0, 0, 0, zone))
}

// PeriodOf names the day, the ISO week or the month in which a day lies. The names sort as time runs.
func PeriodOf(dimension string, day model.Date) string {
	midnight := day.Start().UTC()
	switch dimension {
	case "day":
		return midnight.Format(time.DateOnly)
	case "week":
		year, week := midnight.ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	}
	return midnight.Format("2006-01")
}

// A Key gives the value by which a call is grouped: its label of that name or, if it has none,
// the dimension of that name. It belongs to one goroutine.
type Key struct {
	name string
	zone *time.Location

	// Neighbouring calls nearly always share their period, so the latest is kept.
	period      string
	from, until model.Time
}

// NewKey makes the key of a label or a dimension. Days begin at midnight in the zone.
func NewKey(name string, zone *time.Location) *Key { return &Key{name: name, zone: zone} }

// Of gives a call's value, which is empty if it has none.
func (k *Key) Of(t *Thread, c *Call) string {
	if label := c.Labels.Get(k.name); label != "" {
		return label
	}
	switch k.name {
	case "day", "week", "month":
		return k.periodOf(c)
	case "model":
		return c.Origin.Model.Name
	case "provider":
		if spec := c.Origin.Model.Spec; spec != nil {
			return spec.Provider.Name
		}
		return UnlistedProvider
	case "session":
		return t.Session.ID
	case "thread":
		return t.Name
	}
	return ""
}

func (k *Key) periodOf(c *Call) string {
	// A quarter of an hour is the finest step by which time zones differ or change.
	const step = 15 * time.Minute
	if c.Undated {
		return Undated
	}
	if c.Time < k.from || c.Time >= k.until {
		k.from = model.TimeOf(c.Time.UTC().Truncate(step))
		k.until, k.period = k.from.Add(step), PeriodOf(k.name, DayOf(c.Time, k.zone))
	}
	return k.period
}
