//go:build cluster

package hdfstest

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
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
		"dfs.namenode.rpc-address.main.namenode1=127.0.0.1:29021", "dfs.namenode.http-address.main.namenode1=127.0.0.1:29071",
		"dfs.namenode.rpc-address.main.namenode2=127.0.0.1:29022", "dfs.namenode.http-address.main.namenode2=127.0.0.1:29072",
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

// startKDC starts MIT's Kerberos, and returns a keytab for hdfs/localhost, HTTP/localhost and alice.
func startKDC(t *testing.T) (keytab string) {
	t.Helper()
	home := t.TempDir()
	keytab, settings := filepath.Join(home, "keytab"), filepath.Join(home, "krb5.conf")
	text := fmt.Sprintf(`[libdefaults]
		default_realm = MRQ.TEST
		udp_preference_limit = 1
		[realms]
		MRQ.TEST = {
			kdc = 127.0.0.1:29088
			database_name = %[1]s/principals
			key_stash_file = %[1]s/stash
		}
		[kdcdefaults]
		kdc_listen = 127.0.0.1:29088
		kdc_tcp_listen = 127.0.0.1:29088
		`, home)
	kinit, err := exec.LookPath("kinit")
	if err != nil || os.WriteFile(settings, []byte(text), 0o666) != nil {
		t.Fatal("cannot configure Kerberos: ", err)
	}
	t.Setenv("PATH", filepath.Join(kinit, "../../sbin")+":"+os.Getenv("PATH"))
	t.Setenv("KRB5_CONFIG", settings)
	t.Setenv("KRB5_KDC_PROFILE", settings)
	t.Setenv("KRB5CCNAME", "FILE:"+filepath.Join(home, "tickets"))
	run := func(name string, arguments ...string) {
		if out, err := exec.Command(name, arguments...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, out)
		}
	}
	run("kdb5_util", "create", "-s", "-P", "test-master-key")
	for _, principal := range []string{"hdfs/localhost", "HTTP/localhost", "alice"} {
		run("kadmin.local", "addprinc", "-randkey", principal)
		run("kadmin.local", "ktadd", "-k", keytab, principal)
	}
	kdc := exec.Command("krb5kdc", "-n")
	if err := kdc.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = kdc.Process.Kill()
		_ = kdc.Wait()
	})
	eventually(t, "the KDC", func() bool { return exec.Command("kinit", "-kt", keytab, "hdfs/localhost").Run() == nil })
	return keytab
}

// secureCluster starts HDFS under Kerberos, and returns alice with a ticket and a home.
func secureCluster(t *testing.T, settings ...string) *user {
	t.Helper()
	keytab := startKDC(t)
	const server, web = "hdfs/localhost@MRQ.TEST", "HTTP/localhost@MRQ.TEST"
	u := ownCluster(t, append(settings, "fs.defaultFS=hdfs://localhost:29020", "hadoop.security.authentication=kerberos",
		"dfs.block.access.token.enable=true", "ignore.secure.ports.for.testing=true", "dfs.blocksize=1m",
		"dfs.namenode.kerberos.principal=hdfs/_HOST@MRQ.TEST", "dfs.namenode.keytab.file="+keytab,
		"dfs.datanode.kerberos.principal="+server, "dfs.datanode.keytab.file="+keytab,
		"dfs.web.authentication.kerberos.principal="+web, "dfs.web.authentication.kerberos.keytab="+keytab,
		"yarn.resourcemanager.principal="+server, "yarn.resourcemanager.keytab="+keytab,
		"yarn.nodemanager.principal="+server, "yarn.nodemanager.keytab="+keytab)...)
	Hadoop(t, "start", "namenode", "datanode1", "datanode2")
	Hadoop(t, "dfs", "-mkdir", "-p", "/user/alice")
	Hadoop(t, "dfs", "-chown", "alice", "/user/alice")
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "alice"))
	u.must(exec.Command("kinit", "-kt", keytab, "alice").Run())
	return u
}

const roundTrip = `COPY (SELECT n, n % 2 AS k FROM range(500000) t(n)) TO 'hdfs:///user/alice/t' (partition_by = 'k', overwrite);
	SELECT count(*), sum(n) FROM 'hdfs:///user/alice/t'`

// readsAnOpenFile has a DataNode say how long a block is, which takes another handshake than reading it does.
func (u *user) readsAnOpenFile() {
	u.t.Helper()
	put := u.command("dfs -put /dev/stdin hdfs:///user/alice/open")
	in, err := put.StdinPipe()
	u.must(errors.Join(err, put.Start()))
	_, err = io.WriteString(in, strings.Repeat("seven b\n", 1<<15))
	u.must(err)
	eventually(u.t, "the first bytes", func() bool {
		rows, messages, _ := u.run("SELECT count(*) FROM read_lines('hdfs:///user/alice/.mrq-*')")
		if strings.Contains(messages, "cannot read") {
			u.t.Fatal(messages)
		}
		return rows == "32768"
	})
	u.must(errors.Join(in.Close(), put.Wait()))
}

func TestKerberos(t *testing.T) {
	skipUnlessSlow(t)
	for name, settings := range map[string][]string{
		"authentication": {"dfs.data.transfer.protection=authentication"},
		"integrity":      {"dfs.data.transfer.protection=integrity", "hadoop.rpc.protection=integrity"},
		"privacy":        {"dfs.data.transfer.protection=privacy", "hadoop.rpc.protection=privacy"},
		"encryption":     {"dfs.encrypt.data.transfer=true", "dfs.encrypt.data.transfer.cipher.suites=AES/CTR/NoPadding"},
	} {
		t.Run(name, func(t *testing.T) {
			u := secureCluster(t, settings...)
			u.expect(roundTrip, totals(500000))
			u.with("HADOOP_USER_NAME=hdfs").refused("dfs -mkdir /a", "permission denied: user=alice")
			u.with("HADOOP_CONF_DIR="+u.dir).refused("FROM 'hdfs://localhost:29020/user/alice/t'", "if it wants Kerberos")
			u.with("KRB5CCNAME=KEYRING:persistent:0").refused(roundTrip, "a Kerberos cache of type KEYRING")

			ticketless := u.with("KRB5CCNAME=" + filepath.Join(u.dir, "none"))
			ticketless.refused(roundTrip, "has no ticket; run kinit")
			tokens := filepath.Join(u.dir, "tokens")
			Hadoop(t, "fetchdt", "--renewer", "hdfs", tokens)
			delegate := ticketless.with("HADOOP_TOKEN_FILE_LOCATION=" + tokens)
			delegate.expect(roundTrip, totals(500000))
			delegate.readsAnOpenFile()
			Hadoop(t, "fetchdt", "--cancel", tokens)
			delegate.refused(roundTrip, "authentication with the NameNode failed")
		})
	}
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
