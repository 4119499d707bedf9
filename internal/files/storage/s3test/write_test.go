//go:build cluster

package s3test

import (
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

// threeParts is a query of 20 MB.
const threeParts = "SELECT n, n % 2 AS k, repeat('x', 1000) AS s FROM range(20000) t(n)"

func TestOneFile(t *testing.T) {
	w := newWorld(t)
	w.expect("COPY ("+threeParts+") TO '$B/t.csv'", "")
	if parts, got := len(w.sent(isPart)), w.Get("t.csv"); parts != 3 || strings.Count(got, "\n") != 20001 || !strings.Contains(got[len(got)-1020:], "\n19999,1,x") {
		t.Errorf("%d parts made %d bytes", parts, len(got))
	}
	w.expectError("COPY (SELECT 1) TO '$B/t.csv'", "$B/t.csv exists already")
	w.expect("COPY (SELECT 1 AS n) TO '$B/t.csv' (overwrite); COPY (SELECT n + 1 AS n FROM '$B/t.csv') TO '$B/t.csv' (overwrite); FROM '$B/t.csv'", "2")
	w.expect("SELECT 1 WHERE false", "", "-o", "$B/d/none.csv")
	if got := w.Get("d/none.csv"); got != "" || w.OpenUploads() > 0 {
		t.Errorf("no rows gave %q, and left %d uploads", got, w.OpenUploads())
	}
	w.expectError("COPY (SELECT 1) TO '$B/d' (overwrite)", "cannot write $B/d: is a directory")
}

// A late value that widens its column starts the second query again, when parts of it have been sent.
func TestOutputIsTakenBack(t *testing.T) {
	w := newWorld(t)
	rows := strings.Repeat("1,"+strings.Repeat("x", 997)+"\n", 20000)
	w.must(os.WriteFile(w.dir+"/in.csv", []byte("n,s\n"+rows[:18_123_000]+"a,b\n"+rows[18_123_000:]), 0o600))
	w.expect("SELECT 'first'; SELECT * FROM 'in.csv'", "", "-o", "$B/out.csv", "--set", "split_size=1MB")
	if got := w.Get("out.csv"); got != "first\n"+rows[:18_123_000]+"a,b\n"+rows[18_123_000:] || len(w.sent(isPart)) <= 3 {
		t.Errorf("%d parts made %d bytes, from %.20q", len(w.sent(isPart)), len(got), got)
	}
}

func TestAFolderIsReplacedInOrder(t *testing.T) {
	w := newWorld(t)
	w.expect("COPY (SELECT n, 'a/' || n AS k FROM range(3) t(n)) TO '$B/t' (partition_by = 'k'); FROM '$B/t'", "0,a/0 1,a/1 2,a/2")
	want := []string{"t/_SUCCESS", "t/k=a%2F0/part-00000.csv", "t/k=a%2F1/part-00001.csv", "t/k=a%2F2/part-00002.csv"}
	if got := w.Keys(""); !slices.Equal(got, want) {
		t.Errorf("the keys are %q", got)
	}
	w.Put("t2/k=1/other.csv", "n\n9\n")
	w.expectError("COPY (SELECT 1 AS n, 1 AS k) TO '$B/t' (partition_by = 'k')", "$B/t exists already")
	w.expect("COPY (SELECT n + 10 AS n, k FROM '$B/t' WHERE n > 0) TO '$B/t/' (partition_by = 'k', overwrite)", "")
	steps := ""
	for _, r := range w.sent(func(*http.Request) bool { return true }) {
		switch {
		case isPart(r):
			steps += "part "
		case isCompletion(r):
			steps += "complete "
		case r.URL.Query().Has("delete"):
			steps += "delete "
		case r.Method == http.MethodPut:
			steps += r.URL.Path[len(w.Name)+2:]
		}
	}
	if steps != "part part delete complete complete delete t/_SUCCESS" || w.OpenUploads() > 0 {
		t.Errorf("the steps were %s, and left %d uploads", steps, w.OpenUploads())
	}
	w.expect("FROM '$B/t'; FROM '$B/t2'", "11,a/1 12,a/2 9,1")

	w.Put("t/thesis.tex", "mine")
	w.expectError("COPY (SELECT 1 AS n, 1 AS k) TO '$B/t' (partition_by = 'k', overwrite)", "it holds thesis.tex")
	w.expectError("COPY (SELECT 1 AS n, 1 AS k) TO '$B/' (partition_by = 'k', overwrite)", "not only a partitioned table")
	w.expectError("INSERT OVERWRITE DIRECTORY '$B/t' SELECT 1", "which no job wrote")
}

func TestHiveInsert(t *testing.T) {
	w := newWorld(t)
	const table = "CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (day STRING) STORED AS PARQUET LOCATION '$B/t'; "
	w.expect(table+`SELECT count(*) FROM t; INSERT INTO t PARTITION (day) VALUES (1, 'a'), (2, 'ab'), (3, 'c');
		INSERT INTO t PARTITION (day = 'a') VALUES (4); FROM t ORDER BY n`, "0 1,a 2,ab 3,c 4,a")
	w.expect(table+`INSERT OVERWRITE TABLE t PARTITION (day = 'a') SELECT sum(n) FROM t;
		INSERT OVERWRITE TABLE t PARTITION (day = 'c') SELECT n FROM t WHERE false; FROM t ORDER BY n`, "2,ab 10,a")
	w.expect("INSERT OVERWRITE DIRECTORY '$B/d' SELECT 1, 2; INSERT OVERWRITE DIRECTORY '$B/d' SELECT 3, 4; FROM '$B/d'", "3,4")
	if keys := w.Keys(""); len(keys) != 5 || !slices.Contains(keys, "t/_SUCCESS") || !slices.Contains(keys, "d/_SUCCESS") {
		t.Errorf("the keys are %q", keys)
	}
}

func TestAFailureChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.expect("COPY (SELECT 1 AS n, 0 AS k) TO '$B/t' (partition_by = 'k'); COPY (SELECT 1 AS n) TO '$B/t.csv'", "")
	before := w.Keys("")
	const folder = "COPY (SELECT n, n AS k FROM range(5) t(n)) TO '$B/t' (partition_by = 'k', overwrite)"
	w.expectError("COPY (SELECT CAST(CASE WHEN n < 19999 THEN '1' ELSE 'x' END AS INT), s FROM ("+threeParts+")) TO '$B/t.csv' (overwrite)", "x")
	for _, step := range []func(*http.Request) bool{isPart, isCompletion} {
		w.spoil(func(response http.ResponseWriter, r *http.Request) bool {
			return step(r) && !strings.Contains(r.URL.Path, "k=0") && refuse(response, r, http.StatusBadRequest, "QuotaExceeded")
		})
		w.expectError(folder, "S3 answered 400 (QuotaExceeded)")
		w.expectError("SELECT 2", "cannot write $B/t.csv: S3 answered 400 (QuotaExceeded)", "-o", "$B/t.csv")
	}
	w.expect("FROM '$B/t'; FROM '$B/t.csv'", "1,0 1")
	if after := w.Keys(""); !slices.Equal(after, before) {
		t.Errorf("the keys were %q, and are %q", before, after)
	}
}

