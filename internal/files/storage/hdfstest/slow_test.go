//go:build cluster

package hdfstest

import (
	"bufio"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

var slow = flag.Bool("slow", false, "also run the tests that start clusters of their own, or wait for a timeout")

func skipUnlessSlow(t *testing.T) {
	t.Helper()
	if !*slow {
		t.Skip("it needs -slow")
	}
}

// ownCluster points the test's environment at another cluster, on the ports from 29000, whose servers end with it.
func ownCluster(t *testing.T, settings ...string) *user {
	t.Helper()
	u, home := newUser(t), t.TempDir()
	t.Setenv("HADOOP_CONF_DIR", filepath.Join(home, "conf"))
	t.Setenv("MRQ_HADOOP_PORTS", "29")
	Hadoop(t, append([]string{"configure"}, settings...)...)
	t.Cleanup(func() {
		running, _ := filepath.Glob(filepath.Join(home, "*.pid"))
		for _, file := range running {
			Hadoop(t, "kill", strings.TrimSuffix(filepath.Base(file), ".pid"))
		}
	})
	return u
}

// signal stops a server, as a long pause of its JVM would, or lets it go on.
func (u *user) signal(server string, signal syscall.Signal) {
	u.t.Helper()
	text, err := os.ReadFile(filepath.Join(os.Getenv("HADOOP_CONF_DIR"), "..", server+".pid"))
	u.must(err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	u.must(err)
	u.must(syscall.Kill(pid, signal))
}

func TestADataNodeHangs(t *testing.T) {
	skipUnlessSlow(t)
	u := newUser(t).configured("dfs.blocksize=256k")
	u.Finish(u.Create("t.csv", 256<<10), numbers(100000))
	u.signal("datanode1", syscall.SIGSTOP)
	defer u.signal("datanode1", syscall.SIGCONT)
	u.expect("COPY (FROM '$H/t.csv') TO '$H/u.csv'; SELECT count(*), sum(n) FROM '$H/u.csv'", totals(100000))
}

func TestTheNameNodeHangs(t *testing.T) {
	skipUnlessSlow(t)
	u := newUser(t)
	u.signal("namenode", syscall.SIGSTOP)
	defer u.signal("namenode", syscall.SIGCONT)
	u.refused("FROM '$H/t.csv'", "no NameNode answers at 127.0.0.1:28020: it timed out")
}

func TestFailover(t *testing.T) {
	skipUnlessSlow(t)
	u := ownCluster(t, "fs.defaultFS=hdfs://main", "dfs.nameservices=main", "dfs.ha.namenodes.main=namenode1,namenode2",
		"dfs.namenode.rpc-address.main.namenode1=127.0.0.1:29021",
		"dfs.namenode.http-address.main.namenode1=127.0.0.1:29071",
		"dfs.namenode.rpc-address.main.namenode2=127.0.0.1:29022",
		"dfs.namenode.http-address.main.namenode2=127.0.0.1:29072",
		"dfs.namenode.shared.edits.dir=file://"+t.TempDir(), "dfs.blocksize=1m")
	Hadoop(t, "start", "namenode1", "namenode2", "datanode1", "datanode2")

	// Neither is active yet, so the statement waits.
	first := u.command("COPY (SELECT n FROM range(1000000) t(n)) TO 'hdfs:///t.csv'")
	first.Stderr = os.Stderr
	u.must(first.Start())
	Hadoop(t, "haadmin", "-transitionToActive", "namenode2")
	u.must(first.Wait())

	// A file is half written when its NameNode dies.
	const rows = 200000
	content := numbers(rows)
	put := u.command("dfs -put /dev/stdin hdfs://main/u.csv; SELECT count(*), sum(n) FROM 'hdfs:///u.csv'")
	put.Stderr = os.Stderr
	in, err := put.StdinPipe()
	u.must(err)
	out, err := put.StdoutPipe()
	u.must(err)
	u.must(put.Start())
	_, err = io.WriteString(in, content[:5<<19])
	u.must(err)
	eventually(t, "a block to be under way", func() bool { return len(replicas("datanode1", "rbw")) > 0 })
	Hadoop(t, "kill", "namenode2")
	go func() {
		_, _ = io.WriteString(in, content[5<<19:])
		_ = in.Close()
	}()
	Hadoop(t, "haadmin", "-transitionToActive", "--forceactive", "namenode1")
	if line, _ := bufio.NewReader(out).ReadString('\n'); strings.TrimSpace(line) != totals(rows) || put.Wait() != nil {
		t.Errorf("after the failover it gave %s", line)
	}
	u.expect("SELECT count(*), sum(n) FROM 'hdfs://main/t.csv'", totals(1000000))
}

func TestAnEncryptionZoneIsRefused(t *testing.T) {
	skipUnlessSlow(t)
	u := ownCluster(t, "hadoop.security.key.provider.path=jceks://file"+t.TempDir()+"/keys")
	Hadoop(t, "key", "create", "k")
	Hadoop(t, "start", "namenode", "datanode1")
	u.expect("dfs -mkdir /zone", "")
	Hadoop(t, "crypto", "-createZone", "-keyName", "k", "-path", "/zone")
	u.putLocal("t.csv", numbers(3))
	Hadoop(t, "dfs", "-put", filepath.Join(u.dir, "t.csv"), "/zone")
	u.refused("FROM 'hdfs:///zone/t.csv'", "it is in an encryption zone")
	u.refused("COPY (SELECT 1) TO 'hdfs:///zone/u.csv'", "it is in an encryption zone")
}
