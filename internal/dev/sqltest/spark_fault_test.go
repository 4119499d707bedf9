//go:build cluster && linux

package sqltest_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mrq/internal/dev/sqltest"
	"mrq/internal/files/storage/s3test"
	"mrq/internal/runner"
)

const (
	// twoStages runs two Spark tasks that map, and then two that reduce.
	twoStages         = "SELECT visitor % 5000 AS v, count(*), sum(amount), count(DISTINCT day) FROM sales GROUP BY 1"
	twoStagesSettings = "threads=2 reducers=8 split_size=500KB aggregate_strategy=direct"
	endless           = "SELECT count(*) FROM sales a, sales b WHERE md5((a.id * b.visitor)::text) = ''"

	// The first two workers wait for each other, so that each executor holds some of the map output.
	killExecutor = `((n <= 2)) && await 2
if ((n == 3)); then
  for ((pid = PPID; pid > 1; pid = $(cut -d' ' -f4 /proc/$pid/stat))); do
    grep -q CoarseGrainedExecutorBackend /proc/$pid/cmdline && kill -9 $pid && exit 1
  done
fi`
)

func TestSparkFaults(t *testing.T) {
	r := newRig(t, twoStagesSettings)
	want := run(t, warehouseSession(t, ""), twoStages)
	test := func(name string, body func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			r.ready(t, "")
			body(t)
		})
	}

	test("tasks die with half their rows written", func(t *testing.T) {
		t.Helper()
		r.hook(t, `if ((n == 1 || n == 4)); then head -c 20000 < <(exec "$mrq" "$@"); kill -9 $$; fi`)
		run(t, r.Session, "COPY ("+twoStages+") TO 'out.jsonl'")
		wantRows(t, readFile(t, "out.jsonl"), want)
		if r.workers() != 6 {
			t.Errorf("%d workers ran, want 4 and 2 retries", r.workers())
		}
	})
	test("tasks die with their files written", func(t *testing.T) {
		t.Helper()
		bucket := s3test.NewBucket(t)
		const totals = "SELECT amount % 3 AS part, count(*), sum(id) FROM "
		for _, folder := range []string{"out", bucket.URL("out")} {
			r.hook(t, `if ((n == 1)); then head -c 1 < <(exec "$mrq" "$@") >/dev/null; exit 1; fi`)
			run(t, r.Session, "COPY (SELECT *, amount % 3 AS part FROM sales) TO '"+folder+"' (partition_by part)")
			if r.workers() != 3 {
				t.Errorf("%d workers ran, want 2 and a retry", r.workers())
			}
			local := warehouseSession(t, "")
			wantRows(t, run(t, local, totals+"'"+folder+"/' GROUP BY 1"), run(t, local, totals+"sales GROUP BY 1"))
		}
		if left, _ := os.ReadDir("."); len(left) != 1 || len(bucket.Keys("")) != 7 || bucket.OpenUploads() > 0 {
			t.Errorf("there are the files %v, the keys %v and %d open uploads", left,
				bucket.Keys(""), bucket.OpenUploads())
		}
	})
	test("tasks write the pieces of one file", func(t *testing.T) {
		t.Helper()
		testPieces(t, r)
	})
	test("a full disk is tried again", func(t *testing.T) {
		t.Helper()
		r.hook(t, "((n == 1)) && ulimit -f 1 && unset MRQ_EXECUTOR_DIR") // so that it writes for itself
		run(t, r.Session, "COPY (SELECT *, 1 AS part FROM sales) TO 'out' (partition_by part)")
		wantRows(t, run(t, newSession(t, ""), "SELECT count(*) FROM out"), fmt.Sprint([]int{salesRows}))
		if r.workers() != 3 {
			t.Errorf("%d workers ran, want 2 and a retry", r.workers())
		}
	})
	test("a bad row is not tried again", func(t *testing.T) {
		t.Helper()
		writeFile(t, "bad.csv", csvOf("n", 200_000, func(i int) string {
			return strings.Replace(fmt.Sprint(i), "150000", "oops", 1)
		}))
		const script = "CREATE TABLE bad (n BIGINT) LOCATION 'bad.csv'; SELECT sum(n) FROM bad"
		got := wantFailure(t, r.Session, script, "oops", "150002")
		if local := wantFailure(t, newSession(t, ""), script); got != local || r.workers() != 2 {
			t.Errorf("%d workers said %q, and the local engine %q", r.workers(), got, local)
		}
	})
	test("workers cannot see a file", func(t *testing.T) {
		t.Helper()
		writeFile(t, "mine.csv", "n\n1\n")
		path, _ := filepath.Abs("mine.csv")
		r.hook(t, fmt.Sprintf("rm -f %q", path))
		wantFailure(t, r.Session, "SELECT * FROM mine", "cannot see", "mine.csv")
	})
	test("an input changes", func(t *testing.T) {
		t.Helper()
		writeFile(t, "moving.csv", "n\n1\n")
		path, _ := filepath.Abs("moving.csv")
		r.hook(t, fmt.Sprintf("echo 'other,rows' >%q", path))
		wantFailure(t, r.Session, "COPY (SELECT * FROM moving) TO 'out.csv'", "moving.csv", "changed")
		if left, _ := os.ReadDir("."); len(left) != 1 {
			t.Errorf("the failed COPY left %v", left)
		}
	})
	test("a cancelled query leaves the driver ready", func(t *testing.T) {
		t.Helper()
		ctx, cancel := context.WithCancel(t.Context())
		r.hook(t, "")
		go func() {
			defer cancel()
			r.awaitWorkers(ctx, 3)
		}()
		if _, err := sqltest.Run(ctx, r.Session, endless); !errors.Is(err, context.Canceled) {
			t.Errorf("the query ended with %v", err)
		}
		r.wantWorkersGone(t)
		r.hook(t, "")
		wantRows(t, run(t, r.Session, twoStages), want)
		if r.workers() != 4 {
			t.Errorf("%d workers ran, so a new driver must have tried its own", r.workers())
		}
	})
	test("an executor dies", func(t *testing.T) {
		t.Helper()
		r.hook(t, killExecutor)
		result, err := prepare(t.Context(), r.Session, "EXPLAIN (ANALYZE, FORMAT JSON) "+twoStages)
		if err != nil {
			t.Fatal(err)
		}
		e := parseExplained(t, result.Text())
		if !strings.Contains(e.changes(), "finished task") || e.Jobs[0].Actual.ShuffleRows != salesRows {
			t.Errorf("no map task ran again, or its rows were counted twice:\n%s", e.text)
		}
		r.hook(t, killExecutor)
		wantRows(t, run(t, r.Session, twoStages), want)
		if r.workers() < 6 {
			t.Errorf("%d workers ran, want 4, a retry and a map task again", r.workers())
		}
	})
	test("Spark gives up", func(t *testing.T) {
		t.Helper()
		r.hook(t, "kill -9 $PPID; exit")
		wantFailure(t, r.Session, twoStages, "Spark failed", "Python worker exited")
	})
	test("the worker cannot run", func(t *testing.T) {
		t.Helper()
		r.hook(t, "echo 'out of luck' >&2; exit 3")
		wantFailure(t, r.Session, twoStages, "worker", "out of luck")
	})
}

