package savings

import (
	"github.com/replay/replay/model"
	"github.com/replay/replay/model/report"
)

// sums add up the tokens of all sessions, and apart from them those of the sessions in
// which every token has a price, and a count that is logged or can be estimated.
type sums struct {
	all, priced              routeTokens
	sessions, pricedSessions int64
	partialCalls             int64 // of the priced sessions, whose output was logged only in part
}

func newSums() *sums { return &sums{all: routeTokens{}, priced: routeTokens{}} }

// addSession adds the tokens of one session, and reports whether they can all be
// priced. A session with no counted call is no part of the share.
func (s *sums) addSession(session routeTokens, opts *Options) (priced bool) {
	if len(session) == 0 {
		return true
	}
	s.all.add(session)
	s.sessions++
	partial := session.acceptPartial()
	if priced = len(session.price(opts).flaws()) == 0; priced {
		s.priced.add(session)
		s.pricedSessions, s.partialCalls = s.pricedSessions+1, s.partialCalls+partial
	}
	return priced
}

func (s *sums) add(t *sums) {
	s.all.add(t.all)
	s.priced.add(t.priced)
	s.partialCalls += t.partialCalls
	s.sessions, s.pricedSessions = s.sessions+t.sessions, s.pricedSessions+t.pricedSessions
}

// report gives the estimate for all sessions or, if there is none, that for the priced ones.
func (s *sums) report(opts *Options, flaws []string) *report.Savings {
	whole := s.all.estimate(opts, flaws)
	if s.pricedSessions == s.sessions && s.partialCalls == 0 && len(flaws) == 0 || s.pricedSessions == 0 {
		return whole
	}
	part := s.priced.estimate(opts, nil)
	if part.SavedUSD == nil {
		whole.NoEstimate = append(whole.NoEstimate, report.Sprintf("in the %d of %d sessions that can be priced, %s",
			s.pricedSessions, s.sessions, part.NoEstimate[0]))
		return whole
	}
	tokens, rerouted := s.priced.count(opts)
	allTokens, allRerouted := s.all.count(opts)
	whole.Priced = &report.PricedSavings{
		Sessions: s.pricedSessions, AllSessions: s.sessions,
		SessionsPct:  report.Percent(float64(s.pricedSessions), float64(s.sessions)),
		TokensPct:    report.Percent(float64(tokens), float64(allTokens)),
		ReroutedPct:  report.Percent(float64(rerouted), float64(allRerouted)),
		PartialCalls: s.partialCalls,
		SavedUSD:     *part.SavedUSD, BaselineUSD: *part.BaselineUSD, ServedUSD: *part.ServedUSD, SavedPct: part.SavedPct,
		Routes: part.Routes,
	}
	return whole
}

// count gives the known tokens, and those that were served on another model than their baseline.
func (t routeTokens) count(opts *Options) (tokens, rerouted int64) {
	for r, u := range t {
		n := u.tokens.Prompt() + u.tokens[model.Output]
		if tokens += n; opts.name(r.baseline) != opts.name(r.served) {
			rerouted += n
		}
	}
	return tokens, rerouted
}
