//go:build cluster

package hdfstest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	"mrq/internal/files/storage"
)

const hive = "SET dialect = 'hive';"

func (u *user) stat(name string) *hdfs.FileInfo {
	u.t.Helper()
	info, err := u.Client.Stat(u.Path + "/" + name)
	u.must(err)
	return info.(*hdfs.FileInfo)
}

func (u *user) identity(name string) uint64 { return u.stat(name).Sys().(*hdfs.FileStatus).GetFileId() }

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	u := newUser(t)
	u.expect("COPY (SELECT 1 AS n) TO '$H/new/t.csv'; COPY (SELECT 1 AS n LIMIT 0) TO '$H/empty.json'", "")
	u.refused("COPY (SELECT 2 AS n) TO '$H/new/t.csv'", "exists already")
	u.refused("COPY (SELECT 2 AS n) TO '$H/new' (overwrite, format = 'csv')", "is a directory")
	u.refused("COPY (SELECT 2 AS n) TO '$H/new/t.csv/u.csv'", "not a directory")
	const failing = "(SELECT n, n % 2 AS k, if(n < 900000, '1', 'late')::INT AS i FROM range(1000000) t(n))"
	u.refused("COPY "+failing+" TO '$H/new/t.csv' (overwrite)", "late")
	u.refused("COPY "+failing+" TO '$H/folder' (partition_by = 'k')", "late")
	u.expect("FROM '$H/new/t.csv'; COPY (SELECT 3 AS n) TO '$H/new/t.csv' (overwrite); FROM '$H/new'", "1 3")
	u.has("", "empty.json new/t.csv")
	u.CheckNoDrafts()
}

func TestTheClustersSettingsShapeANewFile(t *testing.T) {
	u := newUser(t)
	u.configured("dfs.blocksize=1m", "dfs.replication=1", "fs.permissions.umask-mode=027").
		expect("COPY (SELECT 1 AS n) TO '$H/a/t.csv'", "")
	file := u.stat("a/t.csv")
	got := fmt.Sprint(file.BlockSize(), file.Replication(), file.Mode(), u.stat("a").Mode())
	if got != "1048576 1 -rw-r----- drwxr-x---" {
		t.Error(got)
	}
	u.configured("dfs.blocksize=large").refused("COPY (SELECT 1) TO '$H/u.csv'", `dfs.blocksize can't be "large"`)
}

func TestWhatWasWrittenCanBeTakenBack(t *testing.T) {
	u, content := newUser(t), noise(3<<20)
	for _, kept := range []int{0, 5, 2 << 20} {
		out, err := storage.Create(t.Context(), u.URL("f"))
		u.must(err)
		write := func(p []byte) error {
			_, err := out.Write(p)
			return err
		}
		u.must(write(content[:kept]))
		undo := out.Mark()
		u.must(errors.Join(write(noise(2<<20)), undo(), write(content[kept:]), out.Commit()))
		if !bytes.Equal([]byte(u.Get("f")), content) {
			t.Errorf("after keeping %d bytes it has others", kept)
		}
	}
	u.has("", "f")
}

func TestPiecesAreJoinedWithoutCopying(t *testing.T) {
	u := newUser(t)
	out, err := storage.Create(t.Context(), u.URL("f"))
	u.must(err)
	place, err := out.(storage.Assembler).Stage()
	u.must(err)
	pieces := strings.TrimPrefix(string(place), u.URL(""))
	var want []byte
	for i, piece := range []struct{ size, blockSize int64 }{
		{3 << 19, 128 << 20}, {2 << 20, 1 << 20}, {0, 1 << 20}, {100, 1 << 20}, {1 << 20, 256 << 20}, {1<<20 + 1, 1 << 20},
	} {
		content := noise(int(piece.size))
		u.Finish(u.Create(fmt.Sprint(pieces, "/", i), piece.blockSize), string(content))
		u.must(out.(storage.Assembler).Splice(fmt.Sprint(i), piece.size))
		_, err := out.Write([]byte("between")[:i])
		u.must(err)
		want = slices.Concat(want, content, []byte("between")[:i])
	}
	u.must(out.Commit())
	u.has("", "f")
	// What was copied shares a block with what was written: the short pieces, and the one whose blocks are too large.
	entry, byHadoop := u.find("f"), filepath.Join(u.dir, "f")
	Hadoop(t, "dfs", "-get", u.URL("f"), byHadoop)
	if got, err := os.ReadFile(byHadoop); !bytes.Equal(got, want) {
		t.Errorf("Hadoop reads %d of %d bytes, %v", len(got), len(want), err)
	}
	if got, err := u.readAll(entry); !bytes.Equal(got, want) || len(entry.Blocks) != 8 {
		t.Errorf("it has %d blocks, and %d of %d bytes, %v", len(entry.Blocks), len(got), len(want), err)
	}
}

