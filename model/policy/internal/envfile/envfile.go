// Package envfile finds and changes the variables of a .env file, as Node.js reads one: the last
// value of a name counts, a # starts a comment, and quotes may span lines. Nothing is escaped,
// and no $ is expanded.
//
// Such a file holds secrets, so no error of this package quotes it.
package envfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/replay/replay/model/table"
)

// Named reports whether a path is that of a .env file, such as .env, router.env or .env.production.
func Named(path string) bool {
	parts := strings.Split(strings.ToLower(filepath.Base(path)), ".")
	return slices.Contains(parts[1:], "env") && !slices.Contains([]string{"yaml", "yml", "json", "csv"}, parts[len(parts)-1])
}

var assignment = regexp.MustCompile(`(?m)^[ \t]*(export[ \t]+\w+|[A-Z][A-Z0-9_]*)[ \t]*=([^=]|$)`)

// Is reports whether a file is a .env file, by its name or else by its text. Another reader would
// refuse it with a message that quotes a line.
func Is(text []byte, path string) bool {
	decoded, _ := io.ReadAll(table.Decode(bytes.NewReader(text))) // What could be decoded is enough to tell.
	return Named(path) || assignment.Match(decoded)
}

// Stem gives a short name for a file: router for router.env, production for .env.production, and env for .env.
func Stem(path string) string {
	parts := slices.DeleteFunc(strings.Split(filepath.Base(path), "."), func(part string) bool {
		return part == "" || strings.EqualFold(part, "env")
	})
	if len(parts) == 0 {
		return "env"
	}
	return strings.Join(parts, ".")
}

// A Statement is a line that is neither blank nor a comment, with any lines that its quotes take in.
type Statement struct {
	Line int
	// Name is all that comes before the =, less "export". On a faulty line it may be any text.
	Name string
	// Raw is the value as it is written, with its quotes.
	Raw string

	assigns        bool   // the line has an =
	rest           string // what follows the value on its line
	start, valueAt int    // offsets in the file
}

// statement only finds where each statement stands, which the library does not tell.
var statement = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([^\s=#][^=\r\n]*)` +
	`(?:=[ \t]*("[^"]*"|'[^']*'|` + "`[^`]*`" + `|[^#\r\n]*)([^\r\n]*))?`)

var loneReturn = regexp.MustCompile(`\r[^\r\n]`)

// Parse lists the statements of a file.
func Parse(text []byte) ([]Statement, error) {
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("it is UTF-16 or no text at all, and the router would find no setting in it; save it as UTF-8")
	case loneReturn.Match(text):
		return nil, errors.New("its lines end in CR alone, and the router would take them for one; save it with LF or CRLF")
	}
	var all []Statement
	source, line, counted := string(text), 1, 0
	for _, at := range statement.FindAllStringSubmatchIndex(source, -1) {
		line, counted = line+strings.Count(source[counted:at[0]], "\n"), at[0]
		s := Statement{Line: line, Name: strings.TrimRight(source[at[2]:at[3]], " \t"), start: at[0], assigns: at[4] >= 0}
		if s.assigns {
			s.Raw, s.rest, s.valueAt = strings.TrimRight(source[at[4]:at[5]], " \t"), source[at[6]:at[7]], at[4]
		}
		if !strings.HasPrefix(s.Name, ByteOrderMark+"#") {
			all = append(all, s)
		}
	}
	return all, nil
}

// ByteOrderMark is what some editors put before a file's first line. Node.js takes it for a part of the name.
const ByteOrderMark = "\ufeff"

// Value gives the statement's value, without quotes or surrounding space. It refuses what a shell,
// Node.js and the library would each read in their own way.
func (s *Statement) Value() (string, error) {
	rest, raw := strings.TrimSpace(s.rest), s.Raw
	switch {
	case !s.assigns:
		return "", errors.New("has no =; write NAME=VALUE")
	case strings.Contains(raw, "$"):
		return "", errors.New("has a $, which the router does not expand; write the value itself")
	case strings.Contains(raw, `\`):
		return "", errors.New("has a backslash, which the router does not take for an escape; " +
			"put the value in single quotes instead")
	case rest != "" && rest[0] != '#':
		return "", errors.New("goes on after its closing quote, where the router stops reading; " +
			"put the whole value in single quotes")
	}
	values, err := godotenv.Unmarshal("VALUE=" + strings.ReplaceAll(raw, "`", "'"))
	if err != nil {
		return "", errors.New("has a quote that is not closed; close it")
	}
	return strings.TrimSpace(values["VALUE"]), nil
}

// Set gives the file with a new value for one variable, and every other byte as it was. The value
// must hold no single quote. If it is empty, the variable's lines become comments.
func Set(text []byte, name, value string) ([]byte, error) {
	all, err := Parse(text)
	if err != nil {
		return nil, err
	}
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	if strings.ContainsAny(value, "\" #\n") {
		value = "'" + strings.ReplaceAll(value, "\n", newline) + "'"
	}
	for _, s := range slices.Backward(all) {
		if s.Name != name || !s.assigns {
			continue
		}
		end := s.valueAt + len(s.Raw)
		if value != "" {
			return slices.Concat(text[:s.valueAt], []byte(value), text[end:]), nil
		}
		comment := "# " + strings.ReplaceAll(string(text[s.start:end]), "\n", "\n# ")
		text = slices.Concat(text[:s.start], []byte(comment), text[end:])
	}
	if value == "" {
		return text, nil
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = slices.Concat(text, []byte(newline))
	}
	return fmt.Appendf(slices.Clip(text), "%s=%s%s", name, value, newline), nil
}
