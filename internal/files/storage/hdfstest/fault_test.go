//go:build cluster

package hdfstest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mrq/internal/files/storage"
)

// eventually waits for something that a server does in its own time.
func eventually(t *testing.T, what string, isDone func() bool) {
	t.Helper()
	for began := time.Now(); !isDone(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// replicas lists the files in which a DataNode keeps blocks that are finalized, or else rbw, for being written.
func replicas(server, state string) (files []string) {
	folder := filepath.Join(os.Getenv("HADOOP_CONF_DIR"), "..", server, "current/*/current", state)
	for _, pattern := range []string{"blk_*[0-9]", "*/*/blk_*[0-9]"} {
		found, _ := filepath.Glob(filepath.Join(folder, pattern))
		files = append(files, found...)
	}
	return files
}

// One test has all that needs a dead DataNode, since each takes seconds to start again.
func TestDataNodesDie(t *testing.T) {
	const rows, files = 3_000_000, 6
	u := newUser(t)
	u.Finish(u.Create("t.csv", 8<<20), numbers(rows))

	// The reader has given a row, and can get no further than its memory allows until more are taken.
	reader := u.command("SET memory_limit = '64MB'; SET threads = 1; SELECT n FROM '$H/t.csv'")
	reader.Stderr = os.Stderr
	pipe, err := reader.StdoutPipe()
	u.must(errors.Join(err, reader.Start()))
	printed := bufio.NewReader(pipe)
	_, err = printed.Peek(1)
	u.must(err)

	// Of several pipelines, the DataNode will head some and end others.
	content := noise(5 << 20)
	var outputs []storage.Output
	for i := range files {
		out, err := storage.Create(t.Context(), u.URL(fmt.Sprint("f", i)))
		u.must(err)
		defer out.Abort()
		_, err = out.Write(content[:2<<20])
		u.must(err)
		outputs = append(outputs, out)
	}
	eventually(t, "the blocks to be under way", func() bool { return len(replicas("datanode1", "rbw")) >= files })

	Hadoop(t, "kill", "datanode1")
	defer Hadoop(t, "start", "datanode1")

	for i, out := range outputs {
		_, err := out.Write(content[2<<20:])
		u.must(errors.Join(err, out.Commit()))
		if !bytes.Equal([]byte(u.Get(fmt.Sprint("f", i))), content) {
			t.Errorf("file %d has other bytes", i)
		}
	}
	for n := 0; ; n++ {
		line, err := printed.ReadString('\n')
		if errors.Is(err, io.EOF) && n == rows {
			break
		}
		if line != fmt.Sprintln(n) {
			t.Fatalf("row %d is %q, %v", n, line, err)
		}
	}
	u.must(reader.Wait())

	// The NameNode still offers the dead one to a new process.
	const copy = "COPY (FROM '$H/t.csv' LIMIT 200000) TO '$H/u.csv' (overwrite); SELECT count(*), sum(n) FROM '$H/u.csv'"
	u.configured("dfs.blocksize=512k").expect(copy, totals(200000))
	u.configured("dfs.blocksize=2m", "dfs.replication=1").expect(copy, totals(200000))

	Hadoop(t, "kill", "datanode2")
	defer Hadoop(t, "start", "datanode2")
	u.refused("FROM '$H/t.csv'", "cannot read $H/t.csv: no DataNode can give the block at byte")
	u.refused("COPY (SELECT 1) TO '$H/v.csv'", "v.csv: no DataNode would take a block: connection refused")
	u.CheckNoDrafts()
}

func TestADamagedReplicaIsNeverRead(t *testing.T) {
	u := newUser(t)
	content := numbers(1000) + "1000," + u.Path + "\n"
	u.Put("t.csv", content)
	damage := func(server string) {
		for _, name := range replicas(server, "finalized") {
			if info, err := os.Stat(name); err != nil || info.Size() != int64(len(content)) {
				continue
			}
			if held, _ := os.ReadFile(name); string(held) == content {
				u.must(os.WriteFile(name, []byte(strings.Replace(content, "\n500,", "\n900,", 1)), 0o666))
				return
			}
		}
		t.Fatal(server + " has no replica")
	}
	damage("datanode1")
	for range 6 { // since the NameNode offers the two in any order
		u.expect("SELECT count(*), sum(n) FROM '$H/t.csv'", totals(1001))
	}
	damage("datanode2")
	u.refused("SELECT sum(n) FROM '$H/t.csv'", "invalid checksum")
}

func TestTheNameNodeRefuses(t *testing.T) {
	u := newUser(t)
	u.Put("private/t.csv", numbers(2))
	u.Put("secret.csv", numbers(2))
	u.must(errors.Join(u.Client.Chmod(u.Path+"/private", 0o700), u.Client.Chmod(u.Path+"/secret.csv", 0o600)))
	guest := u.with("HADOOP_USER_NAME=guest")
	guest.refused("FROM '$H/private'", `cannot read $H/private: permission denied: user=guest, access=READ_EXECUTE`)
	guest.refused("FROM '$H/p*/t.csv'", "permission denied")
	guest.refused("FROM '$H/secret.csv'", "cannot read $H/secret.csv: permission denied")
	guest.refused("COPY (SELECT 1) TO '$H/u.csv'", "cannot write $H/u.csv: permission denied")
	guest.refused("dfs -rm $H/secret.csv", "permission denied")
	u.with("HADOOP_PROXY_USER=guest").refused("FROM '$H/private'", "HADOOP_PROXY_USER is set")

	u.must(errors.Join(u.Client.Mkdir(u.Path+"/names", 0o755), u.Client.Mkdir(u.Path+"/space", 0o755)))
	Hadoop(t, "dfsadmin", "-setQuota", "1", u.Path+"/names")
	Hadoop(t, "dfsadmin", "-setSpaceQuota", "1m", u.Path+"/space")
	u.refused("COPY (SELECT 1) TO '$H/names/u.csv'", "cannot write $H/names/u.csv: over quota: The NameSpace quota")
	u.refused("COPY (SELECT 1) TO '$H/space/u.csv'", "cannot write $H/space/u.csv: over quota: The DiskSpace quota")

	Hadoop(t, "dfsadmin", "-safemode", "enter")
	defer Hadoop(t, "dfsadmin", "-safemode", "leave")
	u.expect("SELECT count(*) FROM '$H/private'", "2")
	u.refused("COPY (SELECT 1) TO '$H/u.csv'", "cannot write $H/u.csv: the NameNode is in safe mode")
	u.CheckNoDrafts()
}

func TestTheNameNodeIsDown(t *testing.T) {
	u := newUser(t)
	const refusal = "no NameNode answers at 127.0.0.1:1: connection refused"
	u.refused("FROM 'hdfs://127.0.0.1:1/t.csv'", refusal)
	u.refused("COPY (SELECT 1) TO 'hdfs://127.0.0.1:1/t.csv'", refusal)
	u.configured("dfs.ha.namenodes.main=a,b", "dfs.namenode.rpc-address.main.a=127.0.0.1:1",
		"dfs.namenode.rpc-address.main.b=127.0.0.1:2").
		refused("FROM 'hdfs://main/t.csv'", "no NameNode answers at 127.0.0.1:1, 127.0.0.1:2")
}

func TestErasureCodingIsRefused(t *testing.T) {
	u := newUser(t)
	u.must(u.Client.Mkdir(u.Path+"/coded", 0o755))
	Hadoop(t, "ec", "-setPolicy", "-path", u.Path+"/coded", "-policy", "RS-6-3-1024k")
	u.Put("coded/t.csv", "") // two DataNodes are too few to hold more
	u.refused("FROM '$H/coded'", "cannot read $H/coded/t.csv: it is erasure-coded")
	u.refused("COPY (SELECT 1) TO '$H/coded/u.csv'", "it is erasure-coded")
	u.refused("COPY (SELECT 1 AS n, 2 AS k) TO '$H/coded/u' (partition_by = 'k')", "it is erasure-coded")
	u.CheckNoDrafts()
}

func TestAnInterruptLeavesNothing(t *testing.T) {
	u := newUser(t)
	for _, target := range []string{"'$H/t.csv'", "'$H/t' (partition_by = 'k')"} {
		cmd := u.command("SET memory_limit = '64MB'; COPY (SELECT n, n % 2 AS k FROM range(100000000000) t(n)) TO " + target)
		u.must(cmd.Start())
		eventually(t, "a draft", func() bool {
			summary, err := u.Client.GetContentSummary(u.Path)
			return err == nil && summary.SizeAfterReplication() > 0
		})
		u.must(cmd.Process.Signal(os.Interrupt))
		if cmd.Wait() == nil {
			t.Error("it succeeded")
		}
		u.has("", "")
		u.CheckNoDrafts()
	}
}