func TestOverwritingKeepsTheOldFilesInTheTrash(t *testing.T) {
	u := newUser(t)
	const copy = "COPY (SELECT n, n %% %d AS k FROM range(6) t(n)) TO '$H/t' (partition_by = 'k', overwrite)"
	u.expect(fmt.Sprintf(copy, 3), "")
	u.must(u.Client.Chmod(u.Path+"/t", 0o750))
	u.expect(fmt.Sprintf(copy, 2)+"; SELECT k, sum(n) FROM '$H/t' GROUP BY k ORDER BY k", "0,6 1,9")
	if got := u.Files(""); len(got) != 3 || got[0] != "t/_SUCCESS" || u.stat("t").Mode().Perm() != 0o750 {
		t.Errorf("it has %v, and the mode %v", got, u.stat("t").Mode())
	}
	if old := u.trashed().Files("t"); len(old) != 4 {
		t.Errorf("the trash has %v", old)
	}
	u.Put("t/notes.txt", "")
	u.refused(fmt.Sprintf(copy, 2), "it holds notes.txt")
	u.CheckNoDrafts()
}

func TestAFolderWithMoreThanAModeIsNotReplaced(t *testing.T) {
	u := newUser(t)
	for name, shape := range map[string]func(folder string){
		"owner": func(folder string) { u.must(u.Client.Chown(folder, "hive", "")) },
		"group": func(folder string) { u.must(u.Client.Chown(folder, "", "sales")) },
		"quota": func(folder string) { Hadoop(t, "dfsadmin", "-setQuota", "100", folder) },
		"acl":   func(folder string) { Hadoop(t, "dfs", "-setfacl", "-m", "default:user:bob:r-x", folder) },
		"snapshots": func(folder string) {
			u.must(u.Client.AllowSnapshots(folder))
		},
	} {
		u.Put(name+"/old", "1\n")
		shape(u.Path + "/" + name)
		before := u.identity(name)
		u.expect(hive+"CREATE EXTERNAL TABLE t (n INT) LOCATION '$H/"+name+"';"+
			"INSERT OVERWRITE TABLE t SELECT n + 1 FROM t; FROM t", "2")
		file := u.stat(name + "/" + u.Files(name)[0])
		if u.identity(name) != before || file.OwnerGroup() != u.stat(name).OwnerGroup() ||
			file.HasAcl() != (name == "acl") {
			t.Errorf("the folder lost its %s, or its file did not inherit that", name)
		}
	}
	u.CheckNoDrafts()
}

func TestAUserWhoMayWriteOnlyInsideTheTable(t *testing.T) {
	u := newUser(t)
	u.Put("t/old", "1\n")
	u.must(u.Client.Chown(u.Path+"/t", "alice", ""))
	u.with("HADOOP_USER_NAME=alice").expect(hive+`CREATE EXTERNAL TABLE t (n INT) LOCATION '$H/t';
		INSERT INTO t VALUES (2); INSERT OVERWRITE TABLE t SELECT sum(n) FROM t; FROM t`, "3")
	if files := u.Files("t"); len(files) != 1 || u.stat("t/"+files[0]).Owner() != "alice" {
		t.Errorf("it has %v", files)
	}
	u.CheckNoDrafts()
}

func TestACommitThatFailsHalfWayIsTakenBack(t *testing.T) {
	u := newUser(t)
	const declare = hive + "CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (k INT) LOCATION '$H/t';"
	u.Put("t/k=1/old", "1\n")
	u.Put("t/k=2/old", "2\n")
	for _, name := range []string{"t", "t/k=1"} {
		u.must(u.Client.Chown(u.Path+"/"+name, "alice", ""))
	}
	for _, verb := range []string{"INTO", "OVERWRITE"} {
		u.with("HADOOP_USER_NAME=alice").refused(
			declare+"INSERT "+verb+" TABLE t PARTITION (k) VALUES (7, 0), (8, 1), (9, 2)", "$H/t/k=2: permission denied")
		u.has("t", "k=1/old k=2/old")
	}
	u.CheckNoDrafts()
}

func TestSeveralWritersOfOneNewPartition(t *testing.T) {
	u := newUser(t)
	const declare = hive + "CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (k INT) LOCATION '$H/t';"
	var writers sync.WaitGroup
	for n := range 6 {
		writers.Go(func() { u.expect(fmt.Sprintf("%s INSERT INTO t PARTITION (k = 1) VALUES (%d)", declare, n), "") })
	}
	writers.Wait()
	u.expect(declare+"SELECT count(*), sum(n) FROM t", totals(6))
}

