//go:build cluster

package sqltest_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"mrq/internal/files/storage/hdfstest"
)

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
