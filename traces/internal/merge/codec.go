package merge

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces/internal/record"
)

// This file turns calls into the bytes of a spill's records and back. An import's memo holds
// parts in the same form, so a change to that of a call or a part needs a new version of the memo.

// Bits of the byte that says what an encoded call holds.
const (
	hasPartial = 1 << iota
	hasCompacted
	hasNames // its texts differ from those of the call before
	hasLabels
	hasEdge
	hasJev
	hasFailed
	hasReply
)

// Bits of the byte that says which of its rarer parts a call holds.
const (
	isUndated = 1 << iota
	hasExplicitCache
	hasAudio
	hasLogged
)

func bit(set bool, value byte) byte {
	if set {
		return value
	}
	return 0
}

type encoder []byte

func (e *encoder) number(n int64) { *e = binary.AppendVarint(*e, n) }

// texts and counts append to a copy of the slice, which can stay in registers.
func (e *encoder) texts(texts ...string) {
	data := *e
	for _, text := range texts {
		data = append(binary.AppendVarint(data, int64(len(text))), text...)
	}
	*e = data
}

func (e *encoder) counts(counts ...model.Count) {
	data := *e
	for _, n := range counts {
		data = binary.AppendVarint(data, n.Or(-1))
	}
	*e = data
}

func (e *encoder) amount(usd *model.USD) {
	high, low := usd.Units()
	e.number(high)
	e.number(int64(low))
}

func (e *encoder) calls(calls []model.Call) {
	e.number(int64(len(calls)))
	before := new(model.Call)
	for i := range calls {
		e.call(&calls[i], before)
		before = &calls[i]
	}
}

// call appends c, leaving out what it shares with the call before.
func (e *encoder) call(c, before *model.Call) {
	names := c.Thread != before.Thread || c.Turn != before.Turn || c.Model != before.Model ||
		c.ServiceTier != before.ServiceTier ||
		c.Region != before.Region || c.ReadFrom != before.ReadFrom
	labels := !slices.Equal(c.Labels, before.Labels)
	has := bit(c.OutputPartial, hasPartial) | bit(c.Compacted, hasCompacted) | bit(names, hasNames) | bit(labels, hasLabels) |
		bit(c.Edge != nil, hasEdge) | bit(c.Jev != nil, hasJev) | bit(c.Jev != nil && c.Jev.Failed, hasFailed) |
		bit(c.Reply != nil, hasReply)
	rare := bit(c.Undated, isUndated) | bit(c.ExplicitCache, hasExplicitCache) | bit(c.Audio != nil, hasAudio) |
		bit(c.Logged != nil, hasLogged)
	*e = append(*e, has, rare, byte(c.Effort)<<4|byte(c.Override), byte(c.Kind)<<4|byte(c.Status))
	e.number(int64(c.Time - before.Time))
	e.texts(c.ID)
	e.counts(c.Uncached, c.CacheRead, c.CacheWrite, c.CacheWriteLong, c.Output, c.Reasoning, c.WebSearches, c.LatencyMS,
		c.FirstOutputMS)
	if names {
		e.texts(c.Thread, c.Turn, c.Model, c.ServiceTier, c.Region, c.ReadFrom)
	}
	if labels {
		e.number(int64(len(c.Labels)))
		for _, l := range c.Labels {
			e.texts(l.Name, l.Value)
		}
	}
	if c.Edge != nil {
		e.amount(c.Edge)
	}
	if c.Logged != nil {
		e.amount(c.Logged)
	}
	if c.Audio != nil {
		e.counts(c.Audio.Input, c.Audio.Output)
	}
	if r := c.Reply; r != nil {
		e.counts(r.TextBytes, r.ToolInputBytes, r.SignatureBytes, r.Tools)
	}
	if s := c.Jev; s != nil {
		e.number(int64(s.Tier))
		e.counts(s.Tokens, s.LatencyMS)
		for _, score := range []model.Score{s.Confidence, s.Complexity, s.Reasoning} {
			e.number(int64(math.Float64bits(score.Or(-1))))
		}
	}
}

// A decoder reads what an encoder wrote. Its texts share one allocation.
type decoder string

func (d *decoder) byte() byte {
	b := (*d)[0]
	*d = (*d)[1:]
	return b
}

func (d *decoder) number() int64 {
	var zigzag uint64
	for i, data := 0, *d; ; i++ {
		if zigzag |= uint64(data[i]&0x7f) << (7 * i & 63); data[i] < 0x80 {
			*d = data[i+1:]
			return int64(zigzag>>1) ^ -int64(zigzag&1)
		}
	}
}

func (d *decoder) text() string {
	n := d.number()
	text := (*d)[:n]
	*d = (*d)[n:]
	return string(text)
}

