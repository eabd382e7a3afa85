package model

import "strings"

// A Tier is a rung of a router's ladder of models. Tiers compare in order of
// strength.
type Tier uint8

// The tiers, weakest first.
const (
	NoTier Tier = iota
	Fast
	Balanced
	Strong
	Long
)

var tierNames = []string{"", "fast", "balanced", "strong", "long"}

// ParseTier reads a tier's name. Empty text is NoTier.
func ParseTier(text string) (Tier, error) { return parseName[Tier]("tier", tierNames, text) }

func (t Tier) String() string { return tierNames[t] }

// MarshalText gives the tier's name.
func (t Tier) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a tier's name.
func (t *Tier) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTier(string(text))
	return err
}

// An Effort is how hard a model is asked to reason. Efforts compare in order.
type Effort uint8

// The efforts, lowest first. NoEffort is an effort that was not recorded, or
// that of a model without effort levels.
const (
	NoEffort Effort = iota
	Minimal
	Low
	Medium
	High
	XHigh
	Max
)

var effortNames = []string{"", "minimal", "low", "medium", "high", "xhigh", "max"}

// ParseEffort reads an effort's name. Empty text is NoEffort; the providers'
// "none" counts as Minimal and "ultra" as Max.
func ParseEffort(text string) (Effort, error) {
	switch text = strings.TrimSpace(text); {
	case strings.EqualFold(text, "none"):
		return Minimal, nil
	case strings.EqualFold(text, "ultra"):
		return Max, nil
	}
	return parseName[Effort]("effort", effortNames, text)
}

func (e Effort) String() string { return effortNames[e] }

// MarshalText gives the effort's name.
func (e Effort) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText reads an effort's name.
func (e *Effort) UnmarshalText(text []byte) (err error) {
	*e, err = ParseEffort(string(text))
	return err
}

// Efforts is the range of effort levels that a model takes. The zero value is
// a model with none.
type Efforts struct {
	Lowest  Effort `json:"lowest"`
	Highest Effort `json:"highest"`
}

// Nearest gives the highest level at or below e, else the lowest level.
func (r Efforts) Nearest(e Effort) Effort { return max(r.Lowest, min(e, r.Highest)) }
