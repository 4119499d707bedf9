//go:build cluster

package sqltest_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mrq/internal/files/storage/hdfstest"
)

// TestCasesOnHDFS runs the SQL cases that read the folder data, on a copy of it whose blocks are tiny.
func TestCasesOnHDFS(t *testing.T) {
	folder, data := hdfstest.NewFolder(t), fromRoot("testdata/sql/data")
	err := fs.WalkDir(os.DirFS(data), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(data, name))
		folder.Finish(folder.Create("data/"+name, max(1024, int64(len(content))/4096*512)), string(content))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	eachCase(t, func(t *testing.T, c sqlCase) {
		t.Helper()
		if !strings.Contains(c.script, "'data/") {
			t.Skip("it reads no file of that folder")
		}
		c.script = strings.ReplaceAll(c.script, "'data/", "'"+folder.URL("data")+"/")
		c.check(t, newSession(t, ""), "threads=4 split_size=700B")
	})
}

// statedPlace matches the start of a path that a case writes at. The folder "more" is local, and has its input.
var statedPlace = regexp.MustCompile(
	`(LOCATION |DIRECTORY |read_lines\()'(\./)?(ext|stated|old|new|made|own|out|logs|nowhere)\b`)

// TestCatalogsOnHDFS runs the cases of testdata/catalog in a database whose folder is on HDFS.
func TestCatalogsOnHDFS(t *testing.T) {
	for _, kind := range []struct{ name, files, settings, begin string }{
		{"warehouse", "any embedded", inWarehouse, "ALTER DATABASE default SET LOCATION '%[1]s';"},
		{"metastore", "any", "dialect=hive metastore=" + os.Getenv("MRQ_TEST_METASTORE"),
			"CREATE DATABASE %[2]s LOCATION '%[1]s'; USE %[2]s;"},
	} {
		for file := range strings.FieldsSeq(kind.files) {
			for i, c := range readCases(t, fromRoot("testdata/catalog/"+file+".cases")) {
				t.Run(kind.name+"/"+c.name, func(t *testing.T) {
					folder := hdfstest.NewFolder(t)
					script := statedPlace.ReplaceAllString(c.script, "$1'"+folder.URL("")+"/$3")
					begin := fmt.Sprintf(kind.begin, folder.URL("db"), fmt.Sprintf("hdfs_%d_%d", os.Getpid(), i))
					c.checkInSessions(t, kind.settings, whole(begin+script))
					folder.CheckNoDrafts()
				})
			}
		}
	}
}
