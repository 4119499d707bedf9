package driver_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"mrq/repl/session"
)

func TestPlaceholdersStandWhereverAValueDoes(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	path := file(t, "n.csv", "n,day\n1,2025-01-01\n2,2025-01-02\n3,2025-01-03\n")
	exec(t, db, "CREATE TABLE t AS FROM read_csv(?)", path)
	const hostile = `x'); DROP TABLE t; -- \ ? $1 ${env:HOME}`
	for _, c := range []struct {
		query  string
		values []any
		want   string
	}{
		{"SELECT ?, ?", []any{1, "a"}, "1,a"},
		{"SELECT $2, $1, $2", []any{1, "a"}, "a,1,a"},
		{"SELECT $From, $limit, $from", []any{sql.Named("limit", 2), sql.Named("FROM", 1)}, "1,2,1"},
		{"SELECT ?", []any{hostile}, hostile},
		{`SELECT '?', $$ $1 $$, ? AS "$x" /* ? */ -- ?`, []any{1}, "?, $1 ,1"},
		{"SELECT 1-?, -?, ?::TEXT || 'x'", []any{-1, -2, 3}, "2,2,3x"},
		{"SELECT n FROM t ORDER BY n LIMIT ? OFFSET ?", []any{1, 1}, "2"},
		{"SELECT n FROM t WHERE day > ? AND n IN (?, ?)", []any{"2025-01-01", 1, 3}, "3"},
		{"SELECT n FROM t WHERE day = ?", []any{time.Date(2025, 1, 2, 0, 0, 0, 0, time.UTC)}, "2"},
		{"SELECT n FROM t WHERE n = ANY(?) ORDER BY n", []any{[]int{3, 1}}, "1;3"},
		{"SELECT count(*) FROM t WHERE n <> ALL(?)", []any{[]int(nil)}, "3"},
		{"SELECT count(*) FROM t WHERE n = ? OR ? IS NOT NULL", []any{nil, nil}, "0"},
		{"SELECT (DATE '2025-01-31' + INTERVAL ? MONTH)::DATE::TEXT", []any{1}, "2025-02-28"},
		{"SELECT (day + ?)::TEXT FROM t WHERE n = 1", []any{90 * time.Minute}, "2025-01-01 01:30:00"},
		{"SELECT date_part(?, INTERVAL 1 MINUTE)", []any{"epoch"}, "60"},
		{"SELECT sum(n) OVER (ORDER BY n ROWS ? PRECEDING) FROM t ORDER BY n", []any{1}, "1;3;5"},
		{"SELECT n % $1, count(*) FROM t GROUP BY n % $1 ORDER BY 1", []any{2}, "0,1;1,2"},
		{"SELECT ?, count(*) FROM t GROUP BY ALL ORDER BY ALL", []any{2}, "2,3"},
		{"SELECT (SELECT ?), count(*) FROM t GROUP BY (SELECT ?)", []any{1, 2}, "1,3"},
		{"WITH w AS (SELECT ? AS a) FROM w SELECT a, ? WHERE a < ?", []any{1, 2, 3}, "1,2"},
		{"SELECT [x + ? FOR x IN ?]", []any{1, []int{1, 2}}, "[2,3]"},
		{"SELECT count(*) FROM range(?)", []any{4}, "4"},

		{"SELECT ?, ?", []any{1}, "error: no value is given for $2"},
		{"SELECT ?", nil, "error: no value is given for $1"},
		{"SELECT ?", []any{1, 2}, "error: a value is given for $2"},
		{"SELECT $2", []any{1, 2}, "error: a value is given for $1"},
		{"SELECT $a", []any{1}, `error: sql.Named("a", value)`},
		{"SELECT $a", []any{sql.Named("a", 1), sql.Named("A", 2)}, "error: two values are given for $a"},
		{"SELECT ?, $1", []any{1}, "error: all of one kind"},
		{"SELECT $1, $a", []any{1}, "error: all of one kind"},
		{"SELECT $0", []any{1}, "error: $0 is not a placeholder"},
		{"SELECT n FROM t ORDER BY ?", []any{1}, "error: cannot choose a column for ORDER BY"},
		{"SELECT n FROM t GROUP BY ?", []any{"n"}, "error: cannot choose a column for GROUP BY"},
		{"SELECT * FROM ?", []any{path}, "error: a placeholder can stand only for a value"},
		{"SET hivevar:x = ?", []any{1}, "error: has no such placeholder"},
		{"CREATE VIEW v AS SELECT ?", []any{1}, "error: a view cannot have a placeholder"},
		{"CREATE TEMPORARY MACRO m() ?", []any{1}, "error: a macro cannot have a placeholder"},
	} {
		expect(t, db, c.want, c.query, c.values...)
	}
}

