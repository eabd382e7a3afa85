package policy

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/replay/replay/model"
)

//go:embed builtin
var builtins embed.FS

// A family is one sort of policy: its keys, and a folder of built-in files.
type family[P any] struct {
	folder string
	keys   func(*P) keys
}

func (f family[P]) names() []string {
	// The pattern is well formed, which leaves Glob no way to fail.
	names, _ := fs.Glob(builtins, path.Join("builtin", f.folder, "*.yaml"))
	for i, name := range names {
		names[i] = stem(name)
	}
	return names
}

// Summary says in a line what a built-in policy of any sort is for.
func Summary(name string) string {
	folders, _ := builtins.ReadDir("builtin")
	for _, folder := range folders {
		if data, err := builtins.ReadFile(path.Join("builtin", folder.Name(), name+".yaml")); err == nil {
			comment, _, _ := strings.Cut(string(data), "\n")
			return strings.TrimSpace(strings.TrimPrefix(comment, "#"))
		}
	}
	return ""
}

func (f family[P]) builtin(name string) (P, error) {
	if !slices.Contains(f.names(), name) {
		return *new(P), &model.UnknownNameError{What: "policy", Name: name, Valid: f.names()}
	}
	data, err := builtins.ReadFile(path.Join("builtin", f.folder, name+".yaml"))
	if err != nil {
		return *new(P), err
	}
	return f.read(bytes.NewReader(data), name)
}

func (f family[P]) read(r io.Reader, file string) (P, error) {
	entries, err := readYAML(r, file)
	if err != nil {
		return *new(P), err
	}
	return f.resolve(entries, file)
}

// readText reads a file of either form, as its bytes stand.
func readText(r io.Reader, file string) ([]byte, error) {
	const most = 1 << 20
	text, err := io.ReadAll(io.LimitReader(r, most+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", file, err)
	case len(text) > most:
		return nil, errTooLarge(file)
	}
	return text, nil
}

// resolve applies a file's entries to the policy that it extends.
func (f family[P]) resolve(entries []entry, file string) (p P, err error) {
	extends := slices.IndexFunc(entries, func(e entry) bool { return e.key == "extends" })
	if extends >= 0 {
		if p, err = f.builtin(entries[extends].value); err != nil {
			return p, fmt.Errorf("%s:%d: extends: %w", file, entries[extends].line, err)
		}
	}
	// Rules come last, since they read the parameters wherever those stand.
	isRules := func(e entry) bool { return e.key == rulesName }
	if i := slices.IndexFunc(entries, isRules); i >= 0 {
		entries = append(slices.Concat(entries[:i], entries[i+1:]), entries[i])
	}
	ks := f.keys(&p)
	for _, e := range entries {
		if e.key == "extends" {
			continue
		}
		if err := ks.setEntry("policy key", e); err != nil {
			if inner, ok := errors.AsType[lineError](err); ok && e.items != nil {
				e.line = inner.line
			}
			return p, fmt.Errorf("%s:%d: %w", file, e.line, err)
		}
	}
	if extends >= 0 {
		return p, nil
	}
	for _, k := range ks {
		if k.unset != "" || k.member != nil {
			continue
		}
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.key == k.name }) {
			return p, fmt.Errorf("%s: key %q is not set; "+
				"set every key, or inherit the rest with a line \"extends: NAME\" (one of %s)",
				file, k.name, strings.Join(f.names(), ", "))
		}
	}
	return p, nil
}

// stem gives a file's name without its folder and its YAML extension.
func stem(file string) string {
	name := filepath.Base(file)
	if ext := strings.ToLower(filepath.Ext(name)); ext == ".yaml" || ext == ".yml" || ext == ".json" {
		return name[:len(name)-len(ext)]
	}
	return name
}

// WriteYAML writes settings as a policy file, each key under its help.
func WriteYAML(w io.Writer, settings []Setting) error {
	var b strings.Builder
	for _, s := range settings {
		if s.Help != "" {
			fmt.Fprintf(&b, "# %s\n", s.Help)
		}
		if s.Key != rulesName {
			fmt.Fprintf(&b, "%s: %s\n", yamlScalar(s.Key), yamlScalar(s.Value))
		} else if err := writeRules(&b, s.Value); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

// writeRules writes the text of the key rules with a line for each key of each rule.
func writeRules(b *strings.Builder, text string) error {
	items, err := readRules(text)
	b.WriteString(rulesName + ":\n")
	for _, item := range items {
		indent := "  - "
		for _, e := range item {
			fmt.Fprintf(b, "%s%s: %s\n", indent, e.key, yamlScalar(e.value))
			indent = "    "
		}
	}
	return err
}

// Changes lists the settings of after that differ from those of before, which must be of the
// same sort of policy. An optional key that only before has is listed at its default.
func Changes(before, after []Setting) []Setting {
	var changes []Setting
	was, is := Map(before), Map(after)
	for _, s := range after {
		if old, had := was[s.Key]; !had || s.Value != old {
			changes = append(changes, s)
		}
	}
	for _, s := range before {
		if _, has := is[s.Key]; !has {
			v, _ := new(Policy).keys().find("policy key", s.Key)
			changes = append(changes, Setting{Key: s.Key, Value: cmp.Or(v.unset, off), Help: s.Help})
		}
	}
	return changes
}

// Map gives the values of settings by key.
func Map(settings []Setting) map[string]string {
	m := make(map[string]string, len(settings))
	for _, s := range settings {
		m[s.Key] = s.Value
	}
	return m
}
