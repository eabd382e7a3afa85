package condition

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/table"
)

// names are all that a condition may use.
var names = []string{"thread", "turn", "context", "idle", "provider", "model", "tier", "signal", "spent", "hour", "weekday", "labels", "params"}

var (
	tiers    = []string{"fast", "balanced", "strong", "long"}
	weekdays = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}
	// values lists what each name of a closed set can be. Any other text is a slip, which
	// would make a condition that never holds.
	values = map[string][]string{
		"tier": tiers, "signal.tier": tiers, "weekday": weekdays,
	}
)

// A checker finds the mistakes that deserve a better message than expr's, or that expr
// would let pass. It keeps the first.
type checker struct {
	params map[string]any
	err    error
}

func (c *checker) Visit(node *ast.Node) { c.err = cmp.Or(c.err, c.check(*node)) }

func (c *checker) check(node ast.Node) error {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return oneOf("name", n.Value, names)
	case *ast.BuiltinNode:
		return oneOf("function", n.Name, functions)
	case *ast.BinaryNode:
		return cmp.Or(checkComparison(n.Operator, n.Left, n.Right), checkComparison(n.Operator, n.Right, n.Left))
	}
	switch owner, name := memberOf(node); {
	case owner == "signal":
		return oneOf("part of the signal", name, []string{"tier", "confidence"})
	case owner == "labels" && name != table.ColumnName(name):
		return fmt.Errorf("no label can be named %.80q, since names are read as lower-case words; write labels.%.80s", name, table.ColumnName(name))
	case owner == "params" && len(c.params) == 0:
		return fmt.Errorf("the policy has no parameters; add a line such as \"params: {%s: 150000}\"", name)
	case owner == "params":
		return oneOf("parameter", name, slices.Sorted(maps.Keys(c.params)))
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
