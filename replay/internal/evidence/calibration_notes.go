package evidence

import (
	"maps"
	"slices"
	"strings"

	"github.com/replay/replay/model/report"
)

// inherited are the codes of a calibration's own warnings that cast doubt on every
// forecast that is made by it.
var inherited = []string{"synthetic", "other-effort", "other-prices", "cost-differs"}

// CalibrationNotes gives the caveats on the calibration, if there is one. They name only these arms:
// those that the report leads with.
func (e *Evidence) CalibrationNotes(arms ...int) []report.Note {
	f, t := e.curves, &e.forecasts.Doubts
	if f.calibration == nil {
		return nil
	}
	var n report.Notes
	for i := range f.curves {
		f.noteCurve(&n, &f.curves[i], t.Outside[i])
	}
	for _, note := range f.calibration.Notes {
		if slices.Contains(inherited, note.Code) {
			n.Warn("calibration-"+note.Code, "In the calibration: %s", note.Text)
		}
	}
	var gaps []string
	for _, arm := range arms {
		if s := e.Forecast(arm); s.Uncalibrated > 0 {
			gap := report.Sprintf("%d of the %d calls that %s moves", s.Uncalibrated, s.Moved, e.plan.Arms[arm].Name)
			if !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	if len(gaps) > 0 {
		n.Warn("uncalibrated", "No curve covers %s to another model or effort, so their forecast is not calibrated. "+
			"The calibration covers only %s. "+
			"To cover a policy whole, run it live too, beside the model that these sessions were recorded on.",
			strings.Join(gaps, ", or "), f.covered())
	}
	for _, name := range f.setAside {
		n.Add("curve-set-aside", "The curve of %s itself is not used here. "+
			"It holds for no other settings, so those would look cheaper or dearer for that alone.", name)
	}
	if t.OtherAgents > 0 {
		n.Warn("other-agent", "%d sessions come from another agent than the calibration's (%s). "+
			"On public runs, a curve from another agent was no better than none; calibrate on each.",
			t.OtherAgents, strings.Join(f.calibration.Agents, ", "))
	}
	if f.reassumed {
		n.Warn("other-assumptions", "The assumptions are not those that the calibration froze. "+
			"Its curves already allow for extra work and for effort, so a change to those counts twice.")
	}
	if t.Mixed > 0 {
		n.Add("mixed-curves", "In %d sessions a curve that was fitted to whole runs on one model scales only some of "+
			"the calls. No public data tests that; a policy that is run live gets a curve of its own.", t.Mixed)
	}
	return n
}

func (f *calibrated) noteCurve(n *report.Notes, c *curve, outside int64) {
	text := report.Sprintf("On %d paired live tasks, %s cost %.2f times what the replay said", c.Fit.Tasks, c.Name, *c.Work)
	if a := c.Acceptance; a.ArmPct != nil && a.BaselinePct != nil && a.CIPP != nil {
		text += report.Sprintf(", and %.0f%% of its work was accepted, "+
			"against %.0f%% on %s (95%% interval of the difference: %+.1f to %+.1f points)",
			*a.ArmPct, *a.BaselinePct, f.calibration.From, a.CIPP[0], a.CIPP[1])
	}
	n.Add("calibration", "%s.", text)
	if outside > 0 {
		n.Warn("extrapolated", "%d sessions are over %d times larger or smaller than any task that calibrated %s, "+
			"which were replayed at $%.2f to $%.2f. Their forecast is a guess; calibrate on tasks of their size.",
			outside, farOutside, c.Name, c.smallest, c.largest)
	}
}

// covered describes the calls that the curves hold for.
func (f *calibrated) covered() string {
	var moves []string
	for _, c := range f.curves {
		if c.Served == nil {
			moves = append(moves, report.Sprintf("%s itself, on calls recorded on %s", c.Name, c.Recorded))
		} else {
			moves = append(moves, report.Sprintf("moves from %s to %s", c.Recorded, *c.Served))
		}
	}
	text := strings.Join(moves, "; ")
	// Forgetting these flags is the likeliest reason for a calibration to cover nothing.
	if changed := f.calibration.Provenance.Policies[0].Changed; len(changed) > 0 {
		text += ", and was made with"
		for _, key := range slices.Sorted(maps.Keys(changed)) {
			text += " --set " + key + "=" + changed[key]
		}
	}
	return text
}
