package doc

import (
	"strconv"
	"strings"
)

// Steps are things to do, numbered from 1.
type Steps []Step

// A Step is a thing to do, with the lines that do it.
type Step struct {
	Text  string
	Lines []Line
}

// A Line is code to be copied, after words that say where it goes. The code is never folded or reworded.
type Line struct{ Words, Code string }

func (Steps) block() {}

func (steps Steps) cleaned() (cleaned Steps) {
	for _, step := range steps {
		var lines []Line
		for _, line := range step.Lines {
			lines = append(lines, Line{clean(line.Words), clean(line.Code)})
		}
		cleaned = append(cleaned, Step{clean(step.Text), lines})
	}
	return cleaned
}

func (t terminal) steps(steps Steps) string {
	const indent = "     "
	var lines []string
	for i, step := range steps {
		lines = append(lines, t.wrap(strconv.Itoa(i+1)+". ", step.Text))
		for _, line := range step.Lines {
			if line.Code == "" {
				lines = append(lines, t.wrap(indent, line.Words))
			} else {
				lines = append(lines, indent+line.Words+" "+line.Code)
			}
		}
	}
	return strings.Join(lines, "\n")
}

func markdownSteps(steps Steps) string {
	var lines []string
	for i, step := range steps {
		lines = append(lines, strconv.Itoa(i+1)+". "+escapeLine(step.Text))
		for _, line := range step.Lines {
			if line.Code == "" {
				lines = append(lines, "    - "+escapeLine(line.Words))
				continue
			}
			// Only as many backticks as opened a span of code can close it.
			fence := strings.Repeat("`", strings.Count(line.Code, "`")+1)
			// The words may name the file that the code goes in, which is the same for every user.
			lines = append(lines, "    - "+escapeKeepingPlaces(line.Words)+" "+fence+" "+line.Code+" "+fence)
		}
	}
	return strings.Join(lines, "\n")
}
