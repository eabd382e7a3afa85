package scenarios_test

import (
	"context"
	"fmt"
	"log"

	"github.com/replay/replay/model"
	"github.com/replay/replay/scenarios"
)

func ExampleGenerate() {
	source, err := scenarios.Generate(scenarios.Options{Scenarios: []string{"T09", "S7"}, Sessions: 4, Cache: scenarios.Cold, Seed: 7})
	if err != nil {
		log.Fatal(err)
	}
	err = source.Each(context.Background(), 1, func(_ int, s *model.Session) error {
		fmt.Println(s.ID, s.Calls[0].Model, s.Calls[0].Labels.Get("difficulty"))
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// T09-anthropic-cold-7.1 claude-opus-5-5 hard
	// S7-openai-cold-7.1 gpt-6.1-sol hard
	// T09-openai-cold-7.2 gpt-6.1-sol hard
	// S7-anthropic-cold-7.2 claude-opus-5-5 hard
}
