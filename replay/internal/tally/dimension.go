package tally

import (
	"fmt"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/thread"
)

// Dimensions lists what calls can be sliced by, besides their labels.
func Dimensions() []string {
	return []string{"day", "week", "month", "model", "provider", "session", "thread"}
}

// A dimension gives a call's value. Calls in order that lie in one span of time, or have one
// origin, share it, so the work is done once for each.
type dimension struct {
	name string
	zone *time.Location

	value       string
	from, until model.Time
}

func (d *dimension) of(t *thread.Thread, c *thread.Call) string {
	switch d.name {
	case "day", "week", "month":
		if c.Undated {
			return "undated"
		}
		if c.Time < d.from || c.Time >= d.until {
			d.findPeriod(c.Time)
		}
		return d.value
	case "model":
		return c.Origin.Model.Name
	case "provider":
		if spec := c.Origin.Model.Spec; spec != nil {
			return spec.Provider.Name
		}
		return unlisted
	case "session":
		return t.Session.ID
	case "thread":
		return t.Name
	}
	return ""
}

// findPeriod names the day, ISO week or month of an instant. It holds to the end of the quarter
// of an hour, which is the finest step by which time zones differ or change.
func (d *dimension) findPeriod(at model.Time) {
	local := at.UTC().In(d.zone)
	d.from = model.TimeOf(local.Truncate(15 * time.Minute))
	d.until = d.from.Add(15 * time.Minute)
	switch d.name {
	case "day":
		d.value = local.Format(time.DateOnly)
	case "week":
		year, week := local.ISOWeek()
		d.value = fmt.Sprintf("%d-W%02d", year, week)
	default:
		d.value = local.Format("2006-01")
	}
}