// The limit on Python's memory is set here too, which saves starting another application.
func TestSparkSpeculation(t *testing.T) {
	r := newRig(t, twoStagesSettings+" spark.executor.pyspark.memory=512m"+
		" spark.speculation=true spark.speculation.quantile=0.5 spark.speculation.multiplier=1 "+
		"spark.speculation.efficiency.enabled=false spark.scheduler.minRegisteredResourcesRatio=1 spark.cores.max=2")
	r.ready(t, "")
	// The first task of each stage stalls until its copy has started, and the two then race.
	r.hook(t, "((n == 1 || n == 4)) && await $((n + 2))")
	wantRows(t, run(t, r.Session, twoStages), run(t, warehouseSession(t, ""), twoStages))
	if r.workers() < 6 {
		t.Errorf("%d workers ran, want 4 and 2 copies", r.workers())
	}
}

func TestSparkInterrupt(t *testing.T) {
	r, temporary := newRig(t, twoStagesSettings), t.TempDir()
	mrq := exec.CommandContext(t.Context(), command(t), "-e", endless)
	for setting := range strings.FieldsSeq(r.settings) {
		mrq.Args = append(mrq.Args, "--set", setting)
	}
	var said strings.Builder
	mrq.Dir, mrq.Env, mrq.Stderr = warehouse, append(os.Environ(), "TMPDIR="+temporary), &said
	if err := mrq.Start(); err != nil {
		t.Fatal(err)
	}
	// Two try the executors, and two read the broadcast side.
	if !r.awaitWorkers(t.Context(), 5) || len(processesWith(temporary)) < 2 {
		t.Errorf("the query is not running: %d workers, and a driver of %v", r.workers(), processesWith(temporary))
	}
	if err := mrq.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = mrq.Wait()
	if mrq.ProcessState.ExitCode() != 130 {
		t.Errorf("mrq ended with %v: %s", mrq.ProcessState, &said)
	}
	if left, _ := filepath.Glob(filepath.Join(temporary, "mrq-*")); left != nil || processesWith(temporary) != nil {
		t.Errorf("mrq left the files %v and the processes %v", left, processesWith(temporary))
	}
	r.wantWorkersGone(t)
}

func TestSparkThatCannotServe(t *testing.T) {
	spark := onSpark(t, command(t))
	t.Run("no Spark", func(t *testing.T) {
		t.Setenv("SPARK_HOME", "")
		t.Setenv("PATH", t.TempDir())
		wantFailure(t, newSession(t, spark), "SELECT 1", "no spark-submit", "PySpark")
	})
	t.Run("unreachable master", func(t *testing.T) {
		gone, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil || gone.Close() != nil {
			t.Fatal(err)
		}
		wantFailure(t, newSession(t, spark+"spark_master=spark://"+gone.Addr().String()),
			"SELECT 1", "cannot reach the Spark master")
	})
	t.Run("no free worker", func(t *testing.T) {
		s := newSession(t, spark+"spark_wait=1 spark.executor.memory=900g")
		(*runner.Runner)(s).SetScriptDir(warehouse)
		wantFailure(t, s, "SELECT 1", "no executor", "spark.executor.memory")
	})
}

// processesWith lists the processes that have some text in their command line.
func processesWith(text string) (found []string) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), text) {
			found = append(found, filepath.Base(filepath.Dir(path)))
		}
	}
	return found
}

func (r *rig) wantWorkersGone(t *testing.T) {
	t.Helper()
	if !r.await(t.Context(), func() bool { return r.running == 0 }) {
		t.Errorf("of %d workers, %v still run", r.workers(), processesWith(command(t)+"\x00--task"))
	}
}
