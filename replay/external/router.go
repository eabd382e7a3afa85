package external

import (
	"context"
	"fmt"
	"time"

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
