package sqltest_test

import (
	"slices"
	"strings"
	"testing"
)

const (
	fewCustomers = "(SELECT * FROM customers WHERE city = 7) c"
	spending     = "(SELECT cid, sum(amount) AS spent FROM sales GROUP BY cid) s"
)

// wantAsIfShuffled holds a query's rows to those of a plan that has no run-time filter and has moved no join.
func wantAsIfShuffled(t *testing.T, query string) {
	t.Helper()
	wantRows(t, run(t, warehouseSession(t, ""), query), run(t, warehouseSession(t, "join_strategy=shuffle"), query))
}

func TestRuntimeFilters(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, query string
		filters     int
	}{
		{"a correlated aggregate", "SELECT cid, (SELECT count(*) FROM sales WHERE sales.cid = c.cid) FROM " + fewCustomers, 1},
		{"EXISTS over a large table", "SELECT cid FROM " + fewCustomers + " WHERE EXISTS (SELECT 1 FROM sales WHERE sales.cid = c.cid AND amount > c.cid % 100)", 1},
		{"NOT EXISTS", "SELECT cid FROM " + fewCustomers + " WHERE NOT EXISTS (SELECT 1 FROM sales WHERE sales.cid = c.cid)", 1},
		{"the padded side of an outer join", "SELECT cid, spent FROM " + fewCustomers + " LEFT JOIN " + spending + " USING (cid)", 1},
		{"NULL as a key that matches", "SELECT c.cid, spent FROM (SELECT nullif(cid, 7) AS cid FROM " + fewCustomers + ") c JOIN " + spending + " ON c.cid <=> s.cid", 1},
		{"a window's partition", "SELECT cid, n FROM " + fewCustomers + " JOIN (SELECT cid, rank() OVER (PARTITION BY cid ORDER BY id) AS n FROM sales) s USING (cid)", 1},

		{"not where the join drops rows as early", "SELECT cid, id FROM " + fewCustomers + " JOIN sales USING (cid)", 0},
		{"not where few rows would go", "SELECT day, n FROM (SELECT cid AS day FROM customers) c JOIN (SELECT day, count(*) AS n FROM sales GROUP BY day) s USING (day)", 0},
		{"not the kept side of an outer join", "SELECT cid, spent FROM " + fewCustomers + " RIGHT JOIN " + spending + " USING (cid)", 0},
		{"not a full join", "SELECT cid, spent FROM " + fewCustomers + " FULL JOIN " + spending + " USING (cid)", 0},
		{"not under an aggregate's result", "SELECT c.cid, s.cid FROM " + fewCustomers + " JOIN " + spending + " ON c.cid = spent", 0},
		{"not under a window over other rows", "SELECT cid, n FROM " + fewCustomers + " JOIN (SELECT cid, rank() OVER (PARTITION BY day ORDER BY id) AS n FROM sales) s USING (cid)", 0},
		{"not under a LIMIT", "SELECT cid, spent FROM " + fewCustomers + " JOIN (SELECT * FROM " + spending + " ORDER BY spent, cid LIMIT 9000) s USING (cid)", 0},
		{"above a padded side, and not in it", "SELECT cid, n FROM " + fewCustomers + ` JOIN (SELECT coalesce(o.cid, 7) AS cid, count(*) AS n FROM products
			LEFT JOIN (SELECT DISTINCT cid, cid % 3000 AS pid FROM sales) o USING (pid) WHERE pid // 50 = 0 GROUP BY 1) s USING (cid)`, 1},
		{"not by a key that can fail", "SELECT c.cid, spent FROM " + fewCustomers + " JOIN " + spending + " ON c.cid = s.cid + 1", 0},
		{"not against a hint", "SELECT /*+ SHUFFLE(c) */ cid, spent FROM " + fewCustomers + " JOIN " + spending + " USING (cid)", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			e := explain(t, warehouseSession(t, ""), c.query)
			if got := len(slices.DeleteFunc(e.decisions(), func(d decision) bool { return !strings.HasPrefix(d.Subject, "Sieve") })); got != c.filters {
				t.Errorf("%d run-time filters, want %d:\n%s", got, c.filters, e.text)
			}
			wantAsIfShuffled(t, c.query)
		})
	}
}

func TestSemiJoinMovesDown(t *testing.T) {
	t.Parallel()
	const few = "(SELECT cid FROM customers WHERE city = 7)"
	for _, c := range []struct {
		name, query, below string
		moves              bool
	}{
		{"under an aggregate", "SELECT * FROM " + spending + " WHERE cid IN " + few, "sum(amount)", true},
		{"under a join", "SELECT id, city FROM sales JOIN customers USING (cid) WHERE sales.cid IN " + few, "join with customers ON sales", true},
		{"not into a padded side", "SELECT id FROM sales LEFT JOIN customers c USING (cid) WHERE coalesce(c.cid, 7) IN " + few, "left join", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			e, moved := analyze(t, warehouseSession(t, ""), c.query), true
			for _, job := range e.Jobs {
				for _, step := range job.Steps {
					if strings.Contains(step.Step, c.below) && step.Actual > salesRows/100 {
						moved = false
					}
				}
			}
			if moved != c.moves || !strings.Contains(e.text, c.below) {
				t.Errorf("moved is %v, want %v:\n%s", moved, c.moves, e.text)
			}
			wantAsIfShuffled(t, c.query)
		})
	}
}
