package driver_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"

	_ "mrq/repl/driver"
)

func Example() {
	db, err := sql.Open("mrq", "memory_limit=1GB")
	if err != nil {
		log.Fatal(err)
	}
	var total int
	err = db.QueryRowContext(context.Background(), "SELECT sum(range) FROM range(?) WHERE range > ?", 5, 2).Scan(&total)
	fmt.Println(total, err, db.Close())
	// Output: 7 <nil> <nil>
}
