package bucket

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"mrq/internal/files/storage/internal/remote"
)

// server has one object, and counts what it is asked for.
type server struct {
	content  []byte
	requests atomic.Int64
	before   func(http.ResponseWriter, *http.Request) http.ResponseWriter
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.requests.Add(1)
	if w.Header().Set("ETag", `"v1"`); s.before != nil {
		w = s.before(w, r)
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(s.content))
}

func (s *server) open(t *testing.T, size int) *remote.Reader {
	t.Helper()
	s.content = make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(s.content)
	listening := httptest.NewServer(s)
	t.Cleanup(listening.Close)
	client := s3.New(s3.Options{BaseEndpoint: &listening.URL, UsePathStyle: true, Credentials: aws.AnonymousCredentials{}, Logger: logging.Nop{}})
	b := &Bucket{name: "b", client: client, region: "us-east-1"}
	return remote.Open(t.Context(), remote.File{Source: b, Name: "k", Size: int64(size), Version: "v1"})
}

type breaking struct {
	http.ResponseWriter
	left int
}

func (b *breaking) Write(p []byte) (int, error) {
	if b.left -= len(p); b.left < 0 {
		_ = http.NewResponseController(b.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	return b.ResponseWriter.Write(p)
}

func TestABodyThatBreaksOffIsResumed(t *testing.T) {
	s := &server{before: func(w http.ResponseWriter, _ *http.Request) http.ResponseWriter { return &breaking{w, 100_000} }}
	got := make([]byte, 1<<20-5)
	if _, err := s.open(t, 1<<20).ReadAt(got, 5); err != nil || !bytes.Equal(got, s.content[5:]) {
		t.Errorf("it got other bytes, or %v", err)
	}
	if s.requests.Load() <= attempts {
		t.Errorf("it took only %d requests", s.requests.Load())
	}
}

func TestAServerThatIgnoresAConditionIsCaught(t *testing.T) {
	for ignored, want := range map[string]string{"If-Match": remote.ErrChanged.Error(), "Range": "the endpoint sent other bytes than were asked for"} {
		s := &server{before: func(w http.ResponseWriter, r *http.Request) http.ResponseWriter {
			if r.Header.Del(ignored); ignored == "If-Match" {
				w.Header().Set("ETag", `"v2"`)
			}
			return w
		}}
		if _, err := s.open(t, 1<<20).ReadAt(make([]byte, 10), 500_000); err == nil || err.Error() != want {
			t.Errorf("without %s: %v", ignored, err)
		}
	}
}

func TestPartsHoldTheLargestObject(t *testing.T) {
	total := int64(0)
	for i := range mostParts {
		size := int64(partBytes(i))
		if total += size; size < 5<<20 || size > 5<<30 {
			t.Fatalf("part %d has %d bytes", i, size)
		}
	}
	if total < 5<<40 {
		t.Errorf("the parts hold %d bytes", total)
	}
}
