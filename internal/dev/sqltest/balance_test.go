package sqltest_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestBalance(t *testing.T) {
	t.Parallel()
	const tolerated = 1.25
	for name, query := range map[string]string{
		"inner join":      salesProducts,
		"right join":      "SELECT id, name FROM products RIGHT JOIN sales USING (pid)",
		"kept small side": "SELECT id, name FROM products LEFT JOIN sales USING (pid)",
		"full join":       "SELECT id, name FROM sales FULL JOIN products USING (pid)",
		"anti join":       "SELECT id FROM sales ANTI JOIN products USING (pid)",
		"NULL key":        "SELECT id, city FROM sales FULL JOIN customers USING (cid)",
		"NULL that matches": "SELECT id, city FROM sales s JOIN customers c " +
			"ON s.cid IS NOT DISTINCT FROM nullif(c.cid, 0)",
		"composite key": "SELECT id, name FROM sales LEFT JOIN products " +
			"ON sales.pid = products.pid AND amount % 2 = kind % 2",
		"distinct": "SELECT pid, count(DISTINCT visitor) FROM sales GROUP BY pid",
		"two distincts": "SELECT cid, count(DISTINCT visitor), count(DISTINCT id), sum(amount) " +
			"FROM sales GROUP BY cid",
		"distinct, no key":  "SELECT count(DISTINCT visitor) FROM sales",
		"sort by a hot key": "SELECT id FROM sales ORDER BY pid",
		"sort of sorted":    "SELECT id FROM sales ORDER BY day DESC, cid",
	} {
		t.Run(name, func(t *testing.T) {
			if e := analyze(t, warehouseSession(t, noBroadcast), query); e.Jobs[0].imbalance() > tolerated {
				t.Errorf("the busiest reducer has %.2f times the mean:\n%s", e.Jobs[0].imbalance(), e.text)
			}
		})
	}
	plain := analyze(t, warehouseSession(t, noBroadcast+" join_strategy=shuffle"), salesProducts)
	if plain.Jobs[0].imbalance() < 10 {
		t.Errorf("the table is not skewed enough to test with:\n%s", plain.text)
	}
}

func TestLittleIsShuffled(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, query string
		job         int
		most        int64
	}{
		{"a combiner sends each word once a task", wordCount, 0, 301},
		{"each task keeps its first rows", "SELECT id FROM sales ORDER BY visitor LIMIT 10", 0, 50},
		{"each task keeps the first rows of a partition, and a few that tie", "SELECT id FROM sales " +
			"QUALIFY row_number() OVER (PARTITION BY pid ORDER BY visitor) = 1", 0, 5 * productRows * 5 / 4},
		{"only salted keys take the second job", "SELECT pid, count(DISTINCT visitor) FROM sales GROUP BY pid", 1, 32},
		{"rows that are in place stay",
			"SELECT * FROM (SELECT id, max(day) FROM sales GROUP BY id) JOIN sales USING (id)", 1, salesRows},
	} {
		if e := analyze(t, warehouseSession(t, noBroadcast), c.query); e.Jobs[c.job].Actual.ShuffleRows > c.most {
			t.Errorf("%s: more than %d rows are shuffled:\n%s", c.name, c.most, e.text)
		}
	}
}

// TestMistakesOfOtherEngines has the wrong answers that have been reported against skew handling.
func TestMistakesOfOtherEngines(t *testing.T) {
	t.Parallel()
	var hot int
	for i := range salesRows {
		if hotOr("1", 40, i, 1, productRows) == "1" {
			hot++
		}
	}
	for _, c := range []struct{ name, query, strategies, want string }{
		{"a copied row with no partner is padded once",
			"SELECT count(*), count(id) FROM products p LEFT JOIN sales s ON p.pid = s.pid AND amount < -kind " +
				"GROUP BY p.pid = 1",
			"skew salted", fmt.Sprintf("[1, 0]\n[%d, 0]", productRows-1)},
		{"a copied row with a partner in one reducer is padded in none",
			`SELECT count(*) FILTER (WHERE id IS NULL) FROM sales s FULL JOIN products p
			 ON p.pid = s.pid AND id + kind < 1000010 GROUP BY p.pid HAVING max(p.pid) = 1`, "skew salted", "[0]"},
		{"a filter on an aggregate follows its last stage",
			fmt.Sprintf("SELECT pid, count(*) FROM sales GROUP BY pid "+
				"HAVING count(*) BETWEEN 1000 AND %d OR count(*) > %d", hot/2, hot-1),
			"salted", fmt.Sprintf("[1, %d]", hot)},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := warehouseSession(t, "reducers=16 join_strategy=skew aggregate_strategy=salted")
			explain(t, s, c.query).wantStrategies(t, c.strategies)
			wantRows(t, run(t, s, c.query), c.want)
		})
	}
	t.Run("a skew join's output is not partitioned by its key", func(t *testing.T) {
		const query = "SELECT pid, count(DISTINCT id) FROM sales JOIN products USING (pid) GROUP BY pid " +
			"HAVING count(*) > 1000"
		s := warehouseSession(t, noBroadcast)
		if e := explain(t, s, query); !strings.HasPrefix(e.strategies(), "skew") || len(e.Jobs) < 2 {
			t.Errorf("want a skew join, and another shuffle:\n%s", e.text)
		}
		wantRows(t, run(t, s, query), fmt.Sprintf("[1, %d]", hot))
	})
	t.Run("a composite key is hot only as a whole", func(t *testing.T) {
		const query = "SELECT count(*) FROM sales a LEFT JOIN sales b ON a.pid = b.pid AND a.id = b.id"
		s := warehouseSession(t, noBroadcast)
		if d := explain(t, s, query).decisions()[0]; d.Strategy != "shuffle" || len(d.HotKeys) > 0 {
			t.Errorf("the join is taken to be skewed: %+v", d)
		}
		wantRows(t, run(t, s, query), fmt.Sprintf("[%d]", salesRows))
	})
}

// A twentieth of the rows have nearly all the bytes.
func TestLongRowsAreSpread(t *testing.T) {
	t.Parallel()
	const rows = "(SELECT id, CASE WHEN id < 1007500 THEN 0 ELSE id END AS k, " +
		"repeat('x', CASE WHEN id < 1007500 THEN 6000 ELSE 1 END) AS body FROM sales)"
	s := warehouseSession(t, "reducers=8")
	sorted := analyze(t, s, "SELECT id, body FROM "+rows+" ORDER BY id").Jobs[0].Actual.ReducerRows
	if sorted[0] > 2000 || sorted[4] > 2000 {
		t.Errorf("the long rows are not spread: %v", sorted)
	}
	e := analyze(t, s, "SELECT max(len(before)) FROM (SELECT lag(body) OVER (PARTITION BY k ORDER BY id) AS before FROM "+rows+")")
	if !strings.HasPrefix(e.strategies(), "whole>split") && !strings.HasPrefix(e.strategies(), "split") {
		t.Errorf("the partition of long rows was not split:\n%s", e.text)
	}
	configure(t, s, "broadcast_limit=0")
	e = analyze(t, s, "SELECT max(len(body || visitor)) FROM "+rows+" a LEFT JOIN sales b ON a.k = b.id")
	if !strings.Contains(e.changes(), "and long ones") {
		t.Errorf("the key of long rows was not spread:\n%s", e.text)
	}
}
