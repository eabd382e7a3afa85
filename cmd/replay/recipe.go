package main

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"
)

// recipeFlags decide the figures, so every shard of a job must have the same ones.
func recipeFlags() []cli.Flag {
	return slices.Concat(replayFlags(), groupingFlags(), evidenceFlags(), []cli.Flag{varyFlag(), calibrationFlag()})
}

// A recipe is the values of recipeFlags, with the text of the files that they name. A shard's
// part carries it, so that a merge needs neither flags nor files.
type recipe struct {
	Flags map[string][]string
	Files map[string][]byte
}

// recipe gives the task's own, once its job has read its flags.
func (t *task) recipe() *recipe {
	r := &recipe{Flags: map[string][]string{}, Files: t.files}
	for _, flag := range recipeFlags() {
		name := flag.Names()[0]
		if _, repeats := flag.(*cli.StringSliceFlag); repeats {
			r.Flags[name] = t.StringSlice(name)
		} else if value := t.String(name); value != "" {
			r.Flags[name] = []string{value}
		}
	}
	// Columns are kept when traces are read, and one that no other flag names changes no figure.
	delete(r.Flags, "keep-column")
	return r
}

// follow makes the task what it would be if a recipe's flags had been typed.
func (t *task) follow(r *recipe) error {
	for name, values := range r.Flags {
		for _, value := range values {
			if err := t.Set(name, value); err != nil {
				return fmt.Errorf("the parts' --%s: %w", name, err)
			}
		}
	}
	maps.Copy(t.files, r.Files)
	return t.readEngine()
}

// differsFrom names what two recipes disagree on, if anything.
func (r *recipe) differsFrom(other *recipe) string {
	differs := func(flag string) bool {
		return !slices.EqualFunc(r.Flags[flag], other.Flags[flag], func(a, b string) bool {
			if text, isFile := r.Files[a]; isFile {
				// Folders differ from one machine to the next, and a report does not name a calibration's file.
				return bytes.Equal(text, other.Files[b]) && (filepath.Base(a) == filepath.Base(b) || flag == "calibration")
			}
			return a == b && other.Files[b] == nil
		})
	}
	switch {
	case differs("policy") || differs("set"):
		return "policies"
	case differs("prices") || differs("prices-at"):
		return "prices"
	case differs("calibration"):
		return "calibrations"
	case slices.ContainsFunc(recipeFlags(), func(f cli.Flag) bool { return differs(f.Names()[0]) }):
		return "flags"
	}
	return ""
}
