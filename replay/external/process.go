package external

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	maxLine    = 64 << 10 // of an answer
	stderrKept = 2 << 10
	// grace is how long a process that has closed its output gets to exit by itself, and how
	// long its children may keep its standard error open once it has.
	grace = time.Second
)

// A process is a child that answers a line with a line, in time. Its first failure is final.
type process struct {
	cmd     *exec.Cmd
	stdin   *os.File
	in      *bufio.Writer
	out     *bufio.Reader
	stderr  tail
	timeout time.Duration

	ctx    context.Context // ends, with the cause, when the process is killed
	kill   context.CancelCauseFunc
	exited chan struct{}
	err    error

	where string // in the replay, for errors
}

func startProcess(ctx context.Context, command string, timeout time.Duration) (*process, error) {
	// The pipes are not those of exec, which closes them at exit with the last lines unread.
	childIn, stdin, err1 := os.Pipe()
	stdout, childOut, err2 := os.Pipe()
	defer childIn.Close()
	defer childOut.Close()
	p := &process{
		stdin: stdin, in: bufio.NewWriter(stdin), out: bufio.NewReaderSize(stdout, maxLine), timeout: timeout,
		exited: make(chan struct{}),
	}
	p.ctx, p.kill = context.WithCancelCause(ctx)
	context.AfterFunc(p.ctx, func() {
		stdin.Close()
		stdout.Close()
	})
	p.cmd = shell(p.ctx, command)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr, p.cmd.WaitDelay = childIn, childOut, &p.stderr, grace
	err := errors.Join(err1, err2)
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		p.kill(err)
		return nil, fmt.Errorf("cannot start the gate: %w", err)
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState says how it ended
		killOrphans(p.cmd)
		close(p.exited)
	}()
	return p, nil
}

// watch kills the process for a complaint, unless the timer is stopped in time.
func (p *process) watch(complaint string) *time.Timer {
	return time.AfterFunc(p.timeout, func() { p.kill(fmt.Errorf(complaint, p.timeout)) })
}

// tell sends a message that has no answer. It may wait in a buffer for the next that has.
func (p *process) tell(message any) error {
	if p.err != nil {
		return p.err
	}
	defer p.watch("read none of its input for %v; it must read every line").Stop()
	if err := json.NewEncoder(p.in).Encode(message); err != nil {
		return p.hungUp()
	}
	return nil
}

// ask sends a message and gives the line that answers it, which is valid until the next.
func (p *process) ask(message any) ([]byte, error) {
	if err := p.tell(message); err != nil {
		return nil, err
	}
	defer p.watch("gave no answer in %v; it must end each answer with a newline, and flush it").Stop()
	if err := p.in.Flush(); err != nil {
		return nil, p.hungUp()
	}
	line, err := p.out.ReadSlice('\n')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return nil, p.fail(fmt.Errorf("wrote a line of more than %d KB; an answer is one short line", maxLine>>10))
	case err != nil:
		return nil, p.hungUp()
	}
	return bytes.TrimSpace(line), nil
}

// close ends the input, after which the process must say no more and exit with status 0.
func (p *process) close() error {
	if p.err != nil {
		return p.err
	}
	p.where = "at the end"
	defer p.watch("did not exit within %v; it must when its input ends").Stop()
	// Only the last response is still unsent, and nothing depends on it.
	_ = p.in.Flush()
	p.stdin.Close()
	if rest, _ := io.ReadAll(io.LimitReader(p.out, maxLine)); len(bytes.TrimSpace(rest)) > 0 {
		return p.fail(fmt.Errorf("wrote %.200q unasked; only hello, turn and call get an answer", rest))
	}
	if <-p.exited; !p.cmd.ProcessState.Success() {
		return p.hungUp()
	}
	p.kill(nil)
	return nil
}

// hungUp explains a broken pipe.
func (p *process) hungUp() error {
	select {
	case <-p.exited:
		return p.fail(fmt.Errorf("ended with %v", p.cmd.ProcessState))
	case <-time.After(2 * grace):
		return p.fail(errors.New("closed its standard input or output"))
	}
}

// fail kills the process, waits for it, and gives the first cause of its end.
func (p *process) fail(cause error) error {
	p.kill(cause)
	<-p.exited
	p.err = fmt.Errorf("%s, the gate %w", p.where, context.Cause(p.ctx))
	if said := strings.TrimSpace(strings.ReplaceAll(string(p.stderr), "\r\n", "\n")); said != "" {
		p.err = fmt.Errorf("%w\nThe end of its standard error:\n%s", p.err, said)
	}
	return p.err
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-stderrKept):]
	return len(data), nil
}
