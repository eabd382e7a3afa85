package policy

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/replay/replay/model/table"
)

// The limits of a policy file. A real one has 4 KB, 3 levels and no aliases.
const (
	maxFileBytes = 64 << 10
	maxDepth     = 16
	maxAliases   = 100
	maxListItems = 100
)

// An entry is one key of a file, with nested keys joined by dots.
type entry struct {
	key, value string
	line       int
	items      [][]entry // in place of a value, for the list of rules
}

// rulesName is the one key whose value is a list of mappings.
const rulesName = "rules"

// readYAML flattens a YAML mapping to its entries.
func readYAML(r io.Reader, file string) ([]entry, error) {
	text, err := io.ReadAll(io.LimitReader(table.Decode(r), maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(text) > maxFileBytes {
		return nil, errTooLarge(file)
	}
	source := plainSpacing.Replace(string(text))
	tokens := lexer.Tokenize(source)
	if err := checkLimits(tokens); err != nil {
		return nil, fmt.Errorf("%s:%w", file, err)
	}
	parsed, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line := syntax.GetToken().Position.Line
		return nil, fmt.Errorf("%s:%d: %s", file, line, explainSyntax(syntax.GetMessage(), source, line))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	f := flattener{anchors: map[string]string{}, lines: map[string]int{}}
	for _, doc := range parsed.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); doc.Body == nil || directive {
			continue
		}
		if err := f.walk("", doc.Body, 0); err != nil {
			return nil, fmt.Errorf("%s:%w", file, err)
		}
	}
	return f.entries, nil
}

func errTooLarge(file string) error {
	return fmt.Errorf("%s: larger than %d KB, the limit for a policy; is it the right file?", file, maxFileBytes>>10)
}

// plainSpacing undoes Windows line ends, and the no-break spaces that come with pasted text.
var plainSpacing = strings.NewReplacer("\r\n", "\n", "\u00a0", " ")

var conditionLine = regexp.MustCompile(`^[ -]*when: +[^' ]`)

// explainSyntax adds a remedy to the parser's message about a line of the source.
func explainSyntax(message, source string, line int) string {
	lines := strings.Split(source, "\n")
	if line >= 1 && line <= len(lines) && conditionLine.MatchString(lines[line-1]) {
		return message + "; if the condition has quotes, a colon or a \"!\", put all of it in single quotes"
	}
	return strings.ReplaceAll(message, "character '\t'", "a tab") + "; write one \"key: value\" a line, indented with spaces"
}

// checkLimits runs before the parser, whose time grows with the square of the
// nesting.
func checkLimits(tokens token.Tokens) error {
	depth, aliases, onLine, line := 0, 0, 0, 0
	for _, t := range tokens {
		if t.Position.Line != line {
			line, onLine = t.Position.Line, 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth = max(0, depth-1)
		case token.SequenceEntryType, token.MappingKeyType, token.AnchorType, token.TagType:
			onLine++
		case token.AliasType:
			aliases++
		}
		if depth+onLine > maxDepth {
			return fmt.Errorf("%d: nested more than %d deep; a policy needs 3 levels", line, maxDepth)
		}
		if aliases > maxAliases {
			return fmt.Errorf("%d: more than %d aliases; write the values out", line, maxAliases)
		}
	}
	return nil
}

type flattener struct {
	entries []entry
	anchors map[string]string // of single values
	lines   map[string]int    // where each key was set
}

// walk adds the entries under node. Its errors begin with a line number.
func (f *flattener) walk(key string, node ast.Node, depth int) error {
	line := node.GetToken().Position.Line
	mapping, isMapping := node.(*ast.MappingNode)
	switch {
	case depth > maxDepth:
		return fmt.Errorf("%d: nested more than %d deep; a policy needs 3 levels", line, maxDepth)
	case isMapping:
		for _, pair := range mapping.Values {
			name := strings.TrimPrefix(key+"."+pair.Key.GetToken().Value, ".")
			if err := f.walk(name, pair.Value, depth+1); err != nil {
				return err
			}
		}
		return nil
	case key == "":
		return fmt.Errorf("%d: not a list of keys; write one \"key: value\" a line, with a space after the colon", line)
	case f.lines[key] != 0:
		return fmt.Errorf("%d: key %q was already set on line %d; remove one", line, key, f.lines[key])
	}
	f.lines[key] = line
	if list, isList := node.(*ast.SequenceNode); isList && key == rulesName {
		return f.walkItems(entry{key: key, line: line}, list, depth)
	}
	if _, tagged := node.(*ast.TagNode); tagged && key == "when" {
		return fmt.Errorf("%d: YAML does not take a condition that begins with \"!\"; "+
			"put it in single quotes, or write \"not\"", line)
	}
	text, ok := f.text(node)
	if !ok {
		return fmt.Errorf("%d: key %q needs one value or a short list; an alias may stand only for one value", line, key)
	}
	f.entries = append(f.entries, entry{key: key, value: text, line: line})
	return nil
}

// walkItems adds an entry whose value is a list of mappings.
func (f *flattener) walkItems(e entry, list *ast.SequenceNode, depth int) error {
	if len(list.Values) > maxListItems {
		return fmt.Errorf("%d: more than %d rules; join some with \"or\"", e.line, maxListItems)
	}
	for _, node := range list.Values {
		item := flattener{anchors: f.anchors, lines: map[string]int{}}
		if err := item.walk("", node, depth+1); err != nil {
			return err
		}
		if len(item.entries) == 0 {
			return fmt.Errorf("%d: the rule is empty; give it a \"when\", and a tier or another decision",
				node.GetToken().Position.Line)
		}
		e.items = append(e.items, item.entries)
	}
	f.entries = append(f.entries, e)
	return nil
}

// text spells a scalar, or a list of them, as a flag would.
func (f *flattener) text(node ast.Node) (string, bool) {
	list, isList := node.(*ast.SequenceNode)
	if !isList {
		return f.scalar(node)
	}
	if len(list.Values) > maxListItems {
		return "", false
	}
	items := make([]string, len(list.Values))
	for i, item := range list.Values {
		var ok bool
		if items[i], ok = f.scalar(item); !ok {
			return "", false
		}
	}
	return strings.Join(items, ", "), true
}

func (f *flattener) scalar(node ast.Node) (text string, ok bool) {
	switch n := node.(type) {
	case *ast.AnchorNode:
		text, ok = f.scalar(n.Value)
		f.anchors[n.Name.GetToken().Value] = text
	case *ast.AliasNode:
		text, ok = f.anchors[n.Value.GetToken().Value]
	case *ast.LiteralNode:
		text, ok = n.Value.Value, true
	case *ast.NullNode:
		ok = true
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		text, ok = n.GetToken().Value, true
	}
	return text, ok
}

var plainYAML = regexp.MustCompile(`^(\w[\w./-]*|\[[\d., ]*\])$`)

// yamlScalar quotes a value, unless YAML reads it as it stands.
func yamlScalar(text string) string {
	if plainYAML.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	if strings.Contains(text, `"`) && !strings.ContainsFunc(text, func(r rune) bool {
		return r == '\'' || !unicode.IsPrint(r)
	}) {
		return "'" + text + "'"
	}
	return strconv.Quote(text)
}
