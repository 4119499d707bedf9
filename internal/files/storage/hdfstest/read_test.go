//go:build cluster

package hdfstest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mrq/internal/files/format"
	"mrq/internal/files/source"
	"mrq/internal/files/storage"
)

func (u *user) find(name string) storage.Entry {
	u.t.Helper()
	found, err := storage.Find(u.t.Context(), "", u.URL(name))
	u.must(err)
	return found[0]
}

func (u *user) readAll(entry storage.Entry) ([]byte, error) {
	file, err := storage.Open(u.t.Context(), entry)
	u.must(err)
	defer func() { _ = file.Close() }()
	file.Expect(storage.Span{End: entry.Size})
	return io.ReadAll(io.NewSectionReader(file, 0, entry.Size))
}

func TestEverySpellingOfALocation(t *testing.T) {
	u := newUser(t)
	u.Put("t/a b+%.csv", numbers(3))
	for _, location := range []string{"$H/t", "hdfs://$P/t/", "hdfs:$P/t", "HDFS://$P//x/../t/a b+%.csv"} {
		u.expect("SELECT count(*), any_value(filename) FROM read_csv('"+location+"', filename = true)", "3,$H/t/a b+%.csv")
	}
	service := u.configured("fs.defaultFS=hdfs://${service}/", "service= main ", "dfs.ha.namenodes.main=a, b",
		"dfs.namenode.rpc-address.main.a=127.0.0.1:1", "dfs.namenode.rpc-address.main.b=127.0.0.1:28020",
		"dfs.client.use.datanode.hostname=true")
	service.expect("COPY (FROM 'hdfs://main$P/t') TO 'hdfs://$P/u.csv'; SELECT count(*) FROM 'hdfs://$P/u.csv'", "3")

	unconfigured := u.with("HADOOP_CONF_DIR=" + u.dir)
	unconfigured.expect("SELECT count(*) FROM '$H/t'", "3")
	unconfigured.refused("FROM 'hdfs://$P/t'", "no fs.defaultFS is set")
	u.configured("fs.defaultFS=viewfs://all").refused("FROM 'hdfs://$P/t'", "fs.defaultFS is a viewfs: location")
	u.refused("FROM '$H/none.csv'", "$H/none.csv not found")
	u.refused("FROM '$H/u.csv/below'", "$H/u.csv/below not found")
	u.refused("FROM '$H/*.json'", "no files match $H/*.json")
}

func TestAGlobHasTheSameFilesAsLocally(t *testing.T) {
	u := newUser(t)
	for name := range strings.FieldsSeq("t/.h/a t/_b t/_k=1/a t/a/_t/b t/a/a/a t/a/a/b.x t/a/b t/a.x t/k=1/.c t/k=1/a") {
		u.Put(name, "")
		u.putLocal(name, "")
	}
	list := func(root, glob string) (names []string) {
		found, err := storage.Find(t.Context(), "", root+"/"+glob)
		if !errors.Is(err, fs.ErrNotExist) {
			u.must(err)
		}
		for _, entry := range found {
			names = append(names, fmt.Sprint(strings.TrimPrefix(entry.Path, root), entry.Folders))
		}
		return names
	}
	random, patterns := rand.New(rand.NewPCG(5, 6)), strings.Fields("* ** a a* ? *.x _* .* [ab] k=*")
	for range 200 {
		glob := "t"
		for range random.IntN(4) {
			glob += "/" + patterns[random.IntN(len(patterns))]
		}
		if got, want := list(u.URL(""), glob), list(u.dir, glob); !slices.Equal(got, want) {
			t.Errorf("%s has %v, want %v", glob, got, want)
		}
	}
}

func TestAListingOfSeveralPages(t *testing.T) {
	u := newUser(t)
	const folders = 1003 // a page has a thousand
	for i := range folders {
		u.must(u.Client.Mkdir(fmt.Sprintf("%s/k=%04d", u.Path, i), 0o755))
	}
	u.Put("k=0000/a.csv", numbers(2))
	u.Put("k=1002/a.csv", numbers(3))
	u.expect("SELECT count(*) FROM '$H'", "5")
}

