//go:build cluster

// Package hdfstest makes folders for tests, on the HDFS that .ci/cluster starts. Its own tests run mrq against that.
package hdfstest

import (
	"crypto/rand"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// Folder is one test's folder. It is reached through the client library, and not through mrq.
type Folder struct {
	Path   string
	Client *hdfs.Client
	t      testing.TB
}

var client = sync.OnceValues(func() (*hdfs.Client, error) { return hdfs.New("") })

// NewFolder makes an empty folder that lasts as long as the test. It fails the test unless MRQ_HDFS is on loopback.
func NewFolder(t testing.TB) *Folder {
	t.Helper()
	host, _, _ := net.SplitHostPort(strings.TrimPrefix(os.Getenv("MRQ_HDFS"), "hdfs://"))
	if !net.ParseIP(host).IsLoopback() {
		t.Fatal("MRQ_HDFS must name a NameNode on loopback; run the tests through .ci/cluster")
	}
	f := &Folder{Path: "/tests/" + strings.ToLower(rand.Text()[:12]), t: t}
	var err error
	f.Client, err = client()
	f.must(err)
	f.must(f.Client.MkdirAll(f.Path, 0o755))
	t.Cleanup(func() { _ = f.Client.RemoveAll(f.Path) })
	return f
}

func (f *Folder) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// URL returns the hdfs:// location of a name in the folder.
func (f *Folder) URL(name string) string { return os.Getenv("MRQ_HDFS") + path.Join(f.Path, name) }

// Create begins a file that has two copies of each block, in place of any other.
func (f *Folder) Create(name string, blockSize int64) *hdfs.FileWriter {
	f.t.Helper()
	name = path.Join(f.Path, name)
	f.must(f.Client.MkdirAll(path.Dir(name), 0o755))
	f.must(f.Client.RemoveAll(name))
	file, err := f.Client.CreateFile(name, 2, blockSize, 0o644)
	f.must(err)
	return file
}

// Finish writes the rest of a file, and closes it.
func (f *Folder) Finish(file *hdfs.FileWriter, content string) {
	f.t.Helper()
	if content != "" {
		_, err := file.Write([]byte(content))
		f.must(err)
	}
	err := file.Close()
	for ; hdfs.IsErrReplicating(err); err = file.Close() {
		time.Sleep(2 * time.Millisecond)
	}
	f.must(err)
}

// Put stores a file.
func (f *Folder) Put(name, content string) {
	f.t.Helper()
	f.Finish(f.Create(name, 128<<20), content)
}

// Get returns what a file holds.
func (f *Folder) Get(name string) string {
	f.t.Helper()
	content, err := f.Client.ReadFile(path.Join(f.Path, name))
	f.must(err)
	return string(content)
}

// Files lists the files below a folder, hidden ones too, by their paths from there.
func (f *Folder) Files(folder string) (files []string) {
	f.t.Helper()
	root := path.Join(f.Path, folder)
	f.must(f.Client.Walk(root, func(name string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files = append(files, strings.TrimPrefix(name, root+"/"))
		}
		return err
	}))
	return files
}

// CheckNoDrafts fails the test if mrq has left a hidden file or folder.
func (f *Folder) CheckNoDrafts() {
	f.t.Helper()
	f.must(f.Client.Walk(f.Path, func(name string, _ fs.FileInfo, err error) error {
		if strings.HasPrefix(path.Base(name), ".mrq-") {
			f.t.Errorf("%s is left", name)
		}
		return err
	}))
}

// Hadoop runs .ci/hadoop, as in Hadoop(t, "kill", "datanode1"), and returns what that prints.
func Hadoop(t testing.TB, arguments ...string) string {
	t.Helper()
	out, err := exec.Command("hadoop", arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("hadoop %s: %v\n%s", strings.Join(arguments, " "), err, out)
	}
	return string(out)
}
