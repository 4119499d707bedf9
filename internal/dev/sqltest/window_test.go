package sqltest_test

import (
	"fmt"
	"strings"
	"testing"
)

// Frames that are wide enough to be kept in order must give what GROUP BY gives over a join of each row with its frame.
func TestWideFramesAgreeWithAJoin(t *testing.T) {
	t.Parallel()
	const table = `CREATE TEMP TABLE t AS
		SELECT i, i // 2600 + i // 2700 AS part, i // 3 + i // 500 * 40 AS at,
			CASE WHEN hash(i) % 9 <> 0 AND i // 60 <> 5 THEN abs(hash(-i) % (20 + i // 4)) END AS n
		FROM range(2800) r(i)`
	calls := []string{
		"median(n)", "median(DISTINCT n)", "quantile_disc(n::TEXT, [0.1, 0.9])", "mode(n % 7)", "count(DISTINCT n)",
		"quantile_cont(n / 4, 0.3) FILTER (n % 2 = 0)", "count(DISTINCT n % 5, n % 3)", "sum(DISTINCT n)",
		"round(stddev(DISTINCT n), 6)", "bit_xor(DISTINCT n) FILTER (n > 3)", "mad(n)", "round(entropy(n % 11), 6)",
		"mad(DISTINCT CASE WHEN n < 3 THEN '-inf'::DOUBLE WHEN n < 9 THEN 'nan'::DOUBLE ELSE n END)", "max(n, 3)",
	}
	for _, c := range []struct{ frame, condition string }{
		{"i ROWS BETWEEN 30 PRECEDING AND 2 FOLLOWING", "f.i BETWEEN o.i - 30 AND o.i + 2"},
		{"i ROWS BETWEEN 5 FOLLOWING AND 60 FOLLOWING", "f.i BETWEEN o.i + 5 AND o.i + 60"},
		{"at RANGE BETWEEN 12 PRECEDING AND 1 PRECEDING", "f.at BETWEEN o.at - 12 AND o.at - 1"},
		{"at", "f.at <= o.at"},
		{"i ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", "f.i >= o.i"},
	} {
		windows, groups := "i", "j"
		for number, call := range calls {
			over := call + " OVER w"
			if inner, ok := strings.CutPrefix(call, "round("); ok {
				over = "round(" + strings.Replace(inner, ", 6)", " OVER w, 6)", 1)
			}
			windows += fmt.Sprintf(", %s AS c%d", over, number)
			groups += fmt.Sprintf(", %s AS c%d", call, number)
		}
		s := newSession(t, "")
		run(t, s, table)
		got := run(t, s, fmt.Sprintf(
			"SELECT %s FROM t WINDOW w AS (PARTITION BY part ORDER BY %s) QUALIFY i %% 37 = 0 ORDER BY i", windows, c.frame))
		want := run(t, s, fmt.Sprintf("SELECT %s FROM (SELECT i AS j, i, part, at FROM t WHERE i %% 37 = 0) o "+
			"LEFT JOIN t f ON f.part = o.part AND %s GROUP BY j ORDER BY j", groups, c.condition))
		if fault := rowsFault(lines(got), lines(strings.ReplaceAll(want, `"j"`, `"i"`)), false); fault != "" {
			t.Errorf("over %s: %s", c.frame, fault)
		}
	}
}