func TestAnyRangeOfAFileWithManyBlocks(t *testing.T) {
	u, content, random := newUser(t), noise(1<<20+77), rand.New(rand.NewPCG(7, 8))
	u.Finish(u.Create("f", 40<<10), string(content))
	entry := u.find("f")
	file, err := storage.Open(t.Context(), entry)
	u.must(err)
	defer func() { _ = file.Close() }()
	for range 40 {
		// So long a span is fetched from its own first byte, and not through the cache's whole blocks.
		span := storage.Span{Start: random.Int64N(200_000), End: entry.Size - random.Int64N(3)*random.Int64N(200_000)}
		file.Expect(span, storage.Span{Start: entry.Size - 1, End: entry.Size})
		got := make([]byte, span.End-span.Start)
		if _, err := file.ReadAt(got, span.Start); err != nil || !bytes.Equal(got, content[span.Start:span.End]) {
			t.Fatalf("%v has other bytes, or %v", span, err)
		}
	}
}

func TestEveryFormatAcrossBlocks(t *testing.T) {
	u := newUser(t).configured("dfs.blocksize=128k")
	for extension := range strings.FieldsSeq("csv csv.gz json parquet orc avro") {
		u.expect(strings.ReplaceAll(`
			COPY (SELECT n, md5(n::TEXT) || e'\n"' AS s FROM range(20000) t(n)) TO '$H/t.X';
			SET split_size = '50KB';
			SELECT count(*), sum(n) FROM '$H/t.X' WHERE s = md5(n::TEXT) || e'\n"'`, ".X", "."+extension), totals(20000))
		if blocks := u.find("t." + extension).Blocks; len(blocks) < 3 {
			t.Errorf("the %s file has %d blocks", extension, len(blocks))
		}
	}
}

func TestSplitsFollowBlocksAndNameTheirHosts(t *testing.T) {
	const blockSize = 256 << 10
	u := newUser(t)
	u.configured("dfs.blocksize=256k", "dfs.replication=1").expect(
		"COPY (SELECT n, md5(n::TEXT) AS s FROM range(50000) t(n)) TO '$H/t.csv'", "")
	table, err := format.Open(t.Context(), source.Definition{Name: "t", Location: u.URL("t.csv")}, func(string) {})
	u.must(err)
	splits, blocks := format.Splits(table, 100<<10), u.find("t.csv").Blocks
	for _, split := range splits {
		r := split.Ranges[0]
		block := blocks[r.Start/blockSize]
		if r.End > block.End || !slices.Equal(split.Hosts, block.Hosts) || !strings.HasPrefix(block.Hosts[0], "127.0.0.") {
			t.Errorf("%+v is not inside %+v", split, block)
		}
	}
	if len(blocks) != 8 || len(splits) < 22 {
		t.Errorf("%d blocks make %d splits", len(blocks), len(splits))
	}
}

func TestAFileThatChangesAfterItWasFound(t *testing.T) {
	u := newUser(t)
	for name, test := range map[string]struct {
		change func(name string)
		want   error
	}{
		"replaced": {func(name string) { u.Put(name, "ONE\nTWO\n") }, storage.ErrChanged},
		"deleted":  {func(name string) { u.must(u.Client.Remove(u.Path + "/" + name)) }, fs.ErrNotExist},
		"truncated": {func(name string) {
			_, err := u.Client.Truncate(u.Path+"/"+name, 0)
			u.must(err)
		}, storage.ErrChanged},
		"appended to": {func(name string) {
			file, err := u.Client.Append(u.Path + "/" + name)
			u.must(err)
			u.Finish(file, "three\n")
		}, nil},
	} {
		u.Put(name, "one\ntwo\n")
		entry := u.find(name)
		test.change(name)
		if got, err := u.readAll(entry); !errors.Is(err, test.want) || err == nil && string(got) != "one\ntwo\n" {
			t.Errorf("a file that was %s gave %q, %v", name, got, err)
		}
	}
}

// The NameNode's length of an open file ends with a block, in the middle of a row.
func TestAFileThatIsBeingWrittenHasWhatWasFlushed(t *testing.T) {
	u := newUser(t)
	for _, rows := range []int{5, 200} {
		file := u.Create("live.csv", 2048)
		_, err := file.Write([]byte(numbers(rows)))
		u.must(errors.Join(err, file.Sync()))
		u.expect("SELECT count(*), sum(n) FROM '$H/live.csv'", totals(rows))
		u.Finish(file, "")
	}
}
