package sqltest_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"mrq/internal/dev/sqltest"
	"mrq/internal/sql/limit"
)

// series joins n copies of a template, in which # is the copy's number from 1, and @ the number before.
func series(n int, template, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(strings.ReplaceAll(template, "#", strconv.Itoa(i+1)), "@", strconv.Itoa(i))
	}
	return strings.Join(parts, separator)
}

func nested(n int, open, middle, closing string) string {
	return series(n, open, "") + middle + strings.Repeat(closing, n)
}

const tenRows = "CREATE VIEW t AS SELECT * FROM range(10) r(a); "

func TestLargeStatementsRun(t *testing.T) {
	t.Parallel()
	count := "SELECT count(*) AS n FROM "
	for name, test := range map[string]struct {
		sql  string
		want int
	}{
		"IN list":         {count + "t WHERE a IN (" + series(200_000, "#", ",") + ")", 9},
		"IN list of rows": {count + "t WHERE (a, nullif(a, 3)) NOT IN ((3, NULL), (4, NULL), " + series(5000, "(#0, #0)", ",") + ", (5, 5))", 8},
		"equalities":      {count + "t WHERE " + series(5000, "a = #", " OR "), 9},
		"other ORs":       {count + "t WHERE " + series(500, "a + # = 505", " OR "), 5},
		"VALUES":          {count + "(VALUES " + series(20_000, "(#, 'x')", ",") + ")", 20_000},
		"CASE":            {"SELECT sum(CASE a " + series(2000, "WHEN # THEN 2", " ") + " END) AS n FROM t", 18},
		"UNION ALL":       {count + "(" + series(2000, "SELECT #", " UNION ALL ") + ")", 2000},
		"aggregates":      {"SELECT c2000 AS n FROM (SELECT " + series(2000, "max(a + #) AS c#", ",") + " FROM t)", 2009},
		"joins":           {count + "t " + series(60, "JOIN t t# USING (a)", " "), 10},
		"doubling WITH":   {"WITH c0 AS (FROM t), " + series(30, "c# AS (SELECT a FROM c@ JOIN c@ x USING (a))", ",") + count + "c30", 10},
		"nested DESCRIBE": {count + nested(30, "(DESCRIBE FROM ", "t", ")"), 2},
		"chained WITH":    {"WITH c0 AS (FROM t), " + series(3000, "c# AS (SELECT a + 1 AS a FROM c@)", ",") + " SELECT max(a) AS n FROM c3000", 3009},
		"deep expression": {"SELECT max(a" + strings.Repeat(" + 1", limit.ExprDepth-10) + ") AS n FROM t", limit.ExprDepth - 1},
		"endless series":  {"SELECT n FROM range(9000000000000000000) r(n) LIMIT 1 OFFSET 7", 7},
		"long array":      {"SELECT size(range(200000)) AS n", 200_000},
		"LIKE":            {count + "t WHERE repeat('a', 5000 + a) NOT LIKE '" + strings.Repeat("%a_", 50) + "b'", 10},
		"nested stars":    {count + "t WHERE NOT regexp_matches(repeat('a', 5000 + a), '^(a*)*b$')", 10},
	} {
		got, err := sqltest.Run(t.Context(), newSession(t, ""), tenRows+test.sql)
		if want := fmt.Sprintf("{\"n\":%d}\n", test.want); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, want)
		}
	}
}