func TestOnlyAdoptedAttemptsCount(t *testing.T) {
	u := newUser(t)
	folder, err := storage.CreateFolder(t.Context(), u.URL("t"), storage.AddFiles)
	u.must(err)
	staging, err := folder.Stage()
	u.must(err)
	var staged []storage.Staged
	for _, content := range []string{"lost\n", "kept\n"} {
		attempt, err := staging.Begin(t.Context())
		u.must(err)
		out, err := attempt.Create("k=1/part-0")
		u.must(err)
		_, err = out.Write([]byte(content))
		u.must(errors.Join(err, out.Commit()))
		staged, err = attempt.Finish()
		u.must(err)
	}
	late, err := staging.Begin(t.Context())
	u.must(errors.Join(err, folder.Adopt(staged), folder.Commit()))
	if _, err := late.Create("k=1/part-0"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an attempt after the commit gave %v", err)
	}
	if files := u.Files(""); len(files) != 1 || u.Get(files[0]) != "kept\n" {
		t.Errorf("it has %v", files)
	}
}

func TestADraftThatWasDeletedIsNotPublished(t *testing.T) {
	u := newUser(t)
	folder, err := storage.CreateFolder(t.Context(), u.URL("t"), storage.AddFiles)
	u.must(err)
	for i, name := range []string{"k=1/a", "k=2/a"} {
		out, err := folder.Create(name)
		u.must(err)
		u.must(out.Commit())
		if i == 0 {
			u.must(u.Client.RemoveAll(u.Path))
		}
	}
	if err := folder.Commit(); err == nil || !strings.Contains(err.Error(), "its draft was deleted") {
		t.Errorf("the commit gave %v", err)
	}
	u.has("", "")
}

// eachCatalog gives a test the statements that begin a session, whose database is in the folder db.
func eachCatalog(t *testing.T, test func(u *user, begin string)) {
	t.Helper()
	for name, value := range map[string]string{"warehouse": "w", "metastore": os.Getenv("MRQ_TEST_METASTORE")} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			test(u, fmt.Sprintf("%s SET %s = '%s'; CREATE DATABASE IF NOT EXISTS d%s LOCATION 'hdfs://$P/db'; USE d%[4]s;",
				hive, name, value, strings.TrimPrefix(u.Path, "/tests/")))
		})
	}
}

func TestLoadMovesFilesByRename(t *testing.T) {
	eachCatalog(t, func(u *user, begin string) {
		u.Put("in/a", "1\n")
		u.Put("more/a", "2\n")
		moved := u.identity("in/a")
		u.expect(begin+`CREATE TABLE t (n INT); LOAD DATA INPATH '$H/in' INTO TABLE t;
			LOAD DATA INPATH 'hdfs://$P/more/*' INTO TABLE t; SELECT sum(n) FROM t`, "3")
		u.has("", "db/t/a db/t/a_copy_1")
		if u.identity("db/t/a") != moved {
			u.t.Error("the file was copied")
		}
		// A table's own file stays, by whatever name its cluster goes.
		u.expect(begin+"LOAD DATA INPATH '$H/db/t/a' INTO TABLE t; SELECT sum(n) FROM t", "3")
		u.expect(begin+"LOAD DATA INPATH 'hdfs://localhost:28020$P/db/t/a_copy_1' OVERWRITE INTO TABLE t; FROM t", "2")
		u.has("", "db/t/a_copy_1")
	})
}

func TestADroppedTableGoesToTheTrash(t *testing.T) {
	eachCatalog(t, func(u *user, begin string) {
		u.expect(begin+`CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE b AS SELECT 2 AS n; CREATE TABLE c AS SELECT 3 AS n;
			ALTER TABLE a RENAME TO kept; DROP TABLE b; DROP TABLE c PURGE;
			CREATE OR REPLACE TABLE kept AS SELECT n + 10 AS n FROM kept; FROM kept`, "11")
		var folders []string
		for _, file := range slices.Concat(u.Files("db"), u.trashed().Files("db")) {
			folder, _, _ := strings.Cut(file, "/")
			folders = append(folders, folder)
		}
		if got := strings.Join(folders, " "); got != "kept b kept" {
			u.t.Errorf("the database and then the trash have files of %s", got)
		}
		u.CheckNoDrafts()
	})
}

func TestSparksTasksWriteAFolderAndAFile(t *testing.T) {
	u := newUser(t)
	u.Finish(u.Create("in.csv", 256<<10), numbers(200000))
	u.expect(`SET engine = spark; SET spark_master = '`+os.Getenv("MRQ_SPARK_MASTER")+`'; SET spark_wait = 120;
		SET split_size = '1MB';
		COPY (SELECT n, s, n % 3 AS k FROM 'hdfs://$P/in.csv') TO 'hdfs://$P/t' (partition_by = 'k', format = 'parquet');
		COPY (SELECT n, s FROM '$H/t') TO '$H/one.csv';
		SELECT count(*), sum(n) FROM '$H/one.csv'`, totals(200000))
	u.CheckNoDrafts()
}
