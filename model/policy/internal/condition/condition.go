// Package condition compiles and runs the conditions of a user's rules, which are written
// in the language of github.com/expr-lang/expr.
package condition

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// A Situation is what a live router would know at the start of a turn.
type Situation struct {
	Thread string `expr:"thread"`
	// Turn counts the thread's turns from 1.
	Turn int `expr:"turn"`
	// Context is the size of the prompt, in the current model's tokens.
	Context int `expr:"context"`
	// Idle is the seconds since the thread's last call began.
	Idle float64 `expr:"idle"`
	// Provider, Model and Tier are those that served the call before.
	Provider string `expr:"provider"`
	Model    string `expr:"model"`
	Tier     string `expr:"tier"`
	// Spent is what the thread has cost so far, in USD.
	Spent   float64           `expr:"spent"`
	Hour    int               `expr:"hour"`
	Weekday string            `expr:"weekday"`
	Labels  map[string]string `expr:"labels"`

	// SignalTier and SignalConfidence are Jev's answer, and are zero if it gave none.
	// ReadSignal is set when a condition looks at either.
	SignalTier       string  `expr:"-"`
	SignalConfidence float64 `expr:"-"`
	ReadSignal       bool    `expr:"-"`

	machine vm.VM
}

// SetTime sets the hour and the weekday to those of t in its own zone.
func (s *Situation) SetTime(t time.Time) { s.Hour, s.Weekday = t.Hour(), weekdays[t.Weekday()] }

type signal struct {
	Tier       string  `expr:"tier"`
	Confidence float64 `expr:"confidence"`
}

// signalFunction is no name that a condition can hold, so a part that is patched twice stays as it is.
const signalFunction = "read signal"

// readSignal is what the name signal stands for. It is a function so that a router pays for
// Jev only on the turns where a condition gets as far as reading it.
var readSignal = expr.Function(signalFunction, func(args ...any) (any, error) {
	s, _ := args[0].(*Situation)
	s.ReadSignal = true
	return signal{s.SignalTier, s.SignalConfidence}, nil
}, new(func(any) signal))

// functions are the built-in ones that a condition may call. None reads a clock or loops.
var functions = []string{
	"abs", "ceil", "float", "floor", "hasPrefix", "hasSuffix", "int", "len", "lower", "max", "min", "round", "upper",
}

// A Condition is a compiled condition. It is safe for concurrent use.
type Condition struct{ program *vm.Program }

// Compile checks a condition and compiles it, with the values of the parameters that it may read.
func Compile(source string, params map[string]any) (*Condition, error) {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, explain(err, source, howToWrite)
	}
	if err := check(&tree.Node, params); err != nil {
		return nil, err
	}
	options := []expr.Option{
		expr.Env(&Situation{}), expr.AsBool(), expr.DisableAllBuiltins(), readSignal,
		expr.Patch(patcher{params}), expr.Patch(rangeExpander{}),
	}
	for _, name := range functions {
		options = append(options, expr.EnableBuiltin(name))
	}
	program, err := expr.Compile(source, options...)
	if err != nil {
		return nil, explain(err, source, howToWrite)
	}
	return &Condition{program}, nil
}

// Holds runs the condition.
func (c *Condition) Holds(s *Situation) (bool, error) {
	result, err := s.machine.Run(c.program, s)
	if err != nil {
		return false, explain(err, c.program.Source().String(), "test for that case first, with &&")
	}
	return result == true, nil
}

const howToWrite = `write a condition that is true or false, such as context > 150000 && thread == "main"`

// explain words an error of expr on one line.
func explain(err error, source, remedy string) error {
	message, _, _ := strings.Cut(err.Error(), "\n")
	if located, ok := errors.AsType[*file.Error](err); ok {
		message = fmt.Sprintf("%s, at character %d", located.Message, located.From+1)
	}
	return fmt.Errorf("%.200q: %.200s; %s", source, message, remedy)
}

// A patcher puts each parameter's value in the place of its name, and a call in that of signal.
type patcher struct{ params map[string]any }

func (p patcher) Visit(node *ast.Node) {
	if name, ok := (*node).(*ast.IdentifierNode); ok && name.Value == "signal" {
		ast.Patch(node, &ast.CallNode{
			Callee: &ast.IdentifierNode{Value: signalFunction}, Arguments: []ast.Node{&ast.IdentifierNode{Value: "$env"}},
		})
	}
	owner, name := memberOf(*node)
	if owner != "params" {
		return
	}
	switch v := p.params[name].(type) {
	case int:
		ast.Patch(node, &ast.IntegerNode{Value: v})
	case float64:
		ast.Patch(node, &ast.FloatNode{Value: v})
	case bool:
		ast.Patch(node, &ast.BoolNode{Value: v})
	case string:
		ast.Patch(node, &ast.StringNode{Value: v})
	}
}

// A rangeExpander turns "x in a..b" into two comparisons. Left to expr, a range is a list of whole
// numbers, which no fraction is in and which takes memory to build.
type rangeExpander struct{}

func (rangeExpander) Visit(node *ast.Node) {
	in, ok := (*node).(*ast.BinaryNode)
	if !ok || in.Operator != "in" {
		return
	}
	if span, ok := in.Right.(*ast.BinaryNode); ok && span.Operator == ".." {
		compare := func(operator string, end ast.Node) ast.Node {
			comparison := &ast.BinaryNode{Operator: operator, Left: in.Left, Right: end}
			comparison.SetLocation(in.Location())
			return comparison
		}
		ast.Patch(node, &ast.BinaryNode{Operator: "&&", Left: compare(">=", span.Left), Right: compare("<=", span.Right)})
	}
}

// memberOf splits a node such as params.big in two. It gives nothing for any other node.
func memberOf(node ast.Node) (owner, name string) {
	if member, ok := node.(*ast.MemberNode); ok {
		left, isName := member.Node.(*ast.IdentifierNode)
		right, isText := member.Property.(*ast.StringNode)
		if isName && isText {
			return left.Value, right.Value
		}
	}
	return "", ""
}
