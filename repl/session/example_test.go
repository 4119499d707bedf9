package session_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"mrq/repl/session"
)

// A query over a file, read as typed rows.
func Example() {
	s := session.New()
	defer func() { _ = s.Close() }()
	for row, err := range s.Query(context.Background(), "SELECT city, sum(amount) FROM 'testdata/orders.csv' GROUP BY city ORDER BY city") {
		var city string
		var total int
		if err != nil {
			log.Fatal(err)
		}
		if err := row.Scan(&city, &total); err != nil {
			log.Fatal(err)
		}
		fmt.Println(city, total)
	}
	// Output:
	// Lima 42
	// Oslo 5
}

// Each step by itself: parse, plan, explain and run.
func ExampleStatement_Plan() {
	ctx, s := context.Background(), session.New()
	defer func() { _ = s.Close() }()
	statement, err := s.Parse("SELECT city, amount FROM 'testdata/orders.csv' WHERE amount > 20")
	if err != nil {
		log.Fatal(err)
	}
	plan, err := statement.Plan(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Columns())
	fmt.Print(plan.Explain())
	for row, err := range plan.Rows(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Values()...)
	}
	// Output:
	// [{city TEXT} {amount BIGINT}]
	// Job 1      1 map task, no reducers
	//   map      scan orders.csv (city, amount)   3 rows
	//            filter amount > 20               1 row
	// Lima 30
}

// A mistake in the SQL knows its place.
func ExampleError() {
	_, err := session.New().Parse("SELECT 1\nFORM orders")
	if mistake, ok := errors.AsType[*session.Error](err); ok {
		fmt.Println(mistake.Line, mistake.Column, mistake.Message)
	}
	// Output:
	// 2 1 syntax error: unexpected "FORM"; did you mean FROM?
}