// Without its limit, each of these would run out of memory or never finish.
func TestRefusalsAreShort(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ sql, want string }{
		{"SELECT a AS x0, " + series(60, "x@ + x@ AS x#", ",") + " FROM t", "operators and calls"},
		{"SELECT " + nested(60, "nullif(", "a", ", 1)") + " FROM t", "operators and calls"},
		{"SELECT " + nested(60, "(", "a > 1", " BETWEEN false AND true)") + " FROM t", "operators and calls"},
		{"SELECT 1 FROM t GROUP BY ROLLUP (" + series(900, "a + #", ",") + ")", "operators and calls"},
		{"WITH c0 AS (FROM t), " + series(60, "c# AS (SELECT *, * FROM c@)", ",") + " FROM c60", "at most 20000 columns"},
		{"WITH w AS (SELECT " + series(2000, "# AS c#", ",") + ") " + series(2000, "FROM w", " UNION ALL "), "columns and values"},
		{"SELECT (WITH c0 AS (SELECT a), " + series(60, "c# AS (FROM c@ UNION ALL FROM c@)", ",") + " FROM c60) FROM t", "20000 queries"},
		{"FROM t " + series(limit.StepsOfSelect+1, "JOIN t t# USING (a)", " "), "this query has over 256 joins"},
		{"SELECT " + series(limit.StepsOfSelect+1, "count(DISTINCT a + #)", ",") + " FROM t", "this query has over 256"},
		{"SELECT " + series(limit.StepsOfSelect+1, "rank() OVER (ORDER BY a + #)", ",") + " FROM t", "this query has over 256"},
		{series(limit.StepsOfSelect+2, "SELECT #", " EXCEPT "), "this query has over 256"},
		{series(limit.Steps+1, "SELECT (SELECT #)", " UNION ALL "), "over 2500 joins"},
		{"FROM t t0 WHERE " + nested(40, "a NOT IN (FROM t t# WHERE t#.a = t@.a AND ", "true", ")"), "refers to an enclosing query"},
		{"SELECT " + nested(40, "(SELECT max(a) FROM t t# WHERE a < t@.a + t0.a AND a > ", "0", ")") + " FROM t t0", "refers to an enclosing query"},
		{"SELECT " + nested(40, "[", "x", " FOR x IN [a]]") + " FROM t", "lambdas are nested more than 32"},
		{"SELECT to_json(repeat('\"', 140000000))", "256 MB"},
		{"SELECT " + nested(300, "[", "a", "]") + " FROM t", "nested more than 32"},
		{"SET hivevar:v=" + strings.Repeat("a", 1<<20) + "; SELECT '" + strings.Repeat("${v}", 100_000) + "'", "too long"},
		{"SELECT " + series(1000, "repeat('a', 30000000)", ","), "constant text"},
		{"SELECT repeat('a', 10000000000)", "256 MB"},
		{"SELECT lpad('a', 10000000000 + a, 'xy') FROM t", "256 MB"},
		{"SELECT " + nested(4, "replace(", "'a'", ", 'a', repeat('a', 1000))"), "256 MB"},
		{"SELECT array_to_string(range(50000), repeat('a', 50000))", "256 MB"},
		{"SELECT repeat('a', 200000000 + a) FROM t", "one batch"},
		{"SELECT repeat('a', 9000000) || n FROM range(2000) r(n)", "one batch"},
		{"SELECT range(30000000 + a) FROM t", "one batch"},
		{"SELECT range(10000000000)", "elements"},
		{"SELECT string_split(repeat(',', 40000000), ',')", "elements"},
		{"SELECT levenshtein(repeat('a', 1000000), repeat('b', 1000000))", "levenshtein"},
		{"SELECT " + strings.Repeat("a", 100_000), "unknown column"},
		{"SELECT regexp_matches('a', repeat('(a|bc)*', 3000000))", "at most 1 MB"},
		{"FROM t ORDER BY " + series(limit.Columns+1, "a", ","), "at most 20000 columns, keys or tables"},
		{"FROM t" + strings.Repeat(" JOIN t", 100_000), "more than 2500 joins"},
		{series(100_000, "SELECT 1", " UNION ALL "), "more than 20000 queries"},
		{"WITH c0 AS (FROM t), " + series(limit.Steps+1, "c# AS (SELECT DISTINCT a FROM c@)", ",") + " FROM c2501", "groupings, sorts"},
		{"SELECT " + nested(60, "(", "'a'", " LIKE ANY ('a', 'b'))::TEXT"), "columns and values"},
		{"FROM '" + strings.Repeat("**/", 30) + "a.csv'", "at most 4 times"},
		{"SELECT len(s || s) FROM (SELECT repeat('a', 2200000 + n) AS s FROM range(64) r(n))", "one batch"},
		{"SELECT len([s, s]) FROM (SELECT repeat('a', 2200000 + n) AS s FROM range(64) r(n))", "one batch"},
		{"SELECT len(hex(repeat('a', 70000 + n))) FROM range(2000) r(n)", "one batch"},
		{"SELECT string_agg(repeat('a', 1000) || n) FROM range(300000) r(n)", "a group has more"},
		{"SELECT regexp_matches('a', repeat('(', 100000))", "bad regular expression"},
	} {
		_, err := sqltest.Run(t.Context(), newSession(t, "threads=1"), tenRows+test.sql)
		if err == nil || !strings.Contains(err.Error(), test.want) || len(err.Error()) > 600 {
			t.Errorf("%.60s: got %.700v, want %s", test.sql, err, test.want)
		}
	}
}

// cancelledLater is cancelled once it has been asked so many times.
type cancelledLater struct {
	context.Context
	asks *int
}

func (c cancelledLater) Err() error {
	if *c.asks--; *c.asks < 0 {
		return context.Canceled
	}
	return nil
}

func TestBindingSeesCancellation(t *testing.T) {
	t.Parallel()
	ctx := cancelledLater{t.Context(), new(100)}
	if _, err := prepare(ctx, newSession(t, ""), "SELECT ["+series(1000, "#", ",")+", unknown]"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNestedLambdasSeeCancellation(t *testing.T) {
	// Each of these would take many minutes.
	const cubed = "list_sum([list_sum([list_sum([x + y + z FOR z IN range(N)]) FOR y IN range(N)]) FOR x IN range(N)])"
	for _, value := range []string{cubed, "try(" + cubed + ")", "list_reduce(range(N), (a, b) -> list_reduce(range(N * 99), (c, d) -> c + b))"} {
		for _, query := range []string{"SELECT " + value + " FROM (VALUES (5000), (5001)) t(N)", "SELECT " + strings.ReplaceAll(value, "(N", "(5000")} {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			err := newSession(t, "").Exec(ctx, query)
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s ended with %v", query, err)
			}
		}
	}
}
