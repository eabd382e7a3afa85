package external

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/shopspring/decimal"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/gate"
	"github.com/replay/replay/replay"
)

// maxReasons bounds the different reasons of one process. Reports count each, so a reason
// with a figure in it would give them a row for every turn.
const maxReasons = 100

// A router speaks the protocol to one process.
type router struct {
	*process
	name    string
	asked   int64
	reasons map[string]bool
	labels  model.Labels // of the thread that is about to begin
}

func startRouter(ctx context.Context, command string, timeout time.Duration) (*router, error) {
	p, err := startProcess(ctx, command, timeout)
	if err != nil {
		return nil, err
	}
	p.where = "at the greeting"
	line, err := p.ask(hello{Type: "hello", Protocol: protocol})
	if err != nil {
		return nil, err
	}
	name, err := parseGreeting(line)
	if err != nil {
		return nil, p.fail(nonsense(line, err))
	}
	return &router{process: p, name: name, reasons: map[string]bool{}}, nil
}

func nonsense(line []byte, err error) error { return fmt.Errorf("answered %#.200q: %w", line, err) }

var _ replay.LabelledRouter = (*router)(nil)

func (r *router) Labels(labels model.Labels) { r.labels = labels }

func (r *router) Begin(session, thread string, ladder [model.Long]*model.Spec, day model.Date) error {
	r.where = fmt.Sprintf("in session %.80q, thread %.80q", session, thread)
	return r.tell(newBegin(session, thread, r.labels, ladder, day))
}

func (r *router) Route(request *gate.Request) (replay.Answer, error) {
	r.asked++
	line, err := r.ask(newQuestion(r.asked, request))
	if err != nil {
		return replay.Answer{}, err
	}
	answer, err := parseAnswer(line, r.asked, request.NewTurn)
	if err == nil && request.NewTurn {
		if r.reasons[answer.Reason] = true; len(r.reasons) > maxReasons {
			err = fmt.Errorf("more than %d different reasons; a reason names a rule, and holds no figures", maxReasons)
		}
	}
	if err != nil {
		return replay.Answer{}, r.fail(nonsense(line, err))
	}
	return answer, nil
}

func (r *router) Observe(result *gate.Response) error { return r.tell(newResponse(result)) }

// protocol is the version of the messages. A key may be added to an event without changing it.
const protocol = 1

type hello struct {
	Type     string `json:"type"`
	Protocol int    `json:"protocol"`
}

type begin struct {
	Type          string              `json:"type"`
	Session       string              `json:"session"`
	Thread        string              `json:"thread"`
	Labels        map[string]string   `json:"labels"`
	PricesAt      model.Date          `json:"prices_at"`
	ShortLifetime int64               `json:"short_lifetime_us"`
	LongLifetime  int64               `json:"long_lifetime_us"`
	Ladder        map[model.Tier]rung `json:"ladder"`
}

type rung struct {
	Model        string         `json:"model"`
	Window       *int64         `json:"window"`
	Efforts      []model.Effort `json:"efforts"`
	InBandEffort bool           `json:"in_band_effort"`
	Rates        rates          `json:"rates"`
	LongAbove    *int64         `json:"long_context_above"`
	LongRates    *rates         `json:"long_context_rates"`
	// Bands are all the size bands, for a price that has more than those two.
	Bands []band `json:"bands,omitempty"`
}

type band struct {
	Above int64 `json:"above"`
	Rates rates `json:"rates"`
}

type rates struct {
	Input          decimal.NullDecimal `json:"input"`
	CacheRead      decimal.NullDecimal `json:"cache_read"`
	CacheWrite     decimal.NullDecimal `json:"cache_write"`
	CacheWriteLong decimal.NullDecimal `json:"cache_write_long"`
	Output         decimal.NullDecimal `json:"output"`
}

func newBegin(session, thread string, labels model.Labels, ladder [model.Long]*model.Spec, day model.Date) begin {
	provider := &ladder[model.Strong-model.Fast].Provider
	b := begin{
		Type: "begin", Session: session, Thread: thread, Labels: map[string]string{}, PricesAt: day,
		ShortLifetime: provider.ShortLifetime.Microseconds(), LongLifetime: provider.LongLifetime.Microseconds(),
		Ladder: map[model.Tier]rung{},
	}
	for _, label := range labels {
		b.Labels[label.Name] = label.Value
	}
	for i, spec := range ladder {
		r := rung{Model: spec.Name, Window: orNull(spec.Window), Efforts: []model.Effort{}, InBandEffort: spec.InBandEffort}
		for e := max(spec.Efforts.Lowest, model.Minimal); e <= spec.Efforts.Highest; e++ {
			r.Efforts = append(r.Efforts, e)
		}
		if price := spec.PriceOn(day); price != nil {
			if r.Rates = newRates(price.Rates); price.LongAbove > 0 {
				r.LongAbove, r.LongRates = &price.LongAbove, new(newRates(price.LongRates))
			}
			if bands := price.Bands(); len(bands) > 2 {
				for _, one := range bands {
					r.Bands = append(r.Bands, band{one.Above, newRates(one.Rates)})
				}
			}
		}
		b.Ladder[model.Fast+model.Tier(i)] = r
	}
	return b
}

