package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"testing"
)

// source has one file, and counts what it is asked for.
type source struct {
	content  []byte
	requests atomic.Int64
	longer   int64 // what its ranges have beyond the shortest
}

func (s *source) RangeBytes() int64 { return shortestPiece + s.longer }

func (s *source) ReadRange(_ context.Context, _ File, p []byte, offset int64) error {
	s.requests.Add(1)
	copy(p, s.content[offset:])
	return nil
}

func (s *source) open(t *testing.T, size int) *Reader {
	t.Helper()
	s.content = make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(s.content)
	r := Open(t.Context(), File{Source: s, Name: "k", Size: int64(size), Version: "v1"})
	t.Cleanup(func() {
		if _ = r.Close(); aheadBytes.Load() != 0 {
			t.Errorf("%d bytes are still counted as held", aheadBytes.Load())
		}
	})
	return r
}

func (s *source) read(t *testing.T, r *Reader, offset, length int64) {
	t.Helper()
	got := make([]byte, length)
	want := s.content[min(offset, r.Size):min(offset+length, r.Size)]
	if n, err := r.ReadAt(got, offset); !bytes.Equal(got[:n], want) || errors.Is(err, io.EOF) != (len(want) < len(got)) {
		t.Fatalf("%d bytes at %d: got %d, %v", length, offset, n, err)
	}
}

func TestAnyReadIsRightWhateverWasExpected(t *testing.T) {
	s, random := &source{}, rand.New(rand.NewPCG(1, 2))
	r := s.open(t, 3<<20+17)
	for range 25 {
		spans := make([]Span, random.IntN(20))
		for i := range spans {
			start := random.Int64N(r.Size+200) - 100
			spans[i] = Span{start, start + random.Int64N(1<<(10+random.IntN(12)))}
		}
		s.longer = random.Int64N(2) << 20
		r.Expect(spans...)
		for range 40 {
			offset, length := random.Int64N(r.Size+100), random.Int64N(1<<(4+random.IntN(15)))
			if i := random.IntN(len(spans) + 1); i < len(spans) {
				offset = max(spans[i].Start, 0)
				spans[i].Start += length + random.Int64N(2000) - 1000
			}
			s.read(t, r, offset, length)
		}
	}
}

func TestAStreamIsFetchedOnceInLargePiecesAndNeverFarAhead(t *testing.T) {
	s := &source{}
	r := s.open(t, 48<<20)
	r.Expect(Span{0, r.Size})
	for offset := int64(0); offset < r.Size; offset += 250_000 {
		s.read(t, r, offset, 250_000)
		if held := aheadBytes.Load(); held > windowBytes || offset == 0 && held > 0 || offset == 250_000 && held < windowBytes {
			t.Fatalf("%d bytes are held at %d", held, offset)
		}
	}
	if s.requests.Load() != 13 {
		t.Errorf("it took %d requests", s.requests.Load())
	}
}

// As in Parquet, each span overlaps the next, and a page is read again from the end of its header.
func TestColumnsAreFetchedOnce(t *testing.T) {
	const column, page = 3 << 20, 100_000
	s := &source{}
	r := s.open(t, 3*column+1000)
	r.Expect(Span{2 * column, 3*column + 256}, Span{0, column + 256}, Span{column, 2*column + 256})
	for at := int64(0); at < column; at += page {
		for start := int64(0); start < 3*column; start += column {
			s.read(t, r, start+at, 256)
			s.read(t, r, start+at+30, min(page, column-at)+256-30)
		}
	}
	if s.requests.Load() != 6 {
		t.Errorf("it took %d requests", s.requests.Load())
	}
}

func TestNeighboursShareARangeThatIsLongEnough(t *testing.T) {
	const column = 1 << 20
	s := &source{longer: 4 << 20}
	r := s.open(t, 4*column)
	r.Expect(Span{0, column}, Span{column, 2 * column}, Span{2 * column, 3 * column})
	for _, offset := range []int64{2 * column, 0, column} {
		s.read(t, r, offset, 1000)
	}
	if s.requests.Load() != 1 {
		t.Errorf("it took %d requests", s.requests.Load())
	}
}

func TestShortReadsShareRequests(t *testing.T) {
	s := &source{}
	r := s.open(t, 8<<20+5)
	for _, step := range []struct{ from, to, length, requests int64 }{
		{r.Size - 8, r.Size, 8, 1}, {r.Size - 9000, r.Size - 8, 8992, 0}, // a footer
		{0, 4096, 4096, 1}, {0, 32 << 10, 32 << 10, 0}, // a header
		{1 << 20, 5 << 20, 8 << 10, 8}, // reading on, unannounced
	} {
		s.requests.Store(0)
		for at := step.from; at < step.to; at += step.length {
			s.read(t, r, at, step.length)
		}
		if s.requests.Load() != step.requests {
			t.Errorf("%+v took %d requests", step, s.requests.Load())
		}
	}
}
