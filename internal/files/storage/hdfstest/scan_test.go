//go:build cluster

package hdfstest

import (
	"io"
	"path/filepath"
	"testing"
	"time"

	"mrq/repl/session"
)

// BenchmarkScan shows what HDFS adds to a scan: the ratio of that to what the client library alone needs for the bytes.
func BenchmarkScan(b *testing.B) {
	const rows = "SELECT n, md5(n::TEXT) AS s, n % 1000 AS k, n / 7 AS x FROM range(8000000) t(n)"
	timed := func(b *testing.B, script string) time.Duration {
		b.Helper()
		s, began := session.New(), time.Now()
		defer func() { _ = s.Close() }()
		if err := s.Exec(b.Context(), script); err != nil {
			b.Fatal(err)
		}
		return time.Since(began)
	}
	for _, name := range []string{"t.csv", "t.parquet"} {
		b.Run(name, func(b *testing.B) {
			f, local := NewFolder(b), filepath.Join(b.TempDir(), name)
			timed(b, "COPY ("+rows+") TO '"+local+"'; dfs -put "+local+" "+f.URL(""))
			const scan = "SELECT max(n), max(s), max(k), max(x) FROM "
			var library, onDisk, onHDFS time.Duration
			for b.Loop() {
				library += f.timeReading(name)
				onDisk += timed(b, scan+"'"+local+"'")
				onHDFS += timed(b, scan+"'"+f.URL(name)+"'")
			}
			for unit, total := range map[string]time.Duration{"library-s": library, "local-s": onDisk, "hdfs-s": onHDFS} {
				b.ReportMetric(total.Seconds()/float64(b.N), unit)
			}
			b.ReportMetric(float64(onHDFS-onDisk)/float64(library), "added/library")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func (f *Folder) timeReading(name string) time.Duration {
	began := time.Now()
	file, err := f.Client.Open(f.Path + "/" + name)
	f.must(err)
	_, err = io.CopyBuffer(struct{ io.Writer }{io.Discard}, file, make([]byte, 1<<20))
	f.must(err)
	f.must(file.Close())
	return time.Since(began)
}
