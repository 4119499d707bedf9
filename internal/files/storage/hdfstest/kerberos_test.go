//go:build cluster

package hdfstest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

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

const roundTrip = `COPY (SELECT n, n % 2 AS k FROM range(500000) t(n))
	TO 'hdfs:///user/alice/t' (partition_by = 'k', overwrite);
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

// The containers get no ticket cache, since the NodeManager passes on no KRB5CCNAME.
func TestWorkersOnASecuredYARN(t *testing.T) {
	skipUnlessSlow(t)
	settings := []string{"dfs.data.transfer.protection=privacy", "hadoop.rpc.protection=privacy"}
	for i, name := range strings.Fields(`resourcemanager resourcemanager.scheduler resourcemanager.resource-tracker
		resourcemanager.admin resourcemanager.webapp nodemanager.localizer nodemanager.webapp`) {
		settings = append(settings, fmt.Sprintf("yarn.%s.address=127.0.0.1:%d", name, 29030+i))
	}
	u := secureCluster(t, settings...)
	t.Setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -Djava.security.krb5.conf="+os.Getenv("KRB5_CONFIG"))
	Hadoop(t, "start", "resourcemanager", "nodemanager")
	u.expect(`SET engine = spark; SET spark_master = 'yarn'; SET spark_wait = 300; SET spark.executor.instances = 1;
		SET spark.yarn.stagingDir = 'hdfs://localhost:29020/user';
		COPY (SELECT n FROM range(500000) t(n)) TO 'hdfs:///user/alice/in.csv';
		COPY (SELECT n, n % 2 AS k FROM 'hdfs:///user/alice/in.csv') TO 'hdfs:///user/alice/t' (partition_by = 'k');
		SELECT count(*), sum(n) FROM 'hdfs:///user/alice/t'`, totals(500000))
}
