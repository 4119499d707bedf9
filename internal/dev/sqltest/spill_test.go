package sqltest_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mrq/internal/data/vector"
	"mrq/internal/dev/sqltest"
)

const tinyMemory = "memory_limit=256KB reducers=2 "

func TestSpillingChangesNoAnswer(t *testing.T) {
	t.Parallel()
	const few = "(SELECT * FROM sales WHERE day < 600)"
	for name, query := range map[string]string{
		"aggregate": "SELECT count(*), sum(n * n) FROM (SELECT visitor, count(*) AS n FROM sales GROUP BY visitor)",
		"sort":      "SELECT id FROM sales ORDER BY pid DESC, visitor, id LIMIT 5 OFFSET 140000",
		"join":      "SELECT count(*), sum(a.amount * b.day) FROM sales a FULL JOIN sales b ON a.id = b.id + 5000",
		"arrays": "SELECT n, a FROM (SELECT [cid, pid] AS a, [string_split(id || ' x', ' '), NULL] AS n " +
			"FROM sales WHERE day < 200) ORDER BY a DESC, n",
		"retained values": "SELECT day % 3, median(visitor), length(string_agg(pid || '', ',')) " +
			"FROM sales GROUP BY 1 ORDER BY 1",
		"top-k": "SELECT count(*), sum(id) FROM (SELECT id FROM sales " +
			"QUALIFY dense_rank() OVER (PARTITION BY pid ORDER BY amount) < 3)",
		// In these, one key alone is larger than the memory.
		"one key of a distinct": "SELECT pid, count(DISTINCT visitor) FROM sales WHERE pid = 1 GROUP BY pid",
		"one key of a window": "SELECT sum(n * amount) FROM (SELECT amount, " +
			"lead(day, 9000) OVER (PARTITION BY pid ORDER BY id) AS n FROM sales)",
		"a sliding frame": "SELECT sum(n * amount) FROM (SELECT amount, " +
			"max(visitor) OVER (ORDER BY id ROWS BETWEEN 5000 PRECEDING AND 9 FOLLOWING) AS n FROM " + few + ")",
		"one key of both sides": "SELECT count(*), sum(id) FROM " + few + " a SEMI JOIN " + few + " b USING (pid)",
		"one key with a residual": "SELECT count(*), count(a.id), count(b.id), max(a.digest), max(b.digest) " +
			"FROM (SELECT *, md5(id || '') AS digest FROM sales WHERE day < 60) a " +
			"FULL JOIN (SELECT *, md5(id || '') AS digest FROM sales WHERE day < 50) b " +
			"ON a.day // 1000 = b.day // 1000 AND a.id - b.id = 2400",
	} {
		t.Run(name, func(t *testing.T) {
			want, roomy := execute(t, stockedFolder(t).plan(t, "", query))
			got, tight := execute(t,
				stockedFolder(t).plan(t, tinyMemory+"join_strategy=shuffle aggregate_strategy=direct", query))
			if fault := rowsFault(lines(got), lines(want), false); fault != "" {
				t.Error(fault)
			}
			if roomy.spilled() > 0 || tight.spilled() == 0 {
				t.Errorf("%d bytes were spilled with room, and %d without", roomy.spilled(), tight.spilled())
			}
		})
	}
}

// openFiles lists the files in a folder that this process holds open, named or not.
func openFiles(t *testing.T, dir string) (files []fs.FileInfo) {
	t.Helper()
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err == nil && strings.HasPrefix(target, dir) {
			if info, err := os.Stat(descriptor); err == nil {
				files = append(files, info)
			}
		}
	}
	return files
}

func TestSpillFilesArePrivateAndNameless(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the open files are found through /proc")
	}
	t.Parallel()
	const query = "SELECT id, count(*) OVER (PARTITION BY pid) FROM sales JOIN customers USING (cid) ORDER BY visitor"
	errRefused := errors.New("the reader gave up")
	for name, want := range map[string]error{"success": nil, "error": errRefused, "cancellation": context.Canceled} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			dir := t.TempDir()
			result, err := prepare(ctx, warehouseSession(t, tinyMemory+"temp_dir="+dir), query)
			if err != nil {
				t.Fatal(err)
			}
			var during []fs.FileInfo
			err = result.Batches(ctx, func(*vector.Batch) error {
				// Having no name is what keeps the files of a killed run from piling up.
				if named, err := os.ReadDir(dir); len(named) > 0 || err != nil {
					t.Errorf("temp_dir shows %v, %v", named, err)
				}
				during = append(during, openFiles(t, dir)...)
				if errors.Is(want, context.Canceled) {
					cancel()
					return nil
				}
				return want
			})
			if after := openFiles(t, dir); !errors.Is(err, want) || len(during) == 0 || len(after) > 0 {
				t.Errorf("got %v, with %d files open during the query and %d after", err, len(during), len(after))
			}
			for _, file := range during {
				if file.Mode().Perm()&0o077 != 0 {
					t.Fatalf("a spill file has the mode %v", file.Mode())
				}
			}
		})
	}
}

func TestFailedTaskLeavesNoSpillFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := sqltest.Run(t.Context(), warehouseSession(t, tinyMemory+"temp_dir="+dir),
		"SELECT 9223372036854775807 - 1140000 + id AS n FROM sales GROUP BY n")
	left, _ := os.ReadDir(dir)
	if err == nil || !strings.Contains(err.Error(), "overflow") || len(left)+len(openFiles(t, dir)) > 0 {
		t.Errorf("got %v, and %v and %v are left", err, left, openFiles(t, dir))
	}
}

func TestUnusableTempDirIsNamed(t *testing.T) {
	t.Parallel()
	blocker := filepath.Join(t.TempDir(), "file")
	writeFile(t, blocker, "")
	setting := "temp_dir=" + filepath.Join(blocker, "spill")
	for _, query := range []string{
		"SELECT id FROM sales ORDER BY visitor", "SELECT DISTINCT visitor FROM sales",
		"SELECT 1 FROM sales JOIN customers USING (cid)", "SELECT rank() OVER (ORDER BY id) FROM sales",
	} {
		_, err := sqltest.Run(t.Context(), warehouseSession(t, tinyMemory+setting), query)
		if err == nil || !strings.Contains(err.Error(), "temp_dir ("+blocker) {
			t.Errorf("%s: got %v", query, err)
		}
	}
	wantRows(t, run(t, warehouseSession(t, setting), "SELECT count(DISTINCT day) FROM sales"), "[3000]")
}

func TestFewGroupsThatKeepTheirValuesSpill(t *testing.T) {
	t.Parallel()
	const query = "SELECT i % 40 AS k, median(sqrt(i)) FROM range(700000) t(i) GROUP BY k ORDER BY k"
	want, _ := execute(t, stockedFolder(t).plan(t, "", query))
	// The shuffle fits in its half of the memory, so only the aggregate has cause to spill.
	got, tight := execute(t, stockedFolder(t).plan(t, "memory_limit=16MB reducers=1 aggregate_strategy=direct", query))
	if fault := rowsFault(lines(got), lines(want), false); fault != "" || tight.spilled() == 0 {
		t.Errorf("%d bytes were spilled; %s", tight.spilled(), fault)
	}
}

func TestOneGroupThatKeepsItsValuesSpills(t *testing.T) {
	t.Parallel()
	const calls = "median(n), quantile_disc(n::TEXT, [0.1, 1]), mode(n % 1001), sum(n), count(n), median(n) FILTER (n < 0), " +
		"mad(n), round(entropy(n % 1001), 9), hash(array_agg(n ORDER BY n % 7 DESC NULLS FIRST, n)), " +
		"hash(string_agg(n, '; ' ORDER BY n DESC)), len(string_agg(n)), string_agg(n, NULL), list_sort(collect_set(n % 9)), " +
		"hash(json_group_array(n ORDER BY n)), len(collect_list(n)), array_agg(n) FILTER (n < 0), max(n, 3), " +
		"collect_set(n % 5 ORDER BY n DESC) "
	const rows = "FROM (SELECT CASE WHEN i % 9 = 0 THEN i % 700 WHEN i % 2 = 0 THEN -1 END AS k, " +
		"nullif(i * 7919 % 100003, 5) AS n FROM range(200000) t(i)) "
	for _, query := range []string{"SELECT " + calls + rows, "SELECT k, " + calls + rows + "GROUP BY k ORDER BY k"} {
		want, _ := execute(t, stockedFolder(t).plan(t, "aggregate_strategy=direct", query))
		// Without the limit, long states are merged in memory.
		for _, strategy := range []string{"direct", "combiner", "salted", "combiner memory_limit=1GB", "salted memory_limit=1GB"} {
			got, _ := execute(t, stockedFolder(t).plan(t, "memory_limit=4MB reducers=2 aggregate_strategy="+strategy, query))
			if fault := rowsFault(lines(got), lines(want), false); fault != "" {
				t.Errorf("%s, %s: %s", strategy, query, fault)
			}
		}
	}
}

func TestStatesThatPruneStaySmall(t *testing.T) {
	t.Parallel()
	const query = "SELECT min(-i, 3), collect_set(i % 4 ORDER BY i DESC) FROM range(400000) t(i)"
	got, e := execute(t, stockedFolder(t).plan(t, "memory_limit=32MB", query))
	wantRows(t, got, "[[-399999,-399998,-399997],[3,2,1,0]]")
	if e.spilled() > 0 {
		t.Errorf("%d bytes were spilled", e.spilled())
	}
}

// The keys come in runs, so the combiner lets go of those that it has passed, until it finds that they come round again.
func TestACombinerThatMovesOnLosesNoGroup(t *testing.T) {
	t.Parallel()
	const query = "SELECT count(*), min(n), max(n), sum(total) FROM " +
		"(SELECT count(*) AS n, sum(i) AS total FROM range(1600000) t(i) GROUP BY i // 2 % 100000)"
	rows, e := execute(t, stockedFolder(t).plan(t, "threads=1 aggregate_strategy=combiner", query))
	wantRows(t, rows, "[100000, 16, 16, 1279999200000]")
	for _, step := range e.Jobs[0].Steps {
		if strings.HasPrefix(step.Step, "combine") && (step.Actual <= 100000 || step.Actual > 250000) {
			t.Errorf("the combiner gave %v groups", step.Actual)
		}
	}
}
