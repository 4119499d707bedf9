package sqltest_test

import (
	"fmt"
	"strings"
	"testing"
)

// Groups of every size up to 40, so that each way of rounding a rank is met.
func TestRankedGroupsAgreeWithCollectedOnes(t *testing.T) {
	t.Parallel()
	const table = `CREATE TEMP TABLE t AS SELECT nullif(least(floor(sqrt(2 * i)), 40), 7) AS k,
		CASE WHEN hash(i) % 6 <> 0 AND i > 3 THEN abs(hash(-i)) % 300 END AS n FROM range(3000) r(i)`
	calls := "median(n), median(n::TEXT), median(n) FILTER (n % 2 = 0), mode(n % 5), mode('x' || n % 9), sum(n), " +
		"median(DISTINCT n), median(CASE WHEN n > 250 THEN 'nan'::DOUBLE ELSE n END), percentile(n, [0.25, 0.999]), " +
		"mad(n), mad(n / 7) FILTER (n % 3 = 0), round(entropy(n % 7), 9), entropy(n IS NULL OR n >= 0), " +
		"mad(CASE WHEN n > 200 THEN 'inf'::DOUBLE WHEN n < 20 THEN 'nan'::DOUBLE ELSE n END)"
	for _, fraction := range []string{"0", "0.1", "0.333", "0.99", "1", "[0.9, 0.05]"} {
		calls += fmt.Sprintf(", quantile_cont(n, %s), quantile_disc(n, %[1]s)", fraction)
		calls += fmt.Sprintf(", percentile_cont(%s) WITHIN GROUP (ORDER BY n DESC)", fraction)
		calls += fmt.Sprintf(", percentile_disc(%s) WITHIN GROUP (ORDER BY n DESC)", fraction)
	}
	collected, ranked := newSession(t, "aggregate_strategy=direct"), newSession(t, "aggregate_strategy=ranked reducers=9")
	run(t, collected, table)
	run(t, ranked, table)
	for _, rest := range []string{", k FROM t GROUP BY k", " FROM t", " FROM t WHERE n * 2 < 0", " FROM t GROUP BY ROLLUP (k)"} {
		query := "SELECT " + calls + rest
		wantRows(t, run(t, ranked, query), run(t, collected, query))
		if explained := run(t, ranked, "EXPLAIN "+query); !strings.Contains(explained, "window row_number()") {
			t.Errorf("nothing is ranked:\n%s", explained)
		}
	}
}
