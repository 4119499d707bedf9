package sqltest_test

import (
	"fmt"
	"strings"
	"testing"
)

// tiedRows has a hot partition, a NULL one and some of a few rows; long runs of ties and of NULLs in the order; and
// long gaps among the values. So the bounds between pieces fall inside each.
const tiedRows = `CREATE TEMP TABLE t AS
	SELECT i, CASE WHEN hash(i) % 10 IN (0, 1) THEN NULL WHEN hash(i) % 10 = 2 THEN 'k' || i % 40 ELSE 'hot' END AS k,
		CASE WHEN i % 7 = 0 THEN NULL WHEN i % 7 < 3 THEN 500 ELSE abs(hash(-i)) % 1000 // 4 * 3 END AS at,
		CASE WHEN hash(i + 1) % 3 <> 0 THEN abs(hash(2 * i)) % 50 END AS n,
		CASE WHEN i % 211 = 5 THEN {s: 'v' || i, xs: [i, NULL]} END AS rare
	FROM range(1500) r(i)`

var (
	unframedCalls = []string{
		"row_number()", "rank()", "dense_rank()", "percent_rank()", "cume_dist()", "ntile(7)", "lag(n)", "lead(n, 3, -i)",
		"lag(i, 400)", "lead(i, 0)", "lag(rare, 2 IGNORE NULLS)", "lead(rare IGNORE NULLS)",
	}
	framedCalls = []string{
		"count(*)", "sum(n)", "avg(n)", "min(n::TEXT)", "arg_max(i, n)", "bit_xor(n) FILTER (i % 2 = 0)", "max(rare)",
		"histogram('v' || (9 - n % 7))", "first_value(i)", "last_value(i)", "nth_value(i, 130)", "first_value(rare IGNORE NULLS)",
		"last_value(rare IGNORE NULLS)", "nth_value(rare, 2 IGNORE NULLS)",
	}
	keepingCalls  = []string{"median(n)", "count(DISTINCT n)", "hash(array_agg(i))"}
	distinctCalls = []string{"count(DISTINCT n)", "sum(DISTINCT i % 90) FILTER (n > 9)", "count(DISTINCT rare)"}
	boundedFrames = []string{
		"ROWS 2 PRECEDING", "ROWS BETWEEN 300 PRECEDING AND 1 FOLLOWING", "ROWS BETWEEN 90 PRECEDING AND 70 PRECEDING",
		"ROWS BETWEEN 2 FOLLOWING AND 600 FOLLOWING", "RANGE CURRENT ROW", "RANGE 6 PRECEDING",
		"RANGE BETWEEN 200 PRECEDING AND 30 FOLLOWING", "RANGE BETWEEN 40 FOLLOWING AND 90 FOLLOWING",
	}
	unboundedFrames = []string{
		"", "ROWS UNBOUNDED PRECEDING", "ROWS BETWEEN UNBOUNDED PRECEDING AND 80 PRECEDING",
		"ROWS BETWEEN UNBOUNDED PRECEDING AND 80 FOLLOWING", "ROWS BETWEEN 3 FOLLOWING AND UNBOUNDED FOLLOWING",
		"ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING", "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
		"RANGE BETWEEN UNBOUNDED PRECEDING AND 50 PRECEDING", "RANGE BETWEEN 50 FOLLOWING AND UNBOUNDED FOLLOWING",
		"RANGE BETWEEN 9 PRECEDING AND UNBOUNDED FOLLOWING",
	}
)

