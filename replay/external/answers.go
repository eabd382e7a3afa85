package external

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay"
)

// maxLabel bounds the bytes of a gate's name, and of a reason.
const maxLabel = 80

// parseGreeting gives the gate's name.
func parseGreeting(line []byte) (string, error) {
	var greeting struct {
		Protocol int    `json:"protocol"`
		Name     string `json:"name"`
	}
	// Unknown keys pass, so that a gate of a later version is told of the version.
	if err := json.Unmarshal(line, &greeting); err != nil || greeting.Protocol == 0 {
		return "", fmt.Errorf(`not a greeting; write {"protocol": %d, "name": "my gate"} first, and any log to standard error`, protocol)
	}
	if greeting.Protocol != protocol {
		return "", fmt.Errorf("it speaks protocol %d, and this program speaks %d", greeting.Protocol, protocol)
	}
	return greeting.Name, checkLabel("name", greeting.Name)
}

// parseAnswer reads the decision on the question of that id. It refuses a key that it does
// not know, since a misspelt effort would otherwise pass for none.
func parseAnswer(line []byte, id int64, newTurn bool) (replay.Answer, error) {
	var a struct {
		ID       int64  `json:"id"`
		Tier     string `json:"tier"`
		Effort   string `json:"effort"`
		Reason   string `json:"reason"`
		AskedJev *bool  `json:"asked_jev"`
	}
	if err := json.Unmarshal(line, &a, json.RejectUnknownMembers(true)); err != nil {
		return replay.Answer{}, errors.New(`not a decision; write only keys such as those of {"id": 1, "tier": "fast", "effort": "low", "reason": "jev", "asked_jev": true}, and any log to standard error`)
	}
	tier, err1 := model.ParseTier(a.Tier)
	effort, err2 := model.ParseEffort(a.Effort)
	switch err := errors.Join(err1, err2); {
	case a.ID != id:
		return replay.Answer{}, fmt.Errorf(`"id" should be %d; answer each turn and call once, with its id, and nothing else`, id)
	case err != nil:
		return replay.Answer{}, err
	case tier == model.NoTier:
		return replay.Answer{}, errors.New(`no "tier"; write fast, balanced, strong or long`)
	case !newTurn:
		return replay.Answer{Tier: tier, Effort: effort, AskedJevAgain: a.AskedJev != nil && *a.AskedJev}, nil
	case a.AskedJev == nil:
		return replay.Answer{}, errors.New(`no "asked_jev"; write true if the gate would have paid for the signal, else false`)
	}
	return replay.Answer{Tier: tier, Effort: effort, Reason: a.Reason, AskedJev: *a.AskedJev}, checkLabel("reason", a.Reason)
}

func checkLabel(key, text string) error {
	if text == "" || len(text) > maxLabel || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return fmt.Errorf("%q should be 1 to %d bytes of printable text", key, maxLabel)
	}
	return nil
}
