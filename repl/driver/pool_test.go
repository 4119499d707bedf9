package driver_test

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
)

func TestConnectionsShareTablesAndNothingElse(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	a, b := connect(t, db), connect(t, db)
	exec(t, a, fmt.Sprintf(`CREATE EXTERNAL TABLE e LOCATION '%s'; CREATE TABLE t AS FROM e; CREATE VIEW v AS FROM t;
		CREATE TEMP TABLE own AS SELECT 1; SET dialect = 'hive'`, file(t, "e.csv", "n\n1\n")))
	exec(t, b, "INSERT INTO t VALUES (?)", 2)
	expect(t, a, "3,x", `SELECT sum(n), "x" FROM v`)
	expect(t, b, "1", `SELECT "n" FROM e`)
	expect(t, b, "error: unknown table own", "FROM own")
	expect(t, open(t, ""), "error: unknown table t", "FROM t")
}

func TestATableKeepsEveryTypeOfValue(t *testing.T) {
	t.Parallel()
	const values = `SELECT 1.50 AS "A b", DATE '2025-01-01' AS d, TIMESTAMP '2025-01-01 00:00:00.000001' AS ts, '' AS e,
		e'a\n\\N' AS s, INTERVAL 1 DAY AS i, 'a'::BLOB AS b, [1, NULL] AS l, {a: 1} AS r, '[1]'::JSON AS j, NULL AS z`
	db := open(t, "")
	exec(t, db, "CREATE TABLE t AS "+values)
	expect(t, db, answer(t.Context(), db, values), "FROM t")
	expect(t, db, "1.50", `SELECT "A b" FROM t`)
}

func TestConcurrentWritersLoseNoRow(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	db.SetMaxIdleConns(0) // so the table must outlive its connections
	exec(t, db, "CREATE TABLE t (n BIGINT)")
	var writers sync.WaitGroup
	for n := range 6 {
		writers.Go(func() {
			if _, err := db.ExecContext(t.Context(), "INSERT INTO t VALUES (?)", 1<<n); err != nil {
				t.Error(err)
			}
			expect(t, db, "1", "SELECT count(*) FROM t WHERE n = ?", 1<<n)
		})
	}
	writers.Wait()
	expect(t, db, "63", "SELECT sum(n) FROM t")
}

func TestATableTakesRowsWhileItIsReadAndIsFreeOnceItsRowsAreClosed(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	exec(t, db, "CREATE TABLE t AS FROM range(5000)")
	func() {
		rows, err := connect(t, db).QueryContext(t.Context(), "FROM t")
		check(t, err)
		defer func() { check(t, errors.Join(rows.Err(), rows.Close())) }()
		rows.Next()
		exec(t, db, "INSERT INTO t VALUES (1)")
		expect(t, db, "5001", "SELECT count(*) FROM t")
	}()
	exec(t, db, "DROP TABLE t")
}

func TestTablesLastUntilThePoolAndItsConnectionsAreClosed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	db, err := sql.Open("mrq", "temp_dir="+url.QueryEscape(dir))
	check(t, err)
	conn := connect(t, db)
	exec(t, conn, "CREATE TABLE t AS SELECT 1 AS n")
	check(t, conn.Close())
	if kept, _ := os.ReadDir(dir); len(kept) == 0 {
		t.Error("the table is not in temp_dir")
	}
	check(t, db.Close())
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("left %v, %v", left, err)
	}
}

func TestLoadDoesNotMoveAFileToWhereThePoolWouldDeleteIt(t *testing.T) {
	t.Parallel()
	db, path := open(t, "dialect=hive"), file(t, "only-copy", "1\n")
	exec(t, db, "CREATE TABLE t (n INT); LOAD DATA INPATH '"+path+"' INTO TABLE t")
	expect(t, db, "1", "SELECT n FROM t")
	_, err := os.Stat(path)
	check(t, err)
}

func TestAWarehouseOutlivesItsPool(t *testing.T) {
	t.Parallel()
	settings := "warehouse=" + url.QueryEscape(t.TempDir())
	first := open(t, settings)
	exec(t, first, "CREATE TABLE t AS SELECT ? AS n", 7)
	check(t, first.Close())
	expect(t, open(t, settings), "7", "FROM t")
}

func TestOpenRefusesWrongSettings(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"dialect=hive&memory_limt=1GB": "memory_limit",
		"threads=many":                 "threads",
		"threads=1&threads=2":          "more than once",
		"data/shop.db":                 "not name=value",
		"threads=%zz":                  "invalid URL escape",
	} {
		if _, err := sql.Open("mrq", name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if err := open(t, "warehouse="+url.QueryEscape(file(t, "plain", ""))).PingContext(t.Context()); err == nil {
		t.Error("Ping took a file for a warehouse")
	}
}

func TestTransactionsAndCommandsAreRefused(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	if _, err := db.BeginTx(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "no transactions") {
		t.Errorf("got %v", err)
	}
	expect(t, db, "error: each statement stands alone", "BEGIN")
	expect(t, db, "error: AllowScripts", "SELECT TRANSFORM(1) USING 'cat' AS a")
}