func (d *decoder) count() model.Count {
	if n := d.number(); n >= 0 {
		return model.CountOf(n)
	}
	return model.Count{}
}

func (d *decoder) amount() *model.USD { return new(model.USDOfUnits(d.number(), uint64(d.number()))) }

func (d *decoder) score() model.Score {
	if score := math.Float64frombits(uint64(d.number())); score >= 0 {
		return model.ScoreOf(score)
	}
	return model.Score{}
}

// call turns c, which holds the call before, into the next one.
func (d *decoder) call(c *model.Call) {
	has, rare, levels, states := d.byte(), d.byte(), d.byte(), d.byte()
	c.Undated, c.ExplicitCache = rare&isUndated != 0, rare&hasExplicitCache != 0
	c.OutputPartial, c.Compacted = has&hasPartial != 0, has&hasCompacted != 0
	c.Effort, c.Override = model.Effort(levels>>4), model.Tier(levels&15)
	c.Kind, c.Status = model.Kind(states>>4), model.Status(states&15)
	c.Time += model.Time(d.number())
	c.ID = d.text()
	c.Uncached, c.CacheRead, c.CacheWrite, c.CacheWriteLong = d.count(), d.count(), d.count(), d.count()
	c.Output, c.Reasoning, c.WebSearches, c.LatencyMS, c.FirstOutputMS = d.count(), d.count(), d.count(), d.count(), d.count()
	if has&hasNames != 0 {
		c.Thread = d.text()
		c.Turn = d.text()
		c.Model = d.text()
		c.ServiceTier = d.text()
		c.Region = d.text()
		c.ReadFrom = d.text()
	}
	if has&hasLabels != 0 {
		c.Labels = nil
		for range d.number() {
			c.Labels = append(c.Labels, model.Label{Name: d.text(), Value: strings.Clone(d.text())})
		}
	}
	c.Edge, c.Logged, c.Audio, c.Reply, c.Jev = nil, nil, nil, nil, nil
	if has&hasEdge != 0 {
		c.Edge = d.amount()
	}
	if rare&hasLogged != 0 {
		c.Logged = d.amount()
	}
	if rare&hasAudio != 0 {
		c.Audio = &model.Audio{Input: d.count(), Output: d.count()}
	}
	if has&hasReply != 0 {
		c.Reply = &model.Reply{TextBytes: d.count(), ToolInputBytes: d.count(), SignatureBytes: d.count(), Tools: d.count()}
	}
	if has&hasJev != 0 {
		c.Jev = &model.Signal{Failed: has&hasFailed != 0, Tier: model.Tier(d.number()), Tokens: d.count(), LatencyMS: d.count(),
			Confidence: d.score(), Complexity: d.score(), Reasoning: d.score()}
	}
}

// content gives text that is equal for two calls only if they are.
func content(c *model.Call) string {
	e := make(encoder, 0, 256)
	e.call(c, &model.Call{})
	return string(e)
}

// row appends a row with all that is known of where it stands.
func (e *encoder) row(r *row) {
	e.texts(r.session)
	for _, n := range [...]int{r.File, r.Store, r.position, r.sessionRows} {
		e.number(int64(n))
	}
	*e = append(*e, byte(r.standing), bit(r.Held, 1)|bit(r.fresh, 2)|bit(r.old, 4)|bit(r.renamed, 8))
	e.call(&r.Call, &model.Call{})
}

func (d *decoder) row() *row {
	r := &row{session: d.text()}
	r.File, r.Store, r.position, r.sessionRows = int(d.number()), int(d.number()), int(d.number()), int(d.number())
	r.standing = record.Standing(d.byte())
	flags := d.byte()
	r.Held, r.fresh, r.old, r.renamed = flags&1 != 0, flags&2 != 0, flags&4 != 0, flags&8 != 0
	d.call(&r.Call)
	return r
}

func (e *encoder) part(group string, p *record.Part) {
	*e = append(*e, bit(p.CacheApart, 1))
	if e.texts(group, p.ID, p.Parent, p.Session, p.Role, p.Name, p.Writer); p.Call != nil {
		e.call(p.Call, &model.Call{})
	}
}

// part fills p, and gives its group. If the part has a call, that is put in call.
func (d *decoder) part(p *record.Part, call *model.Call) (group string) {
	p.CacheApart, group = d.byte() != 0, d.text()
	p.ID, p.Parent, p.Session, p.Role, p.Name, p.Writer = d.text(), d.text(), d.text(), d.text(), d.text(), d.text()
	if len(*d) > 0 {
		*call, p.Call = model.Call{}, call
		d.call(call)
	}
	return group
}
