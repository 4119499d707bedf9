//go:build cluster && linux

package sqltest_test

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"mrq/internal/files/storage/hdfstest"
)

var slowYARN = flag.Bool("slow-yarn", false, "run the tests of YARN that each start an application of their own")

const onYARN = " spark_master=yarn spark.yarn.queue=reports memory_limit=256MB spark.executor.memory=512m " +
	"spark.hadoop.fs.defaultFS=hdfs://127.0.0.1:28020 " // as on a real cluster

var applicationID = regexp.MustCompile(`application_\d+_\d+`)

// The two jobs that mrq was made for, and a hot window.
var yarnJobs = map[string]string{
	"join": "SELECT id, name, amount FROM '%[1]s/sales.csv' LEFT JOIN '%[1]s/products.csv' USING (pid)",
	"words": "SELECT word, count(*) AS n FROM '%s/words.csv' LATERAL VIEW explode(string_split(line, ' ')) w AS word " +
		"GROUP BY word",
	"window": "SELECT id, sum(amount) OVER (PARTITION BY pid ORDER BY id ROWS 50 PRECEDING) AS recent FROM '%s/sales.csv'",
}

func TestYARN(t *testing.T) {
	folder := hdfstest.NewFolder(t)
	for name, contents := range warehouseFiles() {
		folder.Finish(folder.Create("in/"+name, 256<<10), contents)
	}
	if err := folder.Client.Chmod(folder.Path, 0o777); err != nil {
		t.Fatal(err)
	}
	r, local := newRig(t, onYARN+"threads=2 reducers=8 split_size=256KB window_strategy=split"), warehouseSession(t, "")
	var notices []string
	r.OnNotice(func(notice string) { notices = append(notices, notice) })
	r.ready(t, "")
	application := applicationID.FindString(strings.Join(notices, "\n"))
	if application == "" || !strings.Contains(notices[0], "reports") {
		t.Fatalf("the application and its queue are not named: %q", notices)
	}
	check := func(t *testing.T, job, options string) {
		t.Helper()
		out := folder.URL(strings.ReplaceAll(t.Name(), "/", "-") + job + ".csv")
		query := fmt.Sprintf(yarnJobs[job], folder.URL("in"))
		run(t, r.Session, fmt.Sprintf("COPY (SELECT *, 1 AS part FROM (%s)) TO '%s' (%s)", query, out, options))
		wantRows(t, run(t, local, "SELECT * EXCLUDE (part) FROM '"+out+"'"), run(t, local, fmt.Sprintf(yarnJobs[job], warehouse)))
	}

	for job := range yarnJobs {
		t.Run(job, func(t *testing.T) { check(t, job, "overwrite") })
	}
	t.Run("faults", func(t *testing.T) {
		hadoop, _ := exec.LookPath("hadoop")
		killDataNode := fmt.Sprintf("((n == 2)) && HADOOP_CONF_DIR=%q SPARK_HOME=/ MRQ_HADOOP_JARS=/ %q kill datanode1\n",
			os.Getenv("HADOOP_CONF_DIR"), hadoop)
		r.hook(t, "")
		t.Run("none", func(t *testing.T) { check(t, "window", "partition_by part") })
		usual := r.workers()

		defer hdfstest.Hadoop(t, "start", "datanode1")
		r.hook(t, killDataNode+killExecutor)
		check(t, "window", "partition_by part")
		// How many finished tasks run again depends on which executor held their output, but the killed one always does.
		t.Logf("%d workers ran without the faults, and %d with them", usual, r.workers())
		if r.workers() <= usual {
			t.Error("no task ran again, so no container was killed")
		}
		r.hook(t, "")
		check(t, "join", "overwrite")
		check(t, "words", "overwrite")
	})
	folder.CheckNoDrafts()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	wantEnded(t, application)
}

func stateOf(t *testing.T, application string) string {
	t.Helper()
	return regexp.MustCompile(`\tState : (\w+)`).FindStringSubmatch(hdfstest.Hadoop(t, "application", "-status", application))[1]
}

// wantEnded waits for an application to leave YARN.
func wantEnded(t *testing.T, application string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; {
		switch state := stateOf(t, application); {
		case state == "FINISHED" || state == "KILLED" || state == "FAILED":
			return
		case time.Now().After(deadline):
			t.Fatalf("%s is still %s", application, state)
		}
	}
}

// startOnYARN starts the mrq command, and returns once it has named its application.
func startOnYARN(t *testing.T, settings, script string) (_ *exec.Cmd, application string) {
	t.Helper()
	mrq := exec.CommandContext(t.Context(), command(t), "-e", script)
	for setting := range strings.FieldsSeq(settings) {
		mrq.Args = append(mrq.Args, "--set", setting)
	}
	mrq.Dir = warehouse
	said, err := mrq.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := mrq.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(said).ReadString('\n')
	if !applicationID.MatchString(line) {
		t.Fatalf("mrq said %q", line)
	}
	return mrq, applicationID.FindString(line)
}

