package table_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/replay/replay/model/table"
)

func ExampleReader() {
	saved := "Runs of March;;\r\n\r\nTask;Cost (USD);Day\r\nT01;0,25;31.03.2026\r\nT02;1,5;03/04/2026\r\n"
	rows, err := table.NewReader(strings.NewReader(saved), "runs.csv", table.Schema{Required: []string{"task", "cost_usd"}})
	if err != nil {
		log.Fatal(err)
	}
	task, cost, day := rows.Index("task"), rows.Index("cost_usd"), rows.Index("day")
	for rows.Next() {
		if day := rows.Date(day); rows.Err() == nil {
			fmt.Println(rows.Text(task), rows.USD(cost), day)
		}
	}
	fmt.Println(rows.Err())
	// Output:
	// T01 0.25 2026-03-31
	// runs.csv, row 5, column day: "03/04/2026" is ambiguous: the day or the month could come first; write the year first, as in 2026-03-04 or 2026-03-04T15:30:00Z
}

func ExampleWriter() {
	w := table.NewWriter(os.Stdout)
	w.Text("=1+1")
	w.Number("-0.25")
	w.EndRow()
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
	// Output: '=1+1,-0.25
}
