//go:build cluster

package sqltest_test

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mrq/internal/files/storage/s3test"
	"mrq/internal/runner"
	"mrq/repl/session"
)

var everyCase = flag.Bool("every-case", false, "run on Spark the cases that are about the language, too")

// ofLanguage matches the files whose cases are about syntax and functions, and hardly about what runs the tasks.
// A quarter of those show that their plans and values reach the workers.
var ofLanguage = regexp.MustCompile(
	`/(databases|floats|folds|friendly|functions|hive|hive_(names|numbers|settings|text|functions|syntax|tables)|intervals|lambdas|macros|names|pivot|times)/`)

func TestSpark(t *testing.T) {
	s, spark := warehouseSession(t, ""), onSpark(t, command(t))
	fresh := func(t *testing.T, settings string) *session.Session {
		t.Helper()
		if err := (*runner.Runner)(s).Reset(); err != nil {
			t.Fatal(err)
		}
		configure(t, s, spark+settings)
		(*runner.Runner)(s).SetScriptDir(warehouse)
		return s
	}
	t.Run("cases", func(t *testing.T) {
		// A stage takes Spark a good part of a second, so the cases take turns with the settings.
		turn, seen := 0, 0
		eachCase(t, func(t *testing.T, c sqlCase) {
			t.Helper()
			if seen++; !*everyCase && seen%4 != 0 && ofLanguage.MatchString(t.Name()) {
				t.Skip("-every-case runs it")
			}
			turn++
			c.check(t, fresh(t, ""), matrix[turn%len(matrix)])
		})
	})
	t.Run("strategies", func(t *testing.T) { testStrategiesOnSpark(t, fresh) })
	t.Run("windows", func(t *testing.T) { testSplitWindowsOnSpark(t, fresh) })
	t.Run("large", func(t *testing.T) { testLargeResultsOnSpark(t, fresh) })
	t.Run("tables", func(t *testing.T) { testTablesAreBuiltOnce(t, fresh) })
	t.Run("pilots", func(t *testing.T) { testPilotsOnSpark(t, fresh) })
	t.Run("files", func(t *testing.T) { testManyFilesOnSpark(t, fresh) })
	t.Run("guesses", func(t *testing.T) { testWrongGuessesOnSpark(t, fresh) })
	t.Run("scripts", func(t *testing.T) { testScriptsOnSpark(t, fresh) })
	t.Run("S3", func(t *testing.T) { testS3OnSpark(t, fresh) })
}

// sessionOn returns the one session on Spark, as new but for some settings.
type sessionOn func(t *testing.T, settings string) *session.Session

// EXPLAIN ANALYZE must show the strategies and count the rows that it does locally.
func testStrategiesOnSpark(t *testing.T, fresh sessionOn) {
	t.Helper()
	for _, c := range []struct{ settings, query string }{
		{"", "SELECT kind, sum(amount) FROM sales JOIN products USING (pid) WHERE kind < 3 GROUP BY kind"},
		{"join_strategy=skew", "SELECT count(name), count(id), sum(amount) FROM sales FULL JOIN products USING (pid)"},
		{"aggregate_strategy=salted", "SELECT pid, count(DISTINCT visitor) FROM sales GROUP BY pid"},
		{"join_strategy=shuffle",
			"SELECT city, sum(amount) FROM sales JOIN customers USING (cid) WHERE city = 7 GROUP BY city"},
		{"memory_limit=2MB", "SELECT id, visitor FROM sales ORDER BY visitor, id"},
	} {
		settings := "threads=4 reducers=6 split_size=500KB memory_limit=1GB " + c.settings
		local, spark := warehouseSession(t, settings), fresh(t, settings)
		wantRows(t, run(t, spark, c.query), run(t, local, c.query))
		got, want := analyze(t, spark, c.query), analyze(t, local, c.query)
		got.wantStrategies(t, want.strategies())
		scanned := got.Jobs[0].Steps[0].Actual
		if scanned == 0 || scanned != want.Jobs[0].Steps[0].Actual || got.Jobs[0].Actual.ShuffleRows == 0 {
			t.Errorf("the figures on Spark:\n%s\nand locally:\n%s", got.text, want.text)
		}
		if limited := strings.Contains(c.settings, "memory_limit"); limited != (got.spilled() > 0) {
			t.Errorf("%s: %d bytes were spilled", c.settings, got.spilled())
		}
	}
}

func testSplitWindowsOnSpark(t *testing.T, fresh sessionOn) {
	t.Helper()
	local, spark := newSession(t, "window_strategy=whole"), fresh(t, "window_strategy=split reducers=50")
	run(t, local, tiedRows)
	run(t, spark, tiedRows)
	for i, query := range splitQueries() {
		if !*everyCase && i%6 != 1 {
			continue
		}
		if fault := rowsFault(lines(run(t, spark, query)), lines(run(t, local, query)), false); fault != "" {
			t.Errorf("%s\n%s", query, fault)
		}
	}
}

