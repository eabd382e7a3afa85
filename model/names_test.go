package model_test

import (
	"strings"
	"testing"

	"github.com/replay/replay/model"
)

func TestOnlyACloseNameIsOffered(t *testing.T) {
	valid := strings.Fields("import demo sweep explain prices savings generate verify hypotheses claude-opus-4-6")
	for name, want := range map[string]string{
		"imprt": "import", "dmeo": "demo", "Sweeps": "sweep", "hypothesis": "hypotheses", "opus-4-6": "claude-opus-4-6",
		"temp": "", "logs": "", "e": "", "": "", "llama-3-70b": "", "claude-nova-4-6": "",
	} {
		message := (&model.UnknownNameError{What: "word", Name: name, Valid: valid}).Error()
		_, offered, _ := strings.Cut(message, "did you mean ")
		if got := strings.Trim(offered, `"?`); got != want {
			t.Errorf("%s; want it to offer %q", message, want)
		}
	}
}