// splitQueries puts each kind of call over each kind of frame.
func splitQueries() (queries []string) {
	add := func(window string, calls ...[]string) {
		over := "i"
		for _, list := range calls {
			for _, call := range list {
				if inner, ok := strings.CutPrefix(call, "hash("); ok {
					over += ", hash(" + strings.TrimSuffix(inner, ")") + " OVER w)"
				} else {
					over += ", " + call + " OVER w"
				}
			}
		}
		queries = append(queries, fmt.Sprintf("SELECT %s FROM t WINDOW w AS (%s) ORDER BY i", over, window))
	}
	orders := []string{"PARTITION BY k ORDER BY at ", "ORDER BY at DESC ", "PARTITION BY k ORDER BY at NULLS FIRST "}
	for _, order := range append(orders, "", "PARTITION BY k") {
		add(order, unframedCalls, framedCalls)
	}
	add("PARTITION BY k", keepingCalls[:2], framedCalls)
	add("ORDER BY at ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING", keepingCalls[:2], unframedCalls)
	for i, frame := range boundedFrames {
		add(orders[i%3]+frame, framedCalls, keepingCalls)
		add(orders[(i+1)%3]+frame, framedCalls)
	}
	for i, frame := range unboundedFrames {
		add(orders[i%3]+frame, framedCalls)
		add(orders[(i+1)%3]+frame, framedCalls, unframedCalls)
		add(orders[(i+2)%3]+frame, distinctCalls[:1+i%3], unframedCalls[:i%2])
	}
	return append(queries,
		// Each window here takes the sort of the one before, with a filter between that leaves some pieces empty.
		`SELECT i, sum(gap) OVER (PARTITION BY k ORDER BY at, i), count(*) OVER (PARTITION BY k ORDER BY at)
		FROM (SELECT *, i - lag(i) OVER (PARTITION BY k ORDER BY at, i) AS gap FROM t) WHERE at <> 500 ORDER BY i`,
		`SELECT i, row_number() OVER (PARTITION BY k ORDER BY at, i), median(n) OVER (PARTITION BY k ORDER BY at),
			sum(n) OVER (PARTITION BY k ORDER BY at RANGE 9 PRECEDING) FROM t ORDER BY i`,
		`SELECT a.i, b.i, b.n FROM t a ASOF LEFT JOIN (FROM t WHERE rare IS NOT NULL OR i < 9) b
			ON a.k = b.k AND a.at > b.i ORDER BY 1`)
}

// Even the order of ties is the same, since a split keeps the order in which they came.
func TestSplitWindowsAgreeWithWholeOnes(t *testing.T) {
	t.Parallel()
	s := newSession(t, "")
	run(t, s, tiedRows)
	for i, query := range splitQueries() {
		configure(t, s, "window_strategy=whole reducers=1 memory_limit=auto")
		want := run(t, s, query)
		for _, reducers := range []string{"2", "13", "150"} {
			memory := map[bool]string{true: "1KB", false: "auto"}[i%3 == 0 && reducers == "13"]
			configure(t, s, "window_strategy=split reducers="+reducers+" memory_limit="+memory)
			if got := run(t, s, query); got != want {
				t.Errorf("over %s reducers: %s\n%s", reducers, query, rowsFault(lines(got), lines(want), false))
			}
		}
		if explained := run(t, s, "EXPLAIN "+query); !strings.Contains(explained, ": split") {
			t.Errorf("%s is not split:\n%s", query, explained)
		}
	}
}

// Frames whose states are merged must give what GROUP BY gives over a join of each row with its frame.
func TestMergedFramesAgreeWithAJoin(t *testing.T) {
	t.Parallel()
	s := newSession(t, "")
	run(t, s, `CREATE TEMP TABLE t AS SELECT i, i // 4500 + i // 4990 * i AS part, i // 700 * 300 + i // 3 AS at,
		CASE WHEN hash(i) % 9 <> 0 THEN abs(hash(-i) % 999) END AS n FROM range(5000) r(i)`)
	for frame, condition := range map[string]string{
		"i ROWS 3 PRECEDING":                              "f.i BETWEEN o.i - 3 AND o.i",
		"i ROWS BETWEEN 1400 PRECEDING AND 5 PRECEDING":   "f.i BETWEEN o.i - 1400 AND o.i - 5",
		"at RANGE BETWEEN 600 PRECEDING AND 20 FOLLOWING": "f.at BETWEEN o.at - 600 AND o.at + 20",
		"at": "f.at <= o.at",
		"i ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING": "f.i > o.i",
	} {
		got := run(t, s, "SELECT i AS j, count(n) OVER w AS a, sum(n) OVER w AS b, max(n::TEXT) OVER w AS c FROM t "+
			"WINDOW w AS (PARTITION BY part ORDER BY "+frame+") QUALIFY i % 23 = 0 ORDER BY i")
		want := run(t, s, "SELECT o.i AS j, count(f.n) AS a, sum(f.n) AS b, max(f.n::TEXT) AS c "+
			"FROM (FROM t WHERE i % 23 = 0) o LEFT JOIN t f ON f.part = o.part AND "+condition+" GROUP BY 1 ORDER BY 1")
		if fault := rowsFault(lines(got), lines(want), false); fault != "" {
			t.Errorf("over %s: %s", frame, fault)
		}
	}
}

