package driver_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/jmoiron/sqlx"
)

func TestSqlxWritesAndReadsStructs(t *testing.T) {
	t.Parallel()
	type order struct {
		ID     int
		City   *string
		Amount float32
		Placed time.Time `db:"placed_at"`
	}
	noon := time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	orders := []order{{1, new("Oslo"), 1.5, noon}, {2, nil, 0.25, noon}, {3, new("L'Aquila"), 3, noon.Add(time.Hour)}}
	db := sqlx.NewDb(open(t, ""), "mrq")
	exec(t, db, "CREATE TABLE orders (id BIGINT, city TEXT, amount DECIMAL(9,2), placed_at TIMESTAMP)")
	_, err := db.NamedExecContext(t.Context(),
		"INSERT INTO orders (id, city, amount, placed_at) VALUES (:id, :city, :amount, :placed_at)", orders)
	check(t, err)

	query, values, err := sqlx.In("SELECT * FROM orders WHERE id IN (?) ORDER BY id", []int{2, 3})
	check(t, err)
	var got []order
	check(t, db.SelectContext(t.Context(), &got, db.Rebind(query), values...))
	if !reflect.DeepEqual(got, orders[1:]) {
		t.Errorf("got %v", got)
	}

	byCity, err := db.PrepareNamedContext(t.Context(), "SELECT * FROM orders WHERE city = :city")
	check(t, err)
	defer func() { check(t, byCity.Close()) }()
	var one order
	check(t, byCity.GetContext(t.Context(), &one, orders[0]))
	if !reflect.DeepEqual(one, orders[0]) {
		t.Errorf("got %v", one)
	}
}