// A result or a broadcast side of many megabytes comes in pages, and must come whole and in order.
func testLargeResultsOnSpark(t *testing.T, fresh sessionOn) {
	t.Helper()
	const wide = "SELECT id, md5(id::text) || md5(visitor::text) || md5((id + copy)::text) || " +
		"md5((id * copy)::text) AS pad FROM sales, unnest([2, 3, 5, 7]) u(copy)"
	for _, query := range []string{
		wide,
		"SELECT count(*), max(pad) FROM sales JOIN (" + wide + ") w USING (id)",
		"SELECT id FROM sales WHERE id % 1000 = 0 LIMIT 100",
	} {
		const settings = "join_strategy=broadcast split_size=500KB"
		if got, want := run(t, fresh(t, settings), query), run(t, warehouseSession(t, settings), query); got != want {
			t.Errorf("%s gave %d bytes on Spark that are not the %d that it gives locally", query, len(got), len(want))
		}
	}
}

func testTablesAreBuiltOnce(t *testing.T, fresh sessionOn) {
	t.Helper()
	const query = "SELECT kind, sum(amount) FROM sales JOIN products USING (pid) GROUP BY kind"
	s := fresh(t, "threads=8 split_size=200KB")
	wantRows(t, run(t, s, query), run(t, warehouseSession(t, ""), query))
	if e := analyze(t, s, query); !regexp.MustCompile(`8 Spark tasks built [12] broadcast`).MatchString(e.changes()) {
		t.Errorf("the two executors did not share their tables:\n%s", e.text)
	}
}

func testPilotsOnSpark(t *testing.T, fresh sessionOn) {
	t.Helper()
	const settings = "memory_limit=16MB reducers=16 split_size=250KB "
	for _, query := range []string{
		"SELECT id, pid FROM sales ORDER BY pid", // whose ties keep their order
		"SELECT visitor, count(*) AS n, max(id) FROM sales GROUP BY visitor ORDER BY n DESC, visitor",
		"SELECT id, sum(amount) OVER (PARTITION BY pid ORDER BY day, id) FROM sales QUALIFY id % 99 = 0 ORDER BY id",
	} {
		s := fresh(t, settings+"window_strategy=split")
		if run(t, s, query) != run(t, warehouseSession(t, ""), query) {
			t.Errorf("%s gave other rows on Spark", query)
		}
		if said := analyze(t, s, query).changes(); !strings.Contains(said, "a pilot") || strings.Contains(said, "again") {
			t.Errorf("%s was not shuffled once: %s", query, said)
		}
	}
	for query, each := range map[string]struct {
		settings string
		pilots   int
	}{
		"SELECT id, sum(amount) OVER (ORDER BY day, id) AS s FROM sales ORDER BY s DESC, id":                             {"window_strategy=split", 2},
		"WITH w AS (SELECT id, amount + 1 AS a FROM sales) SELECT * FROM w UNION ALL SELECT id, -a FROM w ORDER BY 2, 1": {"", 2},
		"SELECT id, kind FROM sales LEFT JOIN products USING (pid) ORDER BY kind, id":                                    {"join_strategy=skew", 1},
	} {
		s := fresh(t, settings+each.settings)
		if run(t, s, query) != run(t, warehouseSession(t, ""), query) {
			t.Errorf("%s gave other rows on Spark", query)
		}
		said := analyze(t, s, query).changes()
		if strings.Count(said, "a pilot") != each.pilots || strings.Contains(said, "again") {
			t.Errorf("%s was not shuffled once: %s", query, said)
		}
	}

	// The first rows of each file are unlike the rest, and some of their quoted lines look like rows.
	t.Chdir(t.TempDir())
	for file := range 4 {
		writeFile(t, fmt.Sprintf("odd%d.csv", file), csvOf("n,note", 60_000, func(i int) string {
			return fmt.Sprintf("%d,\"a\n7,b\"", min(i/10_000, 1)*1_000_000+scatter(i, file, 1000))
		}))
	}
	const odd = "SELECT n FROM 'odd*.csv' ORDER BY n"
	s := fresh(t, "memory_limit=16MB reducers=16 split_size=1MB")
	if run(t, s, odd) != run(t, newSession(t, ""), odd) {
		t.Errorf("%s gave other rows on Spark", odd)
	}
	if e := analyze(t, s, odd); !strings.Contains(e.changes(), "shuffled again") || e.Jobs[0].imbalance() > 1.2 {
		t.Errorf("the poor bounds were kept:\n%s", e.text)
	}
}

// A bundle numbers its own files, and a notice must still name the right one.
func testManyFilesOnSpark(t *testing.T, fresh sessionOn) {
	t.Helper()
	t.Chdir(t.TempDir())
	for file := range 40 {
		writeFile(t, fmt.Sprintf("f%02d.csv", file), strings.Replace(fmt.Sprintf("n\n1\n%d\n", file), "33", "oops", 1))
	}
	s := fresh(t, "split_size=1")
	var notices []string
	s.OnNotice(func(notice string) { notices = append(notices, notice) })
	defer s.OnNotice(nil)
	const query = "CREATE TABLE t (n BIGINT) LOCATION 'f*.csv' OPTIONS (on_error = 'skip'); SELECT sum(n) FROM t"
	wantRows(t, run(t, s, query), "[787]")
	if said := strings.Join(notices, "\n"); !strings.Contains(said, "f33.csv") {
		t.Errorf("the notices are:\n%s", said)
	}
}