func TestWindowIsSplitByCost(t *testing.T) {
	t.Parallel()
	for over, want := range map[string]string{
		"rank() OVER (ORDER BY amount)":                                   "split",
		"ntile(3) OVER ()":                                                "split",
		"lag(amount) OVER (PARTITION BY id % 10 = 0 ORDER BY id)":         "split",
		"lag(amount) OVER (PARTITION BY id // 5 ORDER BY id)":             "whole",
		"median(amount) OVER (PARTITION BY id % 10 = 0 ORDER BY visitor)": "whole",
	} {
		e := analyze(t, warehouseSession(t, "reducers=16"), "SELECT "+over+" FROM sales")
		e.wantStrategies(t, want)
		if want == "split" && e.Jobs[0].imbalance() > 1.15 {
			t.Errorf("the reducers are uneven:\n%s", e.text)
		}
	}
}

func TestMissedHotPartitionIsSplit(t *testing.T) {
	t.Parallel()
	const rows = "FROM (SELECT k, v * 4 + copy AS v FROM facts, unnest([0, 1, 2, 3]) u(copy))"
	const window = " OVER (PARTITION BY k ORDER BY v) AS "
	m := misled{facts(evenKey), facts(hotKey(1))}
	for _, query := range []string{
		"SELECT sum(n * v) FROM (SELECT v, rank()" + window + "n " + rows + ")",
		"SELECT sum(n % 99 * s) FROM (SELECT n, sum(n)" + window + "s FROM (SELECT k, v, lag(v)" + window + "n " + rows + "))",
		// Neither of these can go on in the pieces.
		"SELECT sum(n * m) FROM (SELECT n, mode(n % 9)" + window + "m FROM (SELECT k, v, lag(v)" + window + "n " + rows + "))",
		"SELECT k, sum(n) FROM (SELECT k, rank()" + window + "n " + rows + ") GROUP BY k",
	} {
		e := m.check(t, "reducers=8", query)
		if !strings.HasPrefix(e.strategies(), "whole>split") || e.Jobs[0].imbalance() > 1.15 ||
			!strings.Contains(e.text, `"key": "1"`) {
			t.Errorf("the partition was not split:\n%s", e.text)
		}
	}
}

func TestWindowsInOneOrderShareASort(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{"whole", "split"} {
		explained := run(t, warehouseSession(t, "window_strategy="+strategy), `EXPLAIN
			SELECT sum(opens) OVER (PARTITION BY pid ORDER BY id), avg(opens) OVER (PARTITION BY pid)
			FROM (SELECT pid, id, (day > lag(day) OVER (PARTITION BY pid ORDER BY id))::INT AS opens FROM sales)`)
		if strings.Count(explained, "sort BY") != 1 || strings.Count(explained, "Job ") != 1 {
			t.Errorf("there is not one job with one sort:\n%s", explained)
		}
	}
}

// Several days at the end of a month are a month from the same day, so the limits of such a frame go back and forth.
func TestFramesOfMonthsAgreeWithAJoin(t *testing.T) {
	t.Parallel()
	const table = `CREATE TEMP TABLE t AS SELECT i, i % 2 AS k,
		CASE WHEN i % 97 > 0 THEN TIMESTAMP '2021-01-20' + INTERVAL (i * 3) HOUR END AS at FROM range(1100) r(i);`
	const month = "INTERVAL 1 MONTH "
	for frame, condition := range map[string]string{
		"at RANGE " + month + "PRECEDING":      "f.at BETWEEN o.at - " + month + "AND o.at",
		"at DESC RANGE " + month + "PRECEDING": "f.at BETWEEN o.at AND o.at + " + month,
		"at NULLS FIRST RANGE BETWEEN INTERVAL 2 MONTH PRECEDING AND " + month + "PRECEDING": "f.at BETWEEN " +
			"o.at - INTERVAL 2 MONTH AND o.at - " + month,
		"at RANGE BETWEEN UNBOUNDED PRECEDING AND " + month + "FOLLOWING": "f.at <= o.at + " + month,
	} {
		want := run(t, newSession(t, ""), table+"SELECT o.i, sum(f.i), median(f.i), count(DISTINCT f.i % 50), max(f.at) "+
			"FROM t o LEFT JOIN t f ON f.k = o.k AND "+condition+" WHERE o.at IS NOT NULL GROUP BY 1 ORDER BY 1")
		for _, settings := range []string{"", "window_strategy=split reducers=7", "window_strategy=split reducers=120"} {
			got := run(t, newSession(t, settings), table+"SELECT i, sum(i) OVER w, median(i) OVER w, "+
				"count(DISTINCT i % 50) OVER w, max(at) OVER w FROM t "+
				"WINDOW w AS (PARTITION BY k ORDER BY "+frame+") QUALIFY at IS NOT NULL ORDER BY i")
			if fault := rowsFault(lines(got), lines(want), false); fault != "" {
				t.Errorf("over %s, with %q: %s", frame, settings, fault)
			}
		}
	}
}