func newRates(r model.Rates) rates {
	r = r.Billed()
	return rates{r[model.Uncached], r[model.CacheRead], r[model.CacheWrite], r[model.CacheWriteLong], r[model.Output]}
}

type call struct {
	Type      string  `json:"type"`
	ID        int64   `json:"id"`
	Time      int64   `json:"time_us"`
	Compacted bool    `json:"compacted"`
	Signal    *signal `json:"signal"`
}

type turn struct {
	call
	Prompt       map[model.Tier]model.Count `json:"prompt_tokens"`
	LongLifetime bool                       `json:"long_lifetime"`
	Override     *model.Tier                `json:"override"`
}

type signal struct {
	Tier       *model.Tier `json:"tier"`
	Failed     bool        `json:"failed"`
	Confidence model.Score `json:"confidence"`
	Complexity model.Score `json:"complexity"`
	Reasoning  model.Score `json:"reasoning"`
}

// newQuestion gives a turn or a call.
func newQuestion(id int64, r *gate.Request) any {
	c := call{Type: "call", ID: id, Time: int64(r.Time), Compacted: r.Compacted}
	if s := r.Signal; s != nil {
		c.Signal = &signal{orNull(s.Tier), s.Failed, s.Confidence, s.Complexity, s.Reasoning}
	}
	if !r.NewTurn {
		return c
	}
	c.Type = "turn"
	t := turn{call: c, Prompt: map[model.Tier]model.Count{}, LongLifetime: r.LongLifetime, Override: orNull(r.Override)}
	for tier := model.Fast; tier <= model.Long; tier++ {
		t.Prompt[tier] = r.Prompt[tier]
	}
	return t
}

type response struct {
	Type         string       `json:"type"`
	Time         int64        `json:"time_us"`
	Status       model.Status `json:"status"`
	Read         model.Count  `json:"cache_read_tokens"`
	Cached       model.Count  `json:"cached_tokens"`
	LongLifetime bool         `json:"long_lifetime"`
}

func newResponse(r *gate.Response) response {
	return response{"response", int64(r.Time), r.Status, r.Read, r.Cached, r.LongLifetime}
}

func orNull[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}

// maxLabel bounds the bytes of a gate's name, and of a reason.
const maxLabel = 80

// parseGreeting gives the gate's name.
func parseGreeting(line []byte) (string, error) {
	var greeting struct {
		Protocol int    `json:"protocol"`
		Name     string `json:"name"`
	}
	// Unknown keys pass, so that a gate of a later version is told of the version.
	if err := json.Unmarshal(line, &greeting); err != nil || greeting.Protocol == 0 {
		return "", fmt.Errorf(
			`not a greeting; write {"protocol": %d, "name": "my gate"} first, and any log to standard error`, protocol)
	}
	if greeting.Protocol != protocol {
		return "", fmt.Errorf("it speaks protocol %d, and this program speaks %d", greeting.Protocol, protocol)
	}
	return greeting.Name, checkLabel("name", greeting.Name)
}

// parseAnswer reads the decision on the question of that id. It refuses a key that it does
// not know, since a misspelt effort would otherwise pass for none.
func parseAnswer(line []byte, id int64, newTurn bool) (replay.Answer, error) {
	var a struct {
		ID       int64  `json:"id"`
		Tier     string `json:"tier"`
		Effort   string `json:"effort"`
		Reason   string `json:"reason"`
		AskedJev *bool  `json:"asked_jev"`
	}
	if err := json.Unmarshal(line, &a, json.RejectUnknownMembers(true)); err != nil {
		return replay.Answer{}, errors.New(`not a decision; write only keys such as those of ` +
			`{"id": 1, "tier": "fast", "effort": "low", "reason": "jev", "asked_jev": true}, ` +
			`and any log to standard error`)
	}
	tier, err1 := model.ParseTier(a.Tier)
	effort, err2 := model.ParseEffort(a.Effort)
	switch err := errors.Join(err1, err2); {
	case a.ID != id:
		return replay.Answer{},
			fmt.Errorf(`"id" should be %d; answer each turn and call once, with its id, and nothing else`, id)
	case err != nil:
		return replay.Answer{}, err
	case tier == model.NoTier:
		return replay.Answer{}, errors.New(`no "tier"; write fast, balanced, strong or long`)
	case !newTurn:
		return replay.Answer{Tier: tier, Effort: effort, AskedJevAgain: a.AskedJev != nil && *a.AskedJev}, nil
	case a.AskedJev == nil:
		return replay.Answer{}, errors.New(`no "asked_jev"; write true if the gate would have paid for the signal, else false`)
	}
	return replay.Answer{Tier: tier, Effort: effort, Reason: a.Reason, AskedJev: *a.AskedJev}, checkLabel("reason", a.Reason)
}

func checkLabel(key, text string) error {
	if text == "" || len(text) > maxLabel || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Errorf("%q should be 1 to %d bytes of printable text", key, maxLabel)
	}
	return nil
}
