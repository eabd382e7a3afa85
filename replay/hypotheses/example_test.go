package hypotheses_test

import (
	"context"
	"fmt"
	"log"

	"github.com/replay/replay/model/policy"
	"github.com/replay/replay/replay/hypotheses"
	"github.com/replay/replay/scenarios"
)

// Sessions that resume or compact settle H5, and are too few to settle H2.
func ExampleRun() {
	source, err := scenarios.Generate(scenarios.Options{Scenarios: []string{"S5", "S7"}})
	if err != nil {
		log.Fatal(err)
	}
	p, err := policy.Builtin("v1.1")
	if err != nil {
		log.Fatal(err)
	}
	all, err := hypotheses.Run(context.Background(), source, hypotheses.Options{Policy: p})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(all[1].ID, all[1].Verdict)
	fmt.Println(all[4].ID, all[4].Verdict)
	// Output:
	// H2 needs-live-runs
	// H5 supported
}
