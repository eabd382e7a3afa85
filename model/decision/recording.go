// Package decision holds the routers whose answers can be checked against a label.
//
// A Case is a labelled request with the calls that were made for it, and a
// Recording is the cases of one live run. A Gate turns a case's recorded answers
// into a Decision. Replay judges the decisions, and Measure sums them up.
//
// Thresholds can be replayed and questions cannot: a gate that needs an answer
// which was never recorded fails, and does not guess. Probabilities come in
// hundredths and often tie with a threshold, so arithmetic on them is exact.
package decision

import "github.com/replay/replay/model"

// Format is the version of a recording's JSON.
const Format = 1

// A Router is the sort of decision that a recording holds.
type Router string

// The routers.
const (
	Skills    Router = "skills"
	Questions Router = "questions"
	Cascade   Router = "cascade"
)

// A Split says what a case may be used for.
type Split string

// Thresholds are chosen on Dev cases, and reported on Test cases.
const (
	Dev  Split = "dev"
	Test Split = "test"
)

// A Recording is one live run of a router over labelled cases.
type Recording struct {
	Format int `json:"format"`
	Setup
	Cases []Case `json:"cases"`
}

// A Setup is all that a recording holds besides its cases.
type Setup struct {
	Router         Router     `json:"router"`
	Started        model.Time `json:"started,omitzero"`
	Ended          model.Time `json:"ended,omitzero"`
	DatasetVersion string     `json:"dataset_version,omitempty"`
	SDKVersion     string     `json:"sdk_version,omitempty"`
	// Synthetic is set if the answers were generated, and came from no model.
	Synthetic bool `json:"synthetic,omitempty"`
	// Labelling says where the labels came from.
	Labelling string  `json:"labelling,omitempty"`
	Config    Config  `json:"config,omitzero"`
	Catalogue []Skill `json:"catalogue,omitempty"`
}

// A Config is the settings that decide which calls a router makes. All but Model
// belong to the skill router.
type Config struct {
	Model       string `json:"model,omitempty"`
	QuestionSet string `json:"question_set,omitempty"`
	BatchSize   int64  `json:"batch_size,omitempty"`
	Survivors   int64  `json:"survivors,omitempty"`
}

// A Skill is one entry of a catalogue.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// An Item is the part of a case that belongs to the dataset, and is the same in
// every recording of it.
type Item struct {
	ID      string `json:"id"`
	Request string `json:"request,omitempty"`
	// Options are the answers that came with a question.
	Options []string `json:"options,omitempty"`
	// Labels are the routes that count as right.
	Labels   []string `json:"labels"`
	Category string   `json:"category,omitempty"`
	Split    Split    `json:"split"`
	// Gate is set if getting the case wrong fails the run.
	Gate bool `json:"gate,omitempty"`
}

// A Case is an item with what happened when it was run.
type Case struct {
	Item
	// LatencyMS is the time from the request to the decision. Calls may overlap, so
	// their times do not add up to it.
	LatencyMS *float64 `json:"latency_ms,omitempty"`
	Calls     []Call   `json:"calls"`
}

// A Call is one request to a model: its reply, and what the caller saw.
type Call struct {
	RequestedModel string            `json:"requested_model,omitempty"`
	Model          string            `json:"model,omitempty"` // as returned
	Answers        map[string]Answer `json:"answers,omitempty"`
	Usage          Usage             `json:"usage,omitzero"`
	// USD is what the call was billed. It takes the place of a price for Usage.
	USD       *model.USD `json:"usd,omitempty"`
	LatencyMS *float64   `json:"latency_ms,omitempty"`
	Error     string     `json:"error,omitempty"`
}

// Usage counts a call's tokens. A nil count is unknown.
type Usage struct {
	Input  *int64 `json:"input_tokens,omitempty"`
	Output *int64 `json:"output_tokens,omitempty"`
}

// The types of answer, which are also the kinds of question.
const (
	Noul   = "noul"
	Choice = "choice"
	Score  = "score"
)

// An Answer is a model's reply to one question.
type Answer struct {
	Type          string             `json:"type"`
	Noul          *float64           `json:"noul,omitempty"` // the probability of yes
	Choice        string             `json:"choice,omitempty"`
	Score         *float64           `json:"score,omitempty"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
	Confidence    *float64           `json:"confidence,omitempty"`
}

// The ids of the answers that the gates read.
const (
	// AskRoute is a choice: among skills, or a cascade's prediction.
	AskRoute = "route"
	// The skill router's final call also holds these, each a noul. AskFit is followed
	// by the name of a skill.
	AskNeed      = "need"
	AskAmbiguity = "ambiguity"
	AskFit       = "fit:"
	// The question router's choices.
	AskKind   = "kind"
	AskRubric = "rubric"
)

// answer finds the last answer with an id.
func (c *Case) answer(id string) (Answer, bool) {
	for i := len(c.Calls) - 1; i >= 0; i-- {
		if a, ok := c.Calls[i].Answers[id]; ok {
			return a, true
		}
	}
	return Answer{}, false
}

// latency is the case's own, or else that of its only call.
func (c *Case) latency() *float64 {
	if c.LatencyMS == nil && len(c.Calls) == 1 {
		return c.Calls[0].LatencyMS
	}
	return c.LatencyMS
}

func failed(calls []Call) bool {
	for i := range calls {
		if calls[i].Error != "" {
			return true
		}
	}
	return false
}
