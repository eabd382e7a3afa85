package sweep

import "github.com/replay/replay/replay/internal/stats"

// HeldOut reports whether a session plays no part in a recommendation.
func HeldOut(session string) bool { return splitOf(stats.Hash(session)) == test }
