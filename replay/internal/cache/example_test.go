package cache_test

import (
	"fmt"
	"time"

	"github.com/replay/replay/model"
	"github.com/replay/replay/replay/internal/cache"
)

// A thread was recorded on one model. An arm serves its second call on another, and returns.
func Example() {
	strong, fast := cache.KeyOf(0, model.NoEffort), cache.KeyOf(1, model.NoEffort)
	recording := cache.Recording{Short: 5 * time.Minute, Long: time.Hour}
	var store cache.Store
	store.Reset(6)

	for i, key := range []cache.Key{strong, fast, strong} {
		tokens := model.Tokens{model.CacheRead: int64(i) * 10_000, model.CacheWrite: 10_000}
		var call cache.Call
		recording.Next(&cache.Usage{Time: model.Time(0).Add(time.Duration(i) * time.Minute), Key: strong, Tokens: &tokens}, &call)

		source, held := store.Lookup(&call, key)
		if source != cache.Recorded {
			call.Reread(&tokens, held)
		}
		store.Keep(&call, cache.Extent(&tokens), 1)
		fmt.Println(source, tokens[model.CacheRead], tokens.Written())
	}
	// Output:
	// recorded 0 10000
	// shared-prefix 0 20000
	// returned 10000 20000
}