func TestAnInterruptAbortsTheUploads(t *testing.T) {
	w := newWorld(t)
	for _, to := range []string{"'$B/t.csv'", "'$B/t' (partition_by = 'k')"} {
		cmd, sending := w.command("-e", "COPY ("+threeParts+") TO "+to), make(chan struct{})
		once := sync.OnceFunc(func() { close(sending) })
		w.spoil(func(response http.ResponseWriter, r *http.Request) bool {
			if isPart(r) { // which is taken, and never answered
				once()
				_, _ = io.Copy(io.Discard, r.Body)
				<-r.Context().Done()
			}
			return isPart(r)
		})
		w.must(cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		select {
		case <-sending:
		case err := <-ended:
			t.Fatalf("%s: it ended before sending a part: %v", to, err)
		}
		open := w.OpenUploads()
		w.must(cmd.Process.Signal(os.Interrupt))
		if <-ended; cmd.ProcessState.ExitCode() != 130 || open == 0 || w.OpenUploads() > 0 || w.Keys("") != nil {
			t.Errorf("%s: %v, with %d of %d uploads left, and the keys %q", to, cmd.ProcessState, w.OpenUploads(), open, w.Keys(""))
		}
	}
}

func TestAReplacedTableKeepsItsNewFiles(t *testing.T) {
	w := newWorld(t)
	w.expect(`SET dialect = 'hive'; SET warehouse = 'w'; CREATE DATABASE d LOCATION '$B/d'; USE d;
		CREATE TABLE t PARTITIONED BY (k) AS SELECT 1 AS n, 1 AS k UNION ALL SELECT 2, 2;
		CREATE OR REPLACE TABLE t PARTITIONED BY (k) AS SELECT n + 10 AS n, k FROM t WHERE k = 1;
		SELECT * FROM t`, "11,1")
}
