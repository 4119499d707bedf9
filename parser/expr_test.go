package parser

import (
	"cmp"
	"testing"

	"mrq/internal/sql/ast"
)

// expressionTests pairs SQL with its canonical form, which is left empty where they are the same.
var expressionTests = []struct{ sql, want string }{
	{"COUNT ( * )", "count(*)"},
	{"((a + (b * c)) - (d - e))", "a + b * c - (d - e)"},
	{"(a OR b) AND NOT (c = d) OR (e)", "(a OR b) AND NOT c = d OR e"},
	{"- + - a * -2", "-(-a) * -2"},
	{"- -2", "-(-2)"},
	{"-2::text", "-CAST(2 AS TEXT)"},
	{"(a || b) = (c + 1 || d)", "a || b = c + 1 || d"},
	{"a != b == c", "a <> b = c"},
	{"(a = b) IS NULL", "a = b IS NULL"},
	{"7 DIV 2 % 3", "7 // 2 % 3"},
	{"2 * 3 ^ 4", "2 * power(3, 4)"},
	{"~a & b << 2", ""},
	{"a NOT BETWEEN 1 + 1 AND 3 AND b", ""},
	{"NOT a IN (1, 2)", "a NOT IN (1, 2)"},
	{"(a, b) IN ((1, 2), (3, 4))", ""},
	{"a NOT ILIKE 'x!%' ESCAPE '!'", ""},
	{"a NOT RLIKE 'x'", "NOT regexp_matches(a, 'x')"},
	{"a <=> b", "a IS NOT DISTINCT FROM b"},
	{"a IS DISTINCT FROM b", ""},
	{"a IS NOT TRUE", "a IS NOT TRUE"},
	{"a NOTNULL", "a IS NOT NULL"},
	{"CASE a WHEN 1 THEN end WHEN 2 THEN NULL ELSE 'it''s' END", ""},
	{"try_cast(a AS numeric(9, 2))", "TRY_CAST(a AS DECIMAL(9,2))"},
	{"CAST(a AS ARRAY<ARRAY<STRING>>)", "CAST(a AS TEXT[][])"},
	{"a::double precision[]", "CAST(a AS DOUBLE[])"},
	{"ARRAY[1, 2][1] || [][2:]", "[1, 2][1] || array_slice([], 2, -1)"},
	{"date '2025-1-31' + interval '90' day (3)", "DATE '2025-01-31' + INTERVAL 90 DAY"},
	{"INTERVAL '1 year -2 mons 04:30'", "INTERVAL 1 YEAR -2 MONTH 4 HOUR 30 MINUTE"},
	{"INTERVAL (n + 1) days - '2 hours'::interval", "INTERVAL (n + 1) DAY - INTERVAL 2 HOUR"},
	{"[x + 1 FOR x IN a IF x > 0]", "list_transform(list_filter(a, x -> x > 0), x -> x + 1)"},
	{"a.list_filter(lambda x, i: x -> $$k's$$)", "list_filter(a, (x, i) -> json_extract(x, 'k''s'))"},
	{"t AT TIME ZONE 'UTC' AT TIME ZONE z", "timezone(z, timezone('UTC', t))"},
	{"interval - 1 + date + year + t.order", ""},
	{"EXTRACT(YEAR FROM d)", "date_part('year', d)"},
	{"SUBSTRING(s FROM 2 FOR 3) || substring(s FOR 1)", "substring(s, 2, 3) || substring(s, 1, 1)"},
	{"TRIM(LEADING 'x' FROM s) || TRIM(FROM s) || trim(s, 'x')", "ltrim(s, 'x') || trim(s) || trim(s, 'x')"},
	{"POSITION('a' IN left(s, 2))", "strpos(left(s, 2), 'a')"},
	{"current_date", "current_date()"},
	{"string_agg(DISTINCT a, ',' ORDER BY b DESC NULLS FIRST) FILTER (WHERE c)", ""},
	{"percentile_cont(0.5) WITHIN GROUP (ORDER BY a)", ""},
	{"lag(a) IGNORE NULLS OVER w", "lag(a IGNORE NULLS) OVER w"},
	{"sum(a) OVER ()", ""},
	{"sum(a) OVER (w ORDER BY b ROWS 2 PRECEDING)",
		"sum(a) OVER (w ORDER BY b ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)"},
	{"sum(a) OVER (PARTITION BY b, c RANGE BETWEEN UNBOUNDED PRECEDING AND INTERVAL 1 DAY FOLLOWING)", ""},
	{"((SELECT 1) + 2)", "(SELECT 1) + 2"},
	{"((SELECT 1) UNION SELECT 2)", ""},
	{"a IN ((SELECT 1), 2)", ""},
	{"a NOT IN (SELECT b\n  FROM t)", "a NOT IN (SELECT b FROM t)"},
	{"NOT EXISTS (SELECT 1) OR a > SOME (SELECT 1) OR a <> ALL (SELECT 1)",
		"NOT EXISTS (SELECT 1) OR a > ANY (SELECT 1) OR a <> ALL (SELECT 1)"},
	{"`a``b` + \"c \"\"d\"\"\" + 产品.नाम + straße", "\"a`b\" + \"c \"\"d\"\"\" + 产品.नाम + straße"},
	{"1 /* a /* b */ c */ + -- d\r\n 2", "1 + 2"},
	{`'a\n' || E'\u00e9\'\101'''`, `'a\n' || 'é''A'''`},
}

func TestExpressions(t *testing.T) {
	for _, test := range expressionTests {
		if got, want := ast.Format(mustParseExpr(t, test.sql, Standard)), cmp.Or(test.want, test.sql); got != want {
			t.Errorf("%s\n got %s\nwant %s", test.sql, got, want)
		}
	}
}

func TestHiveExpressions(t *testing.T) {
	for sql, want := range map[string]string{
		`"it's" 'a\'b'`:             `'it''sa''b'`,
		`'\\s+\t\001\uD83D\uDE00'`:  "'\\s+\t\x01😀'",
		`a LIKE 'x\%'`:              `a LIKE 'x\%' ESCAPE '\'`,
		`!a ^ b`:                    `NOT xor(a, b)`,
		`CAST(1.5BD AS DECIMAL)+1L`: `CAST(1.5 AS DECIMAL(10,0)) + 1`,
	} {
		if got := ast.Format(mustParseExpr(t, sql, Hive)); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestNumbersTakeTheFirstTypeThatHoldsThem(t *testing.T) {
	for sql, want := range map[string]string{
		"1_000":                "BIGINT 1000",
		"-9223372036854775808": "BIGINT -9223372036854775808",
		"9223372036854775808":  "DECIMAL(19,0) 9223372036854775808",
		"0.10":                 "DECIMAL(3,2) 0.10",
		".5":                   "DECIMAL(1,1) 0.5",
		"2.":                   "DECIMAL(1,0) 2",
		"1.5e-3":               "DOUBLE 0.0015",
		"0.250000000000000000000000000000000000000": "DOUBLE 0.25",
	} {
		value := mustParseExpr(t, sql, Standard).(*ast.Literal).Value
		if got := value.Type.String() + " " + value.String(); got != want {
			t.Errorf("%s is %s, want %s", sql, got, want)
		}
	}
}
