package decision

import (
	"math"
	"slices"
)

// Metrics sum up some outcomes. Each rate is a fraction that stands beside its counts,
// and is nil where its denominator is zero.
type Metrics struct {
	Cases    int64    `json:"cases"`
	Correct  int64    `json:"correct"`
	Accuracy *float64 `json:"accuracy"`

	// WrongRoutes went to a skill, kind or prediction that is not the label.
	WrongRoutes    int64    `json:"wrong_routes"`
	WrongRouteRate *float64 `json:"wrong_route_rate"` // over all cases

	// Of the cases labelled with a skill, so many went to another, and so many to none.
	SkillLabels      int64 `json:"skill_labels"`
	WrongSpecialist  int64 `json:"wrong_specialist"`
	MissedSpecialist int64 `json:"missed_specialist"`

	NoSkillLabels    int64    `json:"no_skill_labels"`
	NeedlessLoads    int64    `json:"needless_loads"`
	NeedlessLoadRate *float64 `json:"needless_load_rate"` // over NoSkillLabels

	// Abstentions are the reviews, APIErrors included.
	Abstentions    int64    `json:"abstentions"`
	AbstentionRate *float64 `json:"abstention_rate"`
	APIErrors      int64    `json:"api_errors"`

	// Automatic are the decisions that are not review.
	Automatic         int64    `json:"automatic"`
	AutomaticCorrect  int64    `json:"automatic_correct"`
	AutomaticAccuracy *float64 `json:"automatic_accuracy"`

	Escalated int64 `json:"escalated"` // to a cascade's second model
	*Marks          // of questions

	Reasons   map[Reason]int64 `json:"reasons"`
	LatencyMS *Latency         `json:"latency_ms"` // nil if no case was timed
	Spend
}

// Marks sum up the markings of questions.
type Marks struct {
	KindCorrect    int64    `json:"kind_correct"`
	KindAccuracy   *float64 `json:"kind_accuracy"`
	RubricCases    int64    `json:"rubric_cases"`
	RubricCorrect  int64    `json:"rubric_correct"`
	RubricAccuracy *float64 `json:"rubric_accuracy"`
}

// Latency describes the times of the cases that were timed.
type Latency struct {
	Cases    int64    `json:"cases"`
	Median   float64  `json:"median"`
	P95      float64  `json:"p95"` // by nearest rank
	Max      float64  `json:"max"`
	Sum      *float64 `json:"sum"` // nil unless every case was timed
	KnownSum float64  `json:"known_sum"`
}

// Measure sums up outcomes that Replay gave.
func Measure(outcomes []Outcome) Metrics {
	var t metricsSum
	for i := range outcomes {
		t.add(&outcomes[i])
	}
	return t.metrics()
}

// MeasureBy sums up outcomes in groups, such as their categories.
func MeasureBy[K comparable](outcomes []Outcome, group func(*Item) K) map[K]Metrics {
	sums := map[K]*metricsSum{}
	for i := range outcomes {
		key := group(outcomes[i].item)
		if sums[key] == nil {
			sums[key] = new(metricsSum)
		}
		sums[key].add(&outcomes[i])
	}
	groups := make(map[K]Metrics, len(sums))
	for key, t := range sums {
		groups[key] = t.metrics()
	}
	return groups
}

type metricsSum struct {
	Metrics
	meter meter
	times []float64
}

func (t *metricsSum) add(o *Outcome) {
	wrongRoute := !o.Correct && isSkill(o.Route)
	t.Cases++
	countIf(&t.Correct, o.Correct)
	countIf(&t.WrongRoutes, wrongRoute)
	if slices.ContainsFunc(o.item.Labels, isSkill) {
		t.SkillLabels++
		countIf(&t.WrongSpecialist, wrongRoute)
		countIf(&t.MissedSpecialist, !o.Correct && o.Route == NoSkill)
	}
	if slices.Contains(o.item.Labels, NoSkill) {
		t.NoSkillLabels++
		countIf(&t.NeedlessLoads, wrongRoute)
	}
	countIf(&t.Abstentions, o.Route == Review)
	countIf(&t.APIErrors, o.Reason == APIError)
	countIf(&t.AutomaticCorrect, o.Correct && o.Route != Review)
	countIf(&t.Escalated, o.escalated)
	if o.Marking != nil {
		if t.Marks == nil {
			t.Marks = new(Marks)
		}
		countIf(&t.KindCorrect, o.KindCorrect)
		countIf(&t.RubricCases, o.RubricCorrect != nil)
		countIf(&t.RubricCorrect, orZero(o.RubricCorrect))
	}
	if t.Reasons == nil {
		t.Reasons = map[Reason]int64{}
	}
	t.Reasons[o.Reason]++
	if o.LatencyMS != nil {
		t.times = append(t.times, *o.LatencyMS)
	}
	t.meter.add(o.Spend)
}

func (t *metricsSum) metrics() Metrics {
	m := t.Metrics
	m.Automatic = m.Cases - m.Abstentions
	m.Accuracy = rate(m.Correct, m.Cases)
	m.WrongRouteRate = rate(m.WrongRoutes, m.Cases)
	m.NeedlessLoadRate = rate(m.NeedlessLoads, m.NoSkillLabels)
	m.AbstentionRate = rate(m.Abstentions, m.Cases)
	m.AutomaticAccuracy = rate(m.AutomaticCorrect, m.Automatic)
	if m.Marks != nil {
		m.KindAccuracy, m.RubricAccuracy = rate(m.KindCorrect, m.Cases), rate(m.RubricCorrect, m.RubricCases)
	}
	m.LatencyMS, m.Spend = describeTimes(t.times, m.Cases), t.meter.spend()
	return m
}

func describeTimes(times []float64, cases int64) *Latency {
	n := len(times)
	if n == 0 {
		return nil
	}
	slices.Sort(times)
	l := &Latency{Cases: int64(n), Median: (times[(n-1)/2] + times[n/2]) / 2, P95: times[(95*n+99)/100-1], Max: times[n-1]}
	for _, ms := range times {
		l.KnownSum += ms
	}
	if l.KnownSum = roundMS(l.KnownSum); l.Cases == cases {
		l.Sum = new(l.KnownSum)
	}
	return l
}

// roundMS drops the noise that adding floats leaves below a nanosecond.
func roundMS(ms float64) float64 { return math.Round(ms*1e6) / 1e6 }

func countIf(n *int64, holds bool) {
	if holds {
		*n++
	}
}

func rate(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
