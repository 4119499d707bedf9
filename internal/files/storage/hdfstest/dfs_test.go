//go:build cluster

package hdfstest

import (
	"regexp"
	"strings"
	"testing"
)

func TestAScriptPreparesItsTableWithDFS(t *testing.T) {
	u := newUser(t)
	u.putLocal("a.txt", "1\n")
	u.putLocal("b.txt", "2\n")
	messages := u.expect(hive+`SET hivevar:day=01;
		dfs -rm -r -f $P/t;
		dfs -mkdir -p $P/t/dt=${day};
		DFS -put *.txt hdfs://$P/t/dt=${hivevar:day}/; -- both files
		CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (dt STRING) LOCATION 'hdfs://$P/t';
		SELECT dt, sum(n) FROM t GROUP BY dt;
		dfs -ls -C $P/t/*;`, "01,3 $H/t/dt=01/a.txt $H/t/dt=01/b.txt")
	if strings.Count(messages, "dfs takes") != 1 || !strings.Contains(messages, "dfs takes $P/t for $H/t") {
		t.Errorf("the notices are %s", messages)
	}
	rows, _, err := u.run("dfs -ls -R $H/t")
	const when = `[-\d]{10} \d\d:\d\d`
	want := `^drwxr-xr-x,-,\w+,supergroup,0,` + when + `,\$H/t/dt=01 -rw-r--r--,2,\w+,supergroup,2,` + when + `,\S+a.txt `
	if !regexp.MustCompile(want).MatchString(rows) || err != nil {
		t.Errorf("the listing is %s, %v", rows, err)
	}
}

func TestDFSPut(t *testing.T) {
	u := newUser(t)
	u.putLocal("d/_SUCCESS", "")
	u.putLocal("d/e/two words", "1")
	u.putLocal("new", "2")
	u.expect("dfs -put d $H; dfs -put d $H/other; dfs -put 'd/e/two words' $H/f", "")
	u.refused("dfs -put new $H/f", "only -f replaces it")
	u.refused("dfs -put new d $H", "$H/d/_SUCCESS: it exists already")
	u.refused("dfs -put new $H/none/f", "$H/none: no such folder")
	u.refused("dfs -put new d $H/f", "$H/f: no such folder")
	u.refused("dfs -put none $H", "none: no such file")
	u.expect("dfs -put -f new $H/f; FROM read_lines('$H/f')", "2")
	u.has("", "d/_SUCCESS d/e/two words f other/_SUCCESS other/e/two words")
}

func TestDFSRemove(t *testing.T) {
	u := newUser(t)
	for name := range strings.FieldsSeq("t/_SUCCESS t/a u/a u/b u/c v/1/x v/1/y v/2/x w/a") {
		u.Put(name, "")
	}
	u.refused("dfs -rm $H/u/a $H/t", "$H/t: it is a folder")
	u.refused("dfs -rm $H/u/a $H/none*", "$H/none*: no such file")
	u.expect("dfs -rm $H/t/*; dfs -rm -f $H/u/{a,b,z} $H/none; dfs -rm -R -skipTrash $H/v/*/x*/; dfs -rmr $H/w $H/w/a", "")
	u.has("", "u/c v/1/y")
	u.Put("u/a", "")
	u.expect("dfs -rm $H/u/[!c]", "")
	trashed := strings.Join(u.trashed().Files(""), " ")
	if !regexp.MustCompile(`^t/_SUCCESS t/a u/a u/a\d{13} u/b w/a$`).MatchString(trashed) {
		t.Errorf("the trash has %s", trashed)
	}
}

func TestDFSInTheUsersHome(t *testing.T) {
	u := newUser(t)
	u.must(u.Client.Mkdir(u.Path+"/bob", 0o755))
	u.must(u.Client.Chown(u.Path+"/bob", "bob", ""))
	bob := u.configured("dfs.user.home.dir.prefix=" + u.Path).with("HADOOP_USER_NAME=bob")
	bob.expect("dfs -mkdir a a/b; dfs -rm -r a/b; dfs -ls -C; dfs -ls -C -d .Trash/Current$P/bob/a/*",
		"$H/bob/.Trash $H/bob/a $H/bob/.Trash/Current$P/bob/a/b")
	bob.refused("dfs -rm -r .", "it holds the trash")
	bob.refused("dfs -mkdir a", "it exists already")
	bob.refused("dfs -mkdir x/y", "$H/bob/x: no such folder")
}

func TestDFSRefusesTheRest(t *testing.T) {
	u := newUser(t)
	for script, want := range map[string]string{
		"dfs -chmod 777 $H":      "dfs -chmod is not supported; mrq has -ls, -mkdir, -put, -rm",
		"dfs -put -p a $H":       "dfs -put -p is not supported; it takes [-f] LOCAL ... PATH",
		"dfs -rm -r":             "dfs -rm lacks a path",
		"dfs -rm -r ''":          "dfs -rm lacks a path",
		"dfs -ls file:///nosuch": "file:// locations are not supported",
		"dfs -ls file:/nosuch":   "file:/nosuch is not on HDFS",
		"dfs -ls s3://b/k":       "s3://b/k is not on HDFS",
		"dfs ls":                 "a command, such as -ls",
		"dfs -ls 'open":          "no closing quote",
	} {
		u.refused(script, want)
	}
}
