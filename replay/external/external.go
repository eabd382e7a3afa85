// Package external replays a gate that is another program.
//
// A copy of a gate's rules drifts from the gate that is deployed, so this runs the deployed
// one, in whatever language, over JSON lines on its standard input and output. It trusts the
// program with nothing: a crash, a silence or a line out of turn ends the replay with an
// error, and ends the program and all that it started. docs/own-gate.md gives the protocol.
package external

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/replay/replay/replay"
)

// DefaultTimeout allows for a runtime that is slow to start.
const DefaultTimeout = 30 * time.Second

// Options say how to run a gate. The zero value is ready to use.
type Options struct {
	// Timeout bounds the wait for each answer, and for the program to exit.
	Timeout time.Duration
}

// A Gate is a running program: one process for each of a replay's workers.
type Gate struct {
	name  string
	start func() (*router, error)

	mu      sync.Mutex
	routers map[int]*router
}

// Start runs a command in the system's shell, and greets it. The caller must close the gate.
// If ctx ends first, its processes are killed.
func Start(ctx context.Context, command string, opts Options) (*Gate, error) {
	if strings.TrimSpace(command) == "" {
		return nil, errors.New(`the gate's command is empty; write one such as "python3 gate.py"`)
	}
	g := &Gate{start: func() (*router, error) { return startRouter(ctx, command, cmp.Or(opts.Timeout, DefaultTimeout)) }}
	first, err := g.start()
	if err != nil {
		return nil, err
	}
	g.name, g.routers = first.name, map[int]*router{0: first}
	return g, nil
}

// Name gives what the program called itself in its greeting.
func (g *Gate) Name() string { return g.name }

// Router gives a worker's router, as replay.Arm.Router asks. The first call for a
// worker starts its process.
func (g *Gate) Router(worker int) (replay.Router, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.routers[worker] == nil {
		r, err := g.start()
		if err != nil {
			return nil, err
		}
		g.routers[worker] = r
	}
	return g.routers[worker], nil
}

// Close ends the program's input, and returns once none of its processes is left. An error
// means that one did not end cleanly, and that the replay should not be believed.
func (g *Gate) Close() (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, r := range g.routers {
		if err != nil {
			r.kill(err)
		}
		err = cmp.Or(err, r.close())
	}
	clear(g.routers)
	return err
}
