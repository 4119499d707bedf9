package sqltest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"mrq/repl/session"
)

// withColumnarSales returns a session that also has the sales as the table stored, in files of a format that each
// have a tenth of the days.
func withColumnarSales(t *testing.T, format string) *session.Session {
	t.Helper()
	s, folder := warehouseSession(t, ""), t.TempDir()
	run(t, s, fmt.Sprintf("COPY (SELECT *, day // 300 AS tenth FROM sales) TO '%s/sales' (FORMAT %s, PARTITION_BY tenth)", folder, format))
	run(t, s, fmt.Sprintf("CREATE EXTERNAL TABLE stored LOCATION '%s/sales'", folder))
	return s
}

func TestAReaderLooksForPartners(t *testing.T) {
	t.Parallel()
	const someProducts = "(SELECT * FROM products WHERE kind = 3) p"
	const withNull = "(SELECT nullif(cid, 7) AS cid, city FROM customers WHERE city = 7) c"
	for _, format := range []string{"parquet", "orc"} {
		s := withColumnarSales(t, format)
		for _, c := range []struct {
			name, from string
			tests      int
		}{
			{"two inner joins", "JOIN " + fewCustomers + " USING (cid) JOIN " + someProducts + " USING (pid)", 2},
			{"a NULL that must not match", "JOIN " + withNull + " USING (cid)", 1},
			{"a NULL that must", "JOIN " + withNull + " ON c.cid <=> t.cid", 1},
			{"two keys", "JOIN " + fewCustomers + " ON c.cid = t.cid AND city = amount", 1},
			{"a partition's column", "JOIN " + someProducts + " ON kind = tenth AND p.pid = t.pid", 1},
			{"past a left join", "LEFT JOIN " + fewCustomers + " USING (cid) SEMI JOIN " + someProducts + " USING (pid)", 1},
			{"not for an anti join", "ANTI JOIN " + withNull + " USING (cid)", 0},
			{"not by a computed key", "JOIN " + someProducts + " ON p.pid = t.pid % 500", 0},
		} {
			stored := "SELECT count(*), sum(id), sum(visitor), count(t.cid) FROM stored t " + c.from
			text := strings.Replace(stored, "stored", "(SELECT *, day // 300 AS tenth FROM sales)", 1)
			wantRows(t, run(t, s, stored), run(t, s, text))
			if plan := fmt.Sprint(run(t, s, "EXPLAIN "+stored)); strings.Count(plan, "for a partner") != c.tests {
				t.Errorf("%s, in %s: want %d tests in\n%s", c.name, format, c.tests, plan)
			}
		}
	}
}

// At the end, the file that no key of the join falls in is emptied, so the query fails if it reads it.
func TestAReaderSkipsRowGroupsThatHaveNoPartner(t *testing.T) {
	t.Parallel()
	s, parent := newSession(t, ""), t.TempDir()
	dir := parent + "/parts"
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for file := range 3 {
		run(t, s, fmt.Sprintf(`COPY (SELECT nullif(n, 10005) AS n, n * 1000003 AS sparse FROM range(%d, %d) r(n))
			TO '%s/%d.parquet'`, file*10000, (file+1)*10000, dir, file))
	}
	const query = "SELECT count(*), sum(n) FROM '%s' JOIN (SELECT unnest([%s]) AS k) ON %s"
	for _, c := range []struct{ keys, on, want string }{
		{"9999, 20000", "n = k", "[2, 29999]"}, {"10000, 19999, NULL", "n = k", "[2, 29999]"},
		{"-1, 30000", "n = k", "[0, null]"}, {"0, NULL", "n <=> k", "[2, 0]"},
		{"9999 * 1000003, 29999 * 1000003", "sparse = k", "[2, 39998]"},
	} {
		wantRows(t, run(t, s, fmt.Sprintf(query, dir+"/*", c.keys, c.on)), c.want)
	}
	planned := folder(parent).plan(t, "", fmt.Sprintf(query, "parts", "9999, 20000", "n = k"))
	if err := os.Truncate(dir+"/1.parquet", 0); err != nil {
		t.Fatal(err)
	}
	got, _ := execute(t, planned)
	wantRows(t, got, "[2, 29999]")
}

func TestAJoinOnASortedColumnIsEstimatedFromTheFooters(t *testing.T) {
	t.Parallel()
	s, days := withColumnarSales(t, "parquet"), t.TempDir()+"/days.parquet"
	run(t, s, "COPY (SELECT range AS day, range // 30 AS month FROM range(-30000, 30000)) TO '"+days+"'")
	for month := 3; month < 100; month += 12 {
		e := analyze(t, s, fmt.Sprintf("SELECT id FROM stored JOIN '%s' USING (day) WHERE month = %d", days, month))
		join := e.Jobs[0].Steps[1]
		if ratio := join.Estimated / 1500; join.Actual != 1500 || ratio < 0.6 || ratio > 1.6 {
			t.Errorf("month %d:\n%s", month, e.text)
		}
	}
}

func TestTheBestRowsOfEachKeyAreThoseOfAWholeWindow(t *testing.T) {
	t.Parallel()
	s := warehouseSession(t, "")
	for _, window := range []string{
		"row_number() OVER (PARTITION BY pid ORDER BY visitor DESC, id)",
		"row_number() OVER (PARTITION BY pid % 3 ORDER BY amount % 2, id DESC)",
		"rank() OVER (PARTITION BY pid, amount % 2 ORDER BY cid NULLS FIRST)",
		"dense_rank() OVER (PARTITION BY cid % 700 ORDER BY nullif(amount, 5) / -7 DESC NULLS LAST)",
	} {
		ranked := "SELECT count(*), sum(id * place) FROM (SELECT id, " + window + " AS place FROM sales) WHERE "
		wantRows(t, run(t, s, ranked+"place <= 3"), run(t, s, ranked+"abs(place) <= 3"))
	}
}

// The seven days of a week are few of the calendar's, and many of the sales'. Joined first, they would repeat each sale.
func TestAJoinIsEstimatedByTheRowsThatAnotherLeaves(t *testing.T) {
	t.Parallel()
	s, dir := newSession(t, ""), t.TempDir()
	for name, rows := range map[string]string{
		"days":  "SELECT range AS day, range // 7 AS week FROM range(70000)",
		"stock": "SELECT range % 350 AS day, range // 350 AS item FROM range(350000)",
		"sales": "SELECT range % 350 AS day, range * 7919 % 1000 AS item FROM range(5000)",
	} {
		run(t, s, fmt.Sprintf("COPY (%[1]s) TO '%[2]s/%[3]s.parquet'; CREATE VIEW %[3]s AS FROM '%[2]s/%[3]s.parquet'", rows, dir, name))
	}
	e := analyze(t, s, `SELECT count(*) FROM stock, days stocked, days sold, sales WHERE stock.day = stocked.day
		AND stocked.week = sold.week AND sold.day = sales.day AND sales.item = stock.item AND sold.week + 0 < 50`)
	for _, job := range e.Jobs {
		for _, step := range job.Steps {
			if step.Actual > 350000 {
				t.Fatalf("a step repeats the stock:\n%s", e.text)
			}
		}
	}
}
