package usage

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/replay/replay/model"
)

type entry struct {
	Served           string  `json:"served"`
	Baseline         string  `json:"baseline"`
	BeforeUserSwitch bool    `json:"before_user_switch"`
	Routed           *bool   `json:"routed"`
	Usage            *counts `json:"usage"`
}

type counts struct {
	Input   jsontext.Value `json:"input_tokens"`
	Output  jsontext.Value `json:"output_tokens"`
	Read    jsontext.Value `json:"cache_read_input_tokens"`
	Written jsontext.Value `json:"cache_creation_input_tokens"`
	Split   struct {
		Short jsontext.Value `json:"ephemeral_5m_input_tokens"`
		Long  jsontext.Value `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	Others map[string]jsontext.Value `json:",embed"`
}

func readEntry(text jsontext.Value) (model.UsageEntry, error) {
	var e entry
	if err := json.Unmarshal(text, &e); err != nil {
		return model.UsageEntry{}, errors.New(describe(err))
	}
	if e.Usage == nil {
		return model.UsageEntry{}, errors.New(`it has no "usage"`)
	}
	tokens, err := e.Usage.tokens()
	if err == nil && e.Served == "" && tokens != (model.Tokens{}) {
		err = errors.New(`it does not say which model "served" it`)
	}
	if e.Routed != nil && !*e.Routed {
		e.Baseline, e.BeforeUserSwitch = e.Served, false
	}
	return model.UsageEntry{Served: e.Served, Baseline: e.Baseline, FollowsStart: e.BeforeUserSwitch, Tokens: tokens}, err
}

// tokens takes a write that the split leaves out as long, since the router
// launches its agent with one-hour caching.
func (c *counts) tokens() (tokens model.Tokens, err error) {
	if len(c.Others) > 0 && c.Input == nil && c.Output == nil {
		return tokens, errors.New(`its "usage" has neither "input_tokens" nor "output_tokens"`)
	}
	for class, value := range [model.Classes]jsontext.Value{
		model.Uncached: c.Input, model.CacheRead: c.Read, model.Output: c.Output,
		model.CacheWrite: c.Split.Short, model.CacheWriteLong: c.Split.Long,
	} {
		if tokens[class], err = count(value); err != nil {
			return tokens, err
		}
	}
	if c.Written == nil {
		return tokens, nil
	}
	written, err := count(c.Written)
	if err == nil && written < tokens.Written() {
		err = fmt.Errorf("the split of its cache writes adds up to %d, but their total is %d", tokens.Written(), written)
	}
	tokens[model.CacheWriteLong] = written - tokens[model.CacheWrite]
	return tokens, err
}

// count reads a sum. One that is absent has had nothing added to it, but one that
// is null is unknown.
func count(value jsontext.Value) (int64, error) {
	if value == nil {
		return 0, nil
	}
	n, err := model.ParseDecimal(strings.Trim(string(value), `"`))
	if err != nil || !n.IsInteger() || n.IsNegative() || n.IntPart() > maxTokens {
		return 0, fmt.Errorf("%.40q is not a count of tokens from 0 to 10^12", value)
	}
	return n.IntPart(), nil
}
