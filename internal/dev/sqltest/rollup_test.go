package sqltest_test

import (
	"fmt"
	"strings"
	"testing"
)

// Grouping sets that are rolled up from states must give what a GROUP BY for each set gives.
func TestRolledUpSetsAgreeWithAUnion(t *testing.T) {
	t.Parallel()
	const table = `CREATE TEMP TABLE t AS SELECT i, nullif(i % 5, 3) AS a, 'b' || i * i % 7 AS b,
		CASE WHEN i % 3 = 0 THEN 1 WHEN i % 11 > 0 THEN i * 7919 % 1501 END AS n FROM range(9000) r(i)`
	for _, calls := range []string{
		"count(*), sum(n), avg(i), min(b), count(a)",
		"count(DISTINCT n), sum(i), count(*)",
		"count(DISTINCT n), sum(DISTINCT i % 900), count(DISTINCT a), count(*), max(n) FILTER (i % 2 = 0)",
		"count(DISTINCT b)",
		"count(DISTINCT n, a), avg(DISTINCT n) FILTER (i % 4 > 0)",
	} {
		for _, where := range []string{"", " WHERE i * 2 < 0"} {
			var sets []string
			for keys, by := range map[string]string{"a, b, 0": "1, 2", "a, NULL, 1": "1", "NULL, b, 2": "2", "NULL, NULL, 3": "()"} {
				sets = append(sets, fmt.Sprintf("SELECT %s, %s FROM t%s GROUP BY %s", keys, calls, where, by))
			}
			s := newSession(t, "")
			want := run(t, s, table+";"+strings.Join(sets, " UNION ALL "))
			query := fmt.Sprintf("SELECT a, b, grouping(a, b), %s FROM t%s GROUP BY CUBE (a, b)", calls, where)
			for _, settings := range matrix {
				s := newSession(t, settings)
				wantRows(t, run(t, s, table+";"+query), want)
			}
			if explained := run(t, s, "EXPLAIN "+query); where == "" && !strings.Contains(explained, "rolled up") {
				t.Errorf("the sets are not rolled up:\n%s", explained)
			}
		}
	}
}

func TestALargeRollUpIsShuffledByItsFirstKeys(t *testing.T) {
	t.Parallel()
	s, file := newSession(t, "threads=2 reducers=2 split_size=256KB"), t.TempDir()+"/t.csv"
	run(t, s, "COPY (SELECT i * 7919 % 6007 AS a, i % 3 AS b, nullif(i % 2, 0) AS c, i FROM range(150000) r(i)) TO '"+file+"'")
	const checksum = "SELECT count(*), sum(hash(a, b, c, n, total) % 1000003) FROM "
	var sets []string
	for _, keys := range []string{"a, b, c", "a, b, NULL::BIGINT c", "a, NULL::BIGINT b, NULL::BIGINT c"} {
		sets = append(sets, "SELECT "+keys+", count(*) n, sum(i) total FROM '"+file+"' GROUP BY 1, 2, 3")
	}
	query := "(SELECT a, b, c, count(*) n, sum(i) total FROM '" + file + "' GROUP BY a, ROLLUP (b, c))"
	wantRows(t, run(t, s, checksum+query), run(t, s, checksum+"("+strings.Join(sets, " UNION ALL ")+")"))
	if explained := analyze(t, s, query).text; !strings.Contains(explained, `"by hash of a"`) {
		t.Errorf("the finest states are not shuffled by a alone:\n%s", explained)
	}
}