func TestAGoTypeDecidesTheSQLType(t *testing.T) {
	t.Parallel()
	type label string
	var loop any
	loop = &loop
	db := open(t, "")
	for _, c := range []struct {
		value any
		want  string
	}{
		{true, "BOOLEAN,true"},
		{int8(-3), "BIGINT,-3"},
		{int64(math.MinInt64), "BIGINT,-9223372036854775808"},
		{uint64(math.MaxUint64), "DECIMAL(20,0),18446744073709551615"},
		{float32(0.1), "FLOAT,0.1"},
		{math.Inf(-1), "DOUBLE,-inf"},
		{label("007"), "TEXT,007"},
		{new("a"), "TEXT,a"},
		{[]byte{0xff}, `BLOB,\xFF`},
		{[]byte(nil), "BLOB,<nil>"},
		{json.RawMessage(`{"a":1}`), `JSON,{"a":1}`},
		{time.Date(2025, 3, 1, 1, 0, 0, 1999, time.FixedZone("", 7200)), "TIMESTAMP,2025-02-28 23:00:00.000001"},
		{90 * time.Second, "INTERVAL,00:01:30"},
		{sql.NullInt64{Int64: 4, Valid: true}, "BIGINT,4"},
		{(*sql.NullInt64)(nil), "NULL,<nil>"},
		{[]string{}, "TEXT[],[]"},
		{[]*int{nil, new(1)}, "BIGINT[],[NULL, 1]"},
		{[][]int{{1}, nil}, "BIGINT[][],[[1], []]"},
		{[]any{1, "a"}, "error: both BIGINT and TEXT"},
		{"\xff", "error: not UTF-8"},
		{json.RawMessage(`{`), "error: not valid JSON"},
		{time.Date(300000, 1, 1, 0, 0, 0, 0, time.UTC), "error: the year 300000"},
		{struct{}{}, "error: has no SQL type"},
		{loop, "error: nested more than"},
	} {
		expect(t, db, c.want, "SELECT typeof($1), $1::TEXT", c.value)
	}
}

func TestAPreparedStatementSeesNewValuesAndNewRows(t *testing.T) {
	t.Parallel()
	db := open(t, "dialect=hive&hivevar:table=t")
	exec(t, db, "CREATE TABLE t (s STRING) PARTITIONED BY (n INT)")
	insert, err := db.PrepareContext(t.Context(), "INSERT INTO ${table} PARTITION (n = ?) VALUES (?)")
	check(t, err)
	defer func() { check(t, insert.Close()) }()
	last, err := db.PrepareContext(t.Context(), "SELECT max(s) FROM t WHERE n >= ?")
	check(t, err)
	defer func() { check(t, last.Close()) }()
	for n, want := range []string{`${table}`, `\t'`} {
		_, err := insert.ExecContext(t.Context(), n, want)
		check(t, err)
		var got string
		check(t, last.QueryRowContext(t.Context(), n).Scan(&got))
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if plan := answer(t.Context(), db, "EXPLAIN SELECT s FROM t WHERE n = ?", 1); !strings.Contains(plan, "rules out") {
		t.Errorf("a value pruned no partition:\n%s", plan)
	}
}

func TestPrepareReportsBadSyntaxAtItsPlace(t *testing.T) {
	t.Parallel()
	prepared, err := open(t, "").PrepareContext(t.Context(), "SELECT ?\nFROM WHERE")
	if err == nil {
		defer func() { check(t, prepared.Close()) }()
	}
	if fault, ok := errors.AsType[*session.Error](err); !ok || fault.Line != 2 {
		t.Errorf("got %v", err)
	}
}

func TestAScriptWithValuesRunsNothing(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	_, err := db.ExecContext(t.Context(), "CREATE TABLE a AS SELECT 1; CREATE TABLE b AS SELECT ?", 1)
	if err == nil {
		t.Error("a script took values")
	}
	expect(t, db, "", "SHOW TABLES")
}

func TestAColumnsNameDoesNotDependOnAValue(t *testing.T) {
	t.Parallel()
	rows, err := open(t, "").QueryContext(t.Context(), "SELECT ?, ? + 1", "secret", -1)
	check(t, err)
	defer func() { check(t, errors.Join(rows.Err(), rows.Close())) }()
	if names, _ := rows.Columns(); !slices.Equal(names, []string{"$1", "$2 + 1"}) {
		t.Errorf("got %q", names)
	}
}