func needSlowYARN(t *testing.T) {
	t.Helper()
	if !*slowYARN {
		t.Skip("-slow-yarn runs it")
	}
}

func TestYARNIsLeftNoApplication(t *testing.T) {
	for _, c := range []struct {
		name   string
		signal syscall.Signal
		queued bool
	}{
		{"killed in the queue", syscall.SIGKILL, true}, {"interrupted in the queue", syscall.SIGINT, true},
		{"killed in a job", syscall.SIGKILL, false}, {"interrupted in a job", syscall.SIGINT, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.name != "killed in the queue" {
				needSlowYARN(t)
			}
			r := newRig(t, onYARN)
			if c.queued {
				hdfstest.Hadoop(t, "kill", "nodemanager")
				defer hdfstest.Hadoop(t, "start", "nodemanager")
			}
			mrq, application := startOnYARN(t, r.settings, endless)
			if !c.queued && !r.awaitWorkers(t.Context(), 4) {
				t.Error("the query is not running")
			}
			if err := mrq.Process.Signal(c.signal); err != nil {
				t.Fatal(err)
			}
			_ = mrq.Wait() // its status is that of the signal
			wantEnded(t, application)
			r.wantWorkersGone(t)
		})
	}
}

func TestYARNSaysWhyTheMasterFailed(t *testing.T) {
	spark := onSpark(t, command(t)) + onYARN + "spark.yarn.maxAppAttempts=1 spark.yarn.jars=local:/missing.jar"
	wantFailure(t, newSession(t, spark), "SELECT 1", "YARN could not run", "Could not find or load main class")
}

func TestYARNThatCannotServe(t *testing.T) {
	needSlowYARN(t)
	spark := onSpark(t, command(t)) + onYARN
	wantFailure(t, newSession(t, spark+"spark.yarn.queue=none"), "SELECT 1", "unknown queue", "none")
	wantFailure(t, newSession(t, spark+"memory_limit=50GB"), "SELECT 1", "above the max threshold", "lower memory_limit")
	wantFailure(t, newSession(t, spark+"spark.hadoop.yarn.resourcemanager.address=127.0.0.1:1"), "SELECT 1",
		"cannot reach YARN's ResourceManager", ":1 ", "refused")

	hdfstest.Hadoop(t, "kill", "nodemanager")
	defer hdfstest.Hadoop(t, "start", "nodemanager")
	said := wantFailure(t, newSession(t, spark+"spark_wait=3"), "SELECT 1", "YARN did not start", "spark_wait")
	wantEnded(t, applicationID.FindString(said))
}

// The tasks hold all that memory_limit lets them, under a NodeManager that also bounds virtual memory, as by default.
// They write as the user who runs mrq.
func TestYARNKillsNoTask(t *testing.T) {
	needSlowYARN(t)
	restart := func(settings ...string) {
		hdfstest.Hadoop(t, "kill", "nodemanager")
		hdfstest.Hadoop(t, append([]string{"configure"}, settings...)...)
		hdfstest.Hadoop(t, "start", "nodemanager")
	}
	folder := hdfstest.NewFolder(t)
	for _, writable := range []string{folder.Path, "/user"} {
		if err := folder.Client.MkdirAll(writable, 0o777); err != nil || folder.Client.Chmod(writable, 0o777) != nil {
			t.Fatal(writable, err)
		}
	}
	const large = "SELECT count(*) AS n, 1 AS part FROM (SELECT md5(id || '/' || copy) || repeat('x', 60) AS k, count(*) " +
		"FROM sales, range(100) r(copy) GROUP BY 1)"
	defer restart()
	for _, checksAddresses := range []string{"false", "true"} {
		t.Run("addresses="+checksAddresses, func(t *testing.T) {
			restart("yarn.nodemanager.vmem-check-enabled=" + checksAddresses)
			script := fmt.Sprintf("COPY (%s) TO '%s' (partition_by part)", large, folder.URL(checksAddresses))
			mrq := exec.CommandContext(t.Context(), command(t), "-e", script)
			for setting := range strings.FieldsSeq(onSpark(t, command(t)) + onYARN +
				"memory_limit=700MB reducers=2 spark.task.maxFailures=1 spark.executor.maxNumFailures=1") {
				mrq.Args = append(mrq.Args, "--set", setting)
			}
			mrq.Dir, mrq.Env = warehouse, append(os.Environ(), "HADOOP_USER_NAME=etl")
			if said, err := mrq.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, said)
			}
			wantRows(t, run(t, newSession(t, ""), "SELECT n FROM '"+folder.URL(checksAddresses)+"'"), fmt.Sprint([]int{100 * salesRows}))
			for _, name := range folder.Files(checksAddresses) {
				info, err := folder.Client.Stat(path.Join(folder.Path, checksAddresses, name))
				if err != nil || info.(*hdfs.FileInfo).Owner() != "etl" {
					t.Errorf("%s is not the user's: %v", name, err)
				}
			}
		})
	}
}
