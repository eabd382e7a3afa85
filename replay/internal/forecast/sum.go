package forecast

import "github.com/replay/replay/model"

// A Sum is one arm's forecast over some sessions. The zero value holds none.
type Sum struct {
	USD model.USD
	// Moved counts the calls that were served on another model or effort than they were
	// recorded on, and Uncalibrated those of them that no curve covers.
	Moved, Uncalibrated int64
	// Extrapolated is what USD owes to following a curve far beyond the sizes that it
	// was fitted to. It is negative where that lowered the forecast.
	Extrapolated model.USD
	// Scaled gives, by curve, the parts of USD that are as uncertain as that curve.
	Scaled []Scaled
}

// A Scaled is the forecast of the calls that one curve covers.
type Scaled struct {
	USD      model.USD
	Sessions int64
}

// Add adds the sessions of t to s.
func (s *Sum) Add(t *Sum) { s.add(t, 1) }

// Sub takes out of s the sessions of t, which were added to it before.
func (s *Sum) Sub(t *Sum) { s.add(t, -1) }

func (s *Sum) add(t *Sum, sign int64) {
	s.USD, s.Extrapolated = s.USD.Add(t.USD.Times(sign)), s.Extrapolated.Add(t.Extrapolated.Times(sign))
	s.Moved, s.Uncalibrated = s.Moved+sign*t.Moved, s.Uncalibrated+sign*t.Uncalibrated
	for len(s.Scaled) < len(t.Scaled) {
		s.Scaled = append(s.Scaled, Scaled{})
	}
	for i, part := range t.Scaled {
		s.Scaled[i] = Scaled{s.Scaled[i].USD.Add(part.USD.Times(sign)), s.Scaled[i].Sessions + sign*part.Sessions}
	}
}

func (s *Sum) mostlyUncalibrated() bool { return 2*s.Uncalibrated > s.Moved }

// scaled gives a curve's part, which is empty in a Sum of no sessions.
func (s *Sum) scaled(curve int) Scaled {
	if curve >= len(s.Scaled) {
		return Scaled{}
	}
	return s.Scaled[curve]
}
