package traces_test

import (
	"context"
	"fmt"
	"log"

	"github.com/replay/replay/model"
	"github.com/replay/replay/traces"
)

func Example() {
	ctx := context.Background()
	set, err := traces.Open(ctx, []string{"../testdata/traces/calls.csv"}, traces.Options{})
	if err != nil {
		log.Fatal(err)
	}
	sessions, calls := 0, 0
	err = set.Each(ctx, 1, func(_ int, s *model.Session) error {
		sessions, calls = sessions+1, calls+len(s.Calls)
		return nil
	})
	if set.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(calls, "calls in", sessions, "sessions, labelled", set.Info().Labels)
	// Output: 24 calls in 3 sessions, labelled [project source]
}
