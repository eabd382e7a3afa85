package tally

// Books are where a collector puts what it adds up.
type Books interface {
	account(slice int32) (*Bill, *Sums)
	pairs() *Pairs
}

// ArmBooks are one arm's bills for the session in hand, and its sums over all sessions.
type ArmBooks struct {
	Session *Session
	Arm     int
	Pairs   Pairs
	Sums    Sums
}

func (b *ArmBooks) pairs() *Pairs { return &b.Pairs }

func (b *ArmBooks) account(slice int32) (*Bill, *Sums) {
	return &b.Session.Slices[slice].Bills[b.Arm], &b.Sums
}

// SharedBooks take the charges that many arms pay alike, so that they are added up once.
type SharedBooks struct {
	Session *Session
	Sums    Sums

	shared      Pairs
	full, brief []int
	byPair      []*ArmBooks
}

func (b *SharedBooks) pairs() *Pairs { return &b.shared }

func (b *SharedBooks) account(slice int32) (*Bill, *Sums) {
	return &b.Session.Slices[slice].shared, &b.Sums
}

// Join makes an arm one of those that pay the shared charges.
func (b *SharedBooks) Join(arm *ArmBooks, pairs bool) {
	if b.Session.brief[arm.Arm] {
		b.brief = append(b.brief, arm.Arm)
	} else {
		b.full = append(b.full, arm.Arm)
	}
	if pairs {
		b.byPair = append(b.byPair, arm)
	}
}

// ShareOut adds the session's shared bills to those of the arms, and empties them.
func (b *SharedBooks) ShareOut() {
	for _, slice := range b.Session.Slices {
		for _, arm := range b.full {
			slice.Bills[arm].Add(&slice.shared)
		}
		for _, arm := range b.brief {
			slice.Bills[arm].addBrief(&slice.shared)
		}
		slice.shared = Bill{}
	}
	for _, arm := range b.byPair {
		arm.Pairs = append(arm.Pairs, b.shared...)
	}
	b.shared = b.shared[:0]
}
