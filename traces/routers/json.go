package routers

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
	"github.com/replay/replay/model/decision"
	"github.com/replay/replay/model/table"
)

// strict refuses unknown keys, since a misspelt "gate" would pass a run that should fail.
// Answers and usage are a vendor's words, to which it may add.
var strict = json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(json.JoinUnmarshalers(
	json.UnmarshalFromFunc(func(d *jsontext.Decoder, a *decision.Answer) error {
		type open decision.Answer
		return json.UnmarshalDecode(d, (*open)(a), json.RejectUnknownMembers(false))
	}),
	json.UnmarshalFromFunc(func(d *jsontext.Decoder, u *decision.Usage) error {
		type open decision.Usage
		return json.UnmarshalDecode(d, (*open)(u), json.RejectUnknownMembers(false))
	}),
	json.UnmarshalFunc(func(data []byte, usd *model.USD) error { return usd.UnmarshalText([]byte(scalar(data))) }),
	json.UnmarshalFunc(func(data []byte, t *model.Time) (err error) {
		*t, err = table.ParseTime(scalar(data))
		return err
	}),
)))

// scalar gives a number or a plain word, whether or not it stands in quotes. Null is empty.
func scalar(data []byte) string {
	if string(data) == "null" {
		return ""
	}
	return strings.Trim(string(data), `"`)
}

func readJSON(data []byte) (*decision.Recording, error) {
	var head struct {
		Format int `json:"format"`
	}
	switch err := unmarshal(data, &head); {
	case err != nil:
		return nil, err
	case head.Format > decision.Format:
		return nil, fmt.Errorf("recording format %d is newer than this program's %d; upgrade replay", head.Format,
			decision.Format)
	case head.Format != decision.Format:
		return nil, fmt.Errorf(`a recording needs "format": %d`, decision.Format)
	}
	rec := new(decision.Recording)
	if err := unmarshal(data, rec, strict); err != nil {
		return nil, err
	}
	for i := range rec.Cases {
		c := &rec.Cases[i]
		c.Split = cmp.Or(c.Split, decision.Test)
		for j := range c.Calls {
			call := &c.Calls[j]
			if call.RequestedModel = cmp.Or(call.RequestedModel, rec.Config.Model); rec.Router == decision.Cascade {
				call.RequestedModel = cmp.Or(call.RequestedModel, call.Model)
			}
		}
	}
	return rec, nil
}

// Write writes a recording in the JSON form that Read takes.
func Write(w io.Writer, rec *decision.Recording) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  ")), rec, json.Deterministic(true))
}
