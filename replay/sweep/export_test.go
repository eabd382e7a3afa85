package sweep

import "github.com/replay/replay/replay/internal/evidence"

// HeldOut reports whether a session plays no part in a recommendation.
func HeldOut(session string) bool { return splitOf(evidence.Hash(session)) == test }
