package evidence

import (
	"math"

	"github.com/replay/replay/model/report"
)

// Reach gives the factor by which the interval of a fit reaches either way, over so many sessions.
func Reach(fit report.Fit, sessions int64) float64 {
	c := newCurve(&report.CalibratedArm{Fit: fit}, 0)
	return math.Exp(c.quantile(0.975) * c.deviation(sessions))
}
