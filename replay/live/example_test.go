package live_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/replay/replay/model/report"
	"github.com/replay/replay/replay/live"
)

func ExamplePlan() {
	plan, err := live.Plan(context.Background(), live.PlanOptions{Tasks: []report.Task{{ID: "fix-login"}, {ID: "add-index"}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(plan.Schedule), "runs of", plan.Arms)
	fmt.Println("a claim takes about", *plan.TasksNeeded, "tasks")
	// Output:
	// 48 runs of [fixed-strong fixed-balanced effort-only v1.1]
	// a claim takes about 314 tasks
}

func ExampleJudge() {
	runs, err := live.ReadRuns(strings.NewReader(`task,arm,accepted,cost_usd
fix-login,router,true,0.40
fix-login,fixed-strong,true,1.00
`), "runs.csv")
	if err != nil {
		log.Fatal(err)
	}
	v, err := live.Judge(context.Background(), runs, live.Options{Arm: "router", Baselines: []string{"fixed-strong"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("saved %v%%; claim: %s (%s)\n", *v.Comparisons[0].Cost.SavingPct, v.Claim, v.Outcome)
	// Output: saved 60%; claim: none (lacks-evidence)
}
