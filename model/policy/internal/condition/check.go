package condition

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp/syntax"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// names are all that a condition may use.
var names = []string{
	"thread", "turn", "context", "idle", "provider", "model", "tier", "signal", "spent", "hour", "weekday",
	"labels", "params",
}

var (
	tiers    = []string{"fast", "balanced", "strong", "long"}
	weekdays = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}
	// values lists what each name of a closed set can be. Any other text is a slip, which
	// would make a condition that never holds.
	values = map[string][]string{
		"tier": tiers, "signal.tier": tiers, "weekday": weekdays,
	}
)

// check refuses a condition that has a mistake, or that would take too long to compile or run.
// It spoils the tree.
func check(tree *ast.Node, params map[string]any) error {
	// The size comes first, since every other walk takes time in proportion to it.
	if err := checkSize(tree); err != nil {
		return err
	}
	ast.Walk(tree, rangeExpander{})
	if err := checkSize(tree); err != nil {
		return err
	}
	c := checker{params: params}
	ast.Walk(tree, &c)
	return c.err
}

// maxParts bounds the names, values and operators of a condition, and the steps of a pattern.
const maxParts = 2000

func checkSize(tree *ast.Node) error {
	var parts partCounter
	if ast.Walk(tree, &parts); parts > maxParts {
		return fmt.Errorf("the condition has more than %d parts once each ?:, range and chain of comparisons is written out; "+
			"simplify it, or split it into several rules", maxParts)
	}
	return nil
}

// A partCounter counts a part each time that it is used. Some operators use one twice, so nesting
// them doubles the count at each level.
type partCounter int

// Visit prunes the tree once it is known to be too large, since a walk cannot be stopped.
func (n *partCounter) Visit(node *ast.Node) {
	if *n++; *n > maxParts {
		*node = &ast.NilNode{}
	}
}

// A checker finds the mistakes that deserve a better message than expr's, or that expr
// would let pass. It keeps the first.
type checker struct {
	params map[string]any
	err    error
}

func (c *checker) Visit(node *ast.Node) {
	if c.err == nil {
		c.err = c.check(*node)
	}
}

func (c *checker) check(node ast.Node) error {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return oneOf("name", n.Value, names)
	case *ast.BuiltinNode:
		return oneOf("function", n.Name, functions)
	case *ast.VariableDeclaratorNode:
		return errors.New("a condition cannot declare names with let; put the value under params")
	case *ast.BinaryNode:
		switch n.Operator {
		case "..":
			return errors.New(`a range can only follow "in", as in idle in 300..3600`)
		case "matches":
			return c.checkPattern(n.Right)
		}
		return cmp.Or(checkComparison(n.Operator, n.Left, n.Right), checkComparison(n.Operator, n.Right, n.Left))
	}
	switch owner, name := memberOf(node); {
	case owner == "signal":
		return oneOf("part of the signal", name, []string{"tier", "confidence"})
	case owner == "labels" && name != table.ColumnName(name):
		return fmt.Errorf("no label can be named %.80q, since names are read as lower-case words; write labels.%.80s",
			name, table.ColumnName(name))
	case owner == "params" && len(c.params) == 0:
		return fmt.Errorf("the policy has no parameters; add a line such as \"params: {%s: 150000}\"", name)
	case owner == "params":
		return oneOf("parameter", name, slices.Sorted(maps.Keys(c.params)))
	}
	return nil
}

// checkPattern refuses a pattern that would be compiled anew on every turn, or is slow to match.
func (c *checker) checkPattern(node ast.Node) error {
	var value any
	if text, ok := node.(*ast.StringNode); ok {
		value = text.Value
	} else if owner, name := memberOf(node); owner == "params" {
		value = c.params[name]
	}
	pattern, ok := value.(string)
	if !ok {
		return errors.New(`"matches" needs text in quotes or a parameter, as in model matches "^claude"`)
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return fmt.Errorf("%.80q is not a pattern: %.200s", pattern, err.Error())
	}
	if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > maxParts {
		return fmt.Errorf("the pattern %.80q has more than %d steps; repeat less", pattern, maxParts)
	}
	return nil
}

func oneOf(what, name string, valid []string) error {
	if slices.Contains(valid, name) {
		return nil
	}
	return &model.UnknownNameError{What: what, Name: name, Valid: valid}
}

// checkComparison refuses to compare a tier or a weekday with text that it can never be, or by order.
func checkComparison(operator string, subject, other ast.Node) error {
	name := subject.String()
	if values[name] == nil {
		return nil
	}
	switch operator {
	case "<", "<=", ">", ">=":
		return fmt.Errorf("%s is text, so %s would compare it by the alphabet; list the values, as in %s in [%q, %q]",
			name, operator, name, values[name][0], values[name][1])
	case "==", "!=", "in":
		texts := []ast.Node{other}
		if list, ok := other.(*ast.ArrayNode); ok {
			texts = list.Nodes
		}
		for _, node := range texts {
			if text, ok := node.(*ast.StringNode); ok && text.Value != "" && !slices.Contains(values[name], text.Value) {
				return &model.UnknownNameError{What: name, Name: text.Value, Valid: values[name]}
			}
		}
	}
	return nil
}