func testWrongGuessesOnSpark(t *testing.T, fresh sessionOn) {
	t.Helper()
	t.Chdir(t.TempDir())
	writeUnnoticed(t, "notes.csv", notesWithQuotedLines())
	wantNotesRead(t, fresh(t, "split_size=20KB threads=7"))

	// The one fraction is past the sample, so the column is first taken for integers.
	writeFile(t, "late.csv", "n\n"+strings.Repeat("1\n", 654_321)+"0.5\n"+strings.Repeat("1\n", 345_678))
	wantRows(t, run(t, fresh(t, ""), "SELECT sum(n) FROM late"), "[999999.5]")
}

// An added file from S3, of several frames, must reach the scripts of a stage that also has a broadcast table.
func testScriptsOnSpark(t *testing.T, fresh sessionOn) {
	t.Helper()
	bucket := s3test.NewBucket(t)
	bucket.Put("pass.sh", "#!/bin/sh\n"+strings.Repeat("# padding\n", 300_000)+"exec cat\n")
	const query = "SELECT count(*), sum(amount) FROM %s s JOIN products USING (pid)"
	want := run(t, warehouseSession(t, ""), fmt.Sprintf(query, "sales"))
	s := fresh(t, "split_size=1MB join_strategy=broadcast")
	s.AllowScripts(true)
	run(t, s, "ADD FILE "+bucket.URL("pass.sh"))
	const passed = "(SELECT TRANSFORM (pid, amount) USING 'pass.sh' AS (pid BIGINT, amount BIGINT) FROM sales)"
	wantRows(t, run(t, s, fmt.Sprintf(query, passed)), want)
}

func testS3OnSpark(t *testing.T, fresh sessionOn) {
	t.Helper()
	bucket := s3test.NewBucket(t)
	bucket.Put("sales.csv", warehouseFiles()["sales.csv"])
	const query = "SELECT day %% 7, count(*), sum(amount) FROM %s WHERE amount = 3 GROUP BY 1"
	want := run(t, warehouseSession(t, ""), fmt.Sprintf(query, "sales"))
	s := fresh(t, "split_size=1MB")
	wantRows(t, run(t, s, fmt.Sprintf(query, "'"+bucket.URL("sales.csv")+"'")), want)

	run(t, s, fmt.Sprintf("COPY (SELECT * FROM '%s' WHERE amount < 5) TO '%s' (format parquet, partition_by amount)",
		bucket.URL("sales.csv"), bucket.URL("out")))
	wantRows(t, run(t, s, fmt.Sprintf(query, "'s3a://"+bucket.Name+"/out/'")), want)
	if keys := bucket.Keys("out/"); len(keys) != 11 || keys[0] != "out/_SUCCESS" {
		t.Errorf("the folder holds %v", keys)
	}
}

func TestSparkFallbacks(t *testing.T) {
	spark := onSpark(t, command(t)) + "reducers=8 "
	t.Cleanup(func() { _ = executor.Close() }) // it reports no error
	hot := misled{facts(evenKey), facts(hotKey(1))}
	for _, c := range []struct {
		misled
		settings, query, strategies, change string
	}{
		{hot, "broadcast_limit=1KB",
			"SELECT k, count(DISTINCT v), sum(w) FROM facts FULL JOIN dims USING (k) GROUP BY k",
			"shuffle>skew", "was spread"},
		{hot, "broadcast_limit=1KB", "SELECT max(n), sum(n) FROM (SELECT row_number() OVER (PARTITION BY k) AS n " +
			"FROM facts LEFT JOIN dims USING (k))",
			"shuffle>skew", "this shuffle was added"},
		{hot, "", "SELECT k, count(DISTINCT v), sum(v) FROM facts GROUP BY k", "direct>salted", "was spread"},
		{hot, "split_size=50KB", "SELECT k, count(DISTINCT v), max(pad) FROM facts GROUP BY k",
			"direct>salted", "4 Spark tasks moved the hot keys"},
		{misled{facts(func(int) int { return 20_000 }), facts(evenKey)}, "broadcast_limit=100KB",
			"SELECT w, count(*) FROM dims LEFT JOIN (SELECT * FROM facts WHERE k < 20000) f USING (k) GROUP BY w",
			"broadcast>shuffle", "broadcast_limit"},
		{misled{facts(func(i int) int { return i % 10 }), facts(evenKey)}, "",
			"SELECT max(n), count(*) FROM (SELECT count(*) AS n FROM facts, unnest([1, 2, 3]) u(copy) " +
				"GROUP BY k, copy)", "combiner>direct", "stopped combining"},
	} {
		e := c.check(t, spark+c.settings, c.query)
		if !strings.HasPrefix(e.strategies(), c.strategies) || !strings.Contains(e.changes(), c.change) {
			t.Errorf("want %s and %q:\n%s", c.strategies, c.change, e.text)
		}
	}
}
