package session_test

import (
	"database/sql"
	"fmt"
	"iter"
	"strings"
	"testing"
	"time"

	"mrq/repl/session"
)

func scanFirst(rows iter.Seq2[session.Row, error], dest ...any) error {
	for row, err := range rows {
		if err != nil {
			return err
		}
		return row.Scan(dest...)
	}
	return sql.ErrNoRows
}

func TestAStatementCanBeBoundManyTimes(t *testing.T) {
	s := session.New()
	defer func() { _ = s.Close() }()
	statement, err := s.Parse(`SELECT $n + "a" FROM (SELECT 1 AS a)`)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := statement.Plan(t.Context()); err == nil || !strings.Contains(err.Error(), "no value is given for $n") {
		t.Errorf("with no value: %v", err)
	}
	// In Hive's dialect "a" would be text, but the statement keeps the meaning that it had.
	if err := s.Set("dialect", "hive"); err != nil {
		t.Fatal(err)
	}
	for n := range 2 {
		bound, err := statement.Bind(sql.Named("n", n))
		if err != nil {
			t.Fatal(err)
		}
		plan, err := bound.Plan(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var got int
		if err := scanFirst(plan.Rows(t.Context()), &got); got != n+1 || err != nil {
			t.Errorf("with %d: got %d, %v", n, got, err)
		}
	}
}

func TestADecimalGoesBackInAsItCameOut(t *testing.T) {
	s := session.New()
	defer func() { _ = s.Close() }()
	for i, numeral := range []string{"-0.050", "0.0", "12345678901234567890123456789012345.678"} {
		var out, back session.Decimal
		if err := scanFirst(s.Query(t.Context(), "SELECT "+numeral), &out); err != nil {
			t.Fatal(err)
		}
		if err := s.ExecWith(t.Context(), fmt.Sprintf("CREATE TABLE t%d AS SELECT ? AS d", i), out); err != nil {
			t.Fatal(err)
		}
		err := scanFirst(s.QueryWith(t.Context(), fmt.Sprintf("FROM t%d WHERE d = ?", i), out), &back)
		if back.String() != numeral || err != nil {
			t.Errorf("%s came back as %s, %v", numeral, back, err)
		}
	}
}

func TestScanFillsNarrowFloatsBytesAndTheTextOfAnInterval(t *testing.T) {
	s := session.New()
	defer func() { _ = s.Close() }()
	var (
		a, b, c  float32
		bytes    []byte
		text     sql.NullString
		duration sql.Null[time.Duration]
	)
	rows := s.Query(t.Context(), "SELECT 0.1, 0.1e0, 3, 1.50, INTERVAL 1 SECOND, INTERVAL 1 SECOND")
	err := scanFirst(rows, &a, &b, &c, &bytes, &text, &duration)
	got := fmt.Sprintln(a, b, c, string(bytes), text.String, duration.V, err)
	if got != "0.1 0.1 3 1.50 00:00:01 1s <nil>\n" {
		t.Errorf("got %s", got)
	}
	if err := scanFirst(s.Query(t.Context(), "SELECT 1e300"), &a); err == nil {
		t.Errorf("1e300 became the float32 %v", a)
	}
}
