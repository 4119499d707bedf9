package driver_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"mrq/repl/driver"
)

// endless has more rows than any test could wait for.
const endless = "SELECT * FROM range(100000000000)"

func TestColumnTypesDescribeTheValues(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	day := time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		expression, described string
		want                  any
	}{
		{"true", "BOOLEAN", true},
		{"1", "BIGINT", int64(1)},
		{"1.5e0", "DOUBLE", 1.5},
		{"1.5::DECIMAL(30,2)", "DECIMAL(30,2)", "1.50"},
		{"'a'", "TEXT, unbounded", "a"},
		{"'a'::BLOB", "BLOB, unbounded", []byte("a")},
		{"DATE '1969-12-31'", "DATE", day},
		{"TIMESTAMP '1969-12-31 00:00:00.5'", "TIMESTAMP", day.Add(time.Second / 2)},
		{"INTERVAL 90 MINUTE", "INTERVAL", "01:30:00"},
		{"['a', NULL]", "TEXT[]", `["a",null]`},
		{"[1.5]", "DECIMAL[]", "[1.5]"},
		{"{a: 1}", "STRUCT", `{"a":1}`},
		{"MAP {'a': 1}", "MAP", `{"a":1}`},
		{"'[1]'::JSON", "JSON, unbounded", "[1]"},
	} {
		t.Run(c.expression, func(t *testing.T) {
			rows, err := db.QueryContext(t.Context(), "SELECT "+c.expression)
			check(t, err)
			defer func() { check(t, errors.Join(rows.Err(), rows.Close())) }()
			columns, err := rows.ColumnTypes()
			check(t, err)
			described := columns[0].DatabaseTypeName()
			if precision, scale, ok := columns[0].DecimalSize(); ok {
				described += fmt.Sprintf("(%d,%d)", precision, scale)
			}
			if _, ok := columns[0].Length(); ok {
				described += ", unbounded"
			}
			nullable, isKnown := columns[0].Nullable()
			place := reflect.New(columns[0].ScanType())
			rows.Next()
			check(t, rows.Scan(place.Interface()))
			got := place.Elem().Interface()
			if described != c.described || !reflect.DeepEqual(got, c.want) || !nullable || !isKnown {
				t.Errorf("got %#v, of type %s; nullable is %v, %v", got, described, nullable, isKnown)
			}
		})
	}
}

func TestColumnTypesAreThoseAfterWidening(t *testing.T) {
	t.Parallel()
	usual := "3," + strings.Repeat("p", 400) + "\n"
	path := file(t, "late.csv", "n,pad\n"+strings.Repeat(usual, 15000)+"2.25,p\n"+strings.Repeat(usual, 9000))
	db := open(t, "")
	sampled := answer(t.Context(), db, "DESCRIBE SELECT n FROM read_csv(?)", path)
	if !strings.Contains(sampled, "BIGINT") {
		t.Fatalf("the sample found the odd row: %s", sampled)
	}
	rows, err := db.QueryContext(t.Context(), "SELECT min(n) FROM read_csv(?)", path)
	check(t, err)
	defer func() { check(t, errors.Join(rows.Err(), rows.Close())) }()
	columns, err := rows.ColumnTypes()
	check(t, err)
	if name := columns[0].DatabaseTypeName(); name == "BIGINT" {
		t.Errorf("2.25 is described as a %s", name)
	}
}

func TestScanConverts(t *testing.T) {
	t.Parallel()
	var (
		narrow         float32
		bytes          []byte
		interval, null sql.NullString
	)
	row := open(t, "").QueryRowContext(t.Context(), "SELECT 0.1, 'a', INTERVAL 1 SECOND, NULL")
	check(t, row.Scan(&narrow, &bytes, &interval, &null))
	if narrow != 0.1 || string(bytes) != "a" || interval.String != "00:00:01" || null.Valid {
		t.Errorf("got %v, %q, %v and %v", narrow, bytes, interval, null)
	}
}

func TestEveryRowArrivesInOrder(t *testing.T) {
	t.Parallel()
	const count = 10000
	rows, err := open(t, "").QueryContext(t.Context(), "FROM range(?)", count)
	check(t, err)
	defer func() { check(t, rows.Close()) }()
	want := 0
	for ; rows.Next(); want++ {
		var got int
		if check(t, rows.Scan(&got)); got != want {
			t.Fatalf("row %d is %d", want, got)
		}
	}
	if want != count || rows.Err() != nil {
		t.Errorf("%d rows, and then %v", want, rows.Err())
	}
}

func TestClosingOrCancellingStopsAQueryAndFreesItsConnection(t *testing.T) {
	t.Parallel()
	conn := connect(t, open(t, ""))
	for _, cancels := range []bool{false, true} {
		func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			rows, err := conn.QueryContext(ctx, endless)
			check(t, err)
			defer func() { check(t, rows.Close()) }()
			if !rows.Next() {
				t.Fatal(rows.Err())
			}
			expect(t, conn, "error: busy", "SELECT 1")
			if cancels {
				cancel()
				for rows.Next() {
				}
				if !errors.Is(rows.Err(), context.Canceled) {
					t.Errorf("the rows ended with %v", rows.Err())
				}
			}
		}()
		expect(t, conn, "1", "SELECT 1")
	}
}

func TestADeadlineStopsAStatementThatWrites(t *testing.T) {
	t.Parallel()
	conn := connect(t, open(t, ""))
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	_, err := conn.ExecContext(ctx, "CREATE TABLE t AS SELECT max(hash(range)) AS n FROM ("+endless+")")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	expect(t, conn, "", "SHOW TABLES")
}

func TestAnErrorAfterSomeRowsIsNotTakenForTheEnd(t *testing.T) {
	t.Parallel()
	expect(t, open(t, ""), "error: late", "SELECT CASE WHEN range = 9000 THEN error('late') END FROM range(10000)")
}

func TestNoticesReachTheProgram(t *testing.T) {
	t.Parallel()
	var notices []string
	connector, err := driver.NewConnector(driver.Config{OnNotice: func(n string) { notices = append(notices, n) }})
	check(t, err)
	db := sql.OpenDB(connector)
	defer func() { check(t, db.Close()) }()
	expect(t, db, "1", "SELECT count(a) FROM read_csv(?, header = true, on_error = 'skip')",
		file(t, "ragged.csv", "a,b\n1,2\n1,2,3\n"))
	if !strings.Contains(strings.Join(notices, "\n"), "skipped") {
		t.Errorf("got %q", notices)
	}
}
