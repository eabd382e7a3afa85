package tally

import "github.com/replay/replay/model"

// A BriefBill holds the figures that every arm keeps for some calls. This and Bill have the
// meanings that replay.Bill gives to the same names.
type BriefBill struct {
	Known                                    model.USD
	UnknownCalls, RoutedUnknown, Unlogged    int64
	Unpriced                                 uint64
	Switches, Routed, Signalled, Underserved int64
}

// A Bill is what a collector has added up for some calls of one slice.
type Bill struct {
	BriefBill
	Rebuilds, Effort, Jev, ExtraWork, Pings, Compaction model.USD
	Reduced, Moved, SameTokens                          model.USD
	HiddenLikely, HiddenMost                            model.USD
	EstimatedCalls                                      int64
	// IfEffortSavesNothing is what Known would gain if every effort emitted what was recorded.
	IfEffortSavesNothing model.USD
}

// Books are where a collector puts what it adds up.
type Books struct {
	Bills Bills
	Pairs Pairs // of the session in hand
	Sums  Sums  // over all sessions
}

// Bills take the bills for the slices of the session in hand.
type Bills interface {
	Add(slice int32, b *Bill)
	AddBrief(slice int32, b *BriefBill)
}
