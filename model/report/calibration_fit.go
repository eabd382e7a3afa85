package report

import "math"

// A Fit is the curve Scale × size^Beta, which gives the live cost of a session from
// its size: its replayed cost in dollars.
//
// One ratio for all sizes would not do. Small tasks grow most on a cheaper model, and
// they are the ones that a router sends there.
type Fit struct {
	Tasks int     `json:"tasks"`
	Beta  float64 `json:"beta"` // from 0 to 1
	Scale float64 `json:"scale"`
	// Variance is that of a task's live cost about the curve, in units of the mean cost.
	Variance float64 `json:"variance"`
}

// A few tasks say little of the exponent and the variance, so each is drawn towards its
// usual value in public runs, with the weight given here. No model's own factor is assumed.
const (
	usualBeta, betaWeight         = 0.6, 3
	usualVariance, varianceWeight = 0.5, 10
)

// NewFit fits a curve to the replayed and live costs of some tasks, which must all be
// above zero. Over those tasks, the curve adds up to their live cost.
func NewFit(replayed, live []float64) Fit {
	n := float64(len(replayed))
	var meanLog, total float64
	for i, x := range replayed {
		meanLog, total = meanLog+math.Log(x)/n, total+live[i]
	}
	var covariance, spread float64
	for i, x := range replayed {
		d := math.Log(x) - meanLog
		covariance, spread = covariance+d*math.Log(live[i]), spread+d*d
	}
	beta := max(0, min(1, (covariance+betaWeight*usualBeta)/(spread+betaWeight)))

	var powers float64
	for _, x := range replayed {
		powers += math.Pow(x, beta)
	}
	fit := Fit{Tasks: len(replayed), Beta: beta, Scale: total / powers}

	var squares float64
	for i, x := range replayed {
		residual := (live[i] - fit.Live(x)) / (total / n)
		squares += residual * residual
	}
	const fitted = 2 // the exponent and the scale
	fit.Variance = (squares + varianceWeight*usualVariance) / (n - fitted + varianceWeight)
	return fit
}

// Live gives the live cost, in dollars, that is expected of a session of this size.
func (f Fit) Live(size float64) float64 { return f.Scale * math.Pow(size, f.Beta) }
