//go:build cluster && linux

package sqltest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"mrq/internal/files/storage/hdfstest"
	"mrq/internal/files/storage/s3test"
)

// The first rows come from a task set that is too small for a piece, and the rest from two bundles of over 5 MB.
const piecedRows = `SELECT -1 AS id, 'first' AS note, NULL::DOUBLE AS ratio, [0] AS list, DATE '2020-01-01' AS day
	UNION ALL SELECT id, md5(id::TEXT) || md5(visitor::TEXT) || ', "' || day, cid / 7, [pid, cid],
		DATE '2020-01-01' + day::INT FROM sales`

func testPieces(t *testing.T, r *rig) {
	t.Helper()
	bucket, onHDFS, local := s3test.NewBucket(t), hdfstest.NewFolder(t), warehouseSession(t, "")
	copyTo := func(path string) string { return fmt.Sprintf("COPY (%s) TO '%s' (overwrite)", piecedRows, path) }
	// A filter shows whether the statistics of a Parquet or ORC file are right.
	const summary = "SELECT count(*), sum(hash(id, note, ratio, list::TEXT, day) %% 1000 * n), " +
		"(SELECT max(note) FROM '%[1]s' WHERE id = 1149000) FROM (SELECT *, row_number() OVER () AS n FROM '%[1]s')"
	for _, path := range []string{
		"out.csv", "out.json", "out.jsonl.zst", "out.parquet", "out.orc", "out.avro",
		bucket.URL("a b/out.csv"), bucket.URL("out.parquet"), onHDFS.URL("out.csv.gz"), onHDFS.URL("out.orc"),
	} {
		r.hook(t, `"$mrq" "$@" | tee -a "$dir/sent"; exit`)
		run(t, r.Session, copyTo(path))
		own := "own-" + filepath.Base(path)
		run(t, local, copyTo(own))
		wantRows(t, run(t, local, fmt.Sprintf(summary, path)), run(t, local, fmt.Sprintf(summary, own)))
	}
	if sent := len(readFile(t, filepath.Join(r.dir, "sent"))); sent > 200_000 {
		t.Errorf("the workers sent %d bytes through Spark", sent)
	}
	onHDFS.CheckNoDrafts()
	if keys := bucket.Keys(""); len(keys) != 2 || bucket.OpenUploads() > 0 {
		t.Errorf("there are the keys %v and %d open uploads", keys, bucket.OpenUploads())
	}

	// The first bundle of sales writes its piece and is lost. After that, no worker sees the folder.
	here, _ := os.Getwd()
	r.hook(t, fmt.Sprintf(`if ((n == 2)); then head -c 1 < <(exec "$mrq" "$@") >/dev/null; exit 1; fi
		((n > 3)) && find %q -name _marker -delete`, here))
	run(t, r.Session, copyTo("out.json"))
	if readFile(t, "out.json") != readFile(t, "own-out.json") {
		t.Error("the file is not the one that the local engine writes")
	}
	if left, _ := filepath.Glob(".mrq-*"); left != nil {
		t.Errorf("%v are left", left)
	}
}
