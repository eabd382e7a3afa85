package replay_test

import (
	"testing"
	"time"

	"github.com/replay/replay/replay"
	"github.com/replay/replay/replay/internal/engine"
	rt "github.com/replay/replay/replay/internal/replaytest"
)

// BenchmarkSideBySidePaths reports how much longer the plain loop takes than the fast path,
// on the real sessions held in memory.
func BenchmarkSideBySidePaths(b *testing.B) {
	sessions := rt.RealSessions(b)
	var mainJob, sweep []replay.Arm
	for kind := replay.Gate; kind <= replay.PerCall; kind++ {
		arm := kind.Under(rt.Policy("v1.1"))
		arm.Range = kind == replay.Gate || kind == replay.FixedStrong || kind == replay.FixedBalanced
		mainJob = append(mainJob, arm)
	}
	for i := range 1000 {
		arm := mainJob[replay.Gate]
		arm.CostOnly, arm.Policy.RemainingTurns, arm.Policy.LockAfterTurns = true, int64(1+i/100), int64(2+i%10*2)
		arm.Policy.UpgradeThreshold = 0.5 + 0.05*float64(i/10%10)
		sweep = append(sweep, arm)
	}
	best := func(arms []replay.Arm) time.Duration {
		least := time.Hour
		for range 5 {
			start := time.Now()
			rt.Must(replay.Run(b.Context(), sessions, replay.Options{Workers: 1}, arms, nil))
			least = min(least, time.Since(start))
		}
		return least
	}
	for name, arms := range map[string][]replay.Arm{"main": mainJob, "sweep": sweep} {
		fast := best(arms)
		for i := range arms {
			engine.KeepPlain(&arms[i])
		}
		plain := best(arms)
		b.ReportMetric(plain.Seconds()/fast.Seconds(), name+"-plain/fast")
		b.ReportMetric(float64(plain)/float64(len(arms))/48_355, name+"-plain-ns/call")
	}
}
