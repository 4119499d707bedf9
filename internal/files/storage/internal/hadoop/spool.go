package hadoop

import (
	"context"
	"io"
	"os"
	"sync"

	"mrq/internal/files/scratch"
)

// memoryBytes of a block are kept in memory, so that a small file touches no local disk.
const memoryBytes = 1 << 20

// spool keeps the bytes of a block until HDFS has them, so that they can be sent again.
// One goroutine appends to it while another reads.
type spool struct {
	grown chan struct{} // has an element if there is news for the reader

	mu       sync.Mutex
	head     []byte
	tail     *os.File // the rest
	size     int64
	isSealed bool
	isClosed bool
}

func newSpool() *spool { return &spool{grown: make(chan struct{}, 1)} }

func (s *spool) append(p []byte) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed {
		return os.ErrClosed
	}
	n := min(len(p), memoryBytes-len(s.head))
	s.head = append(s.head, p[:n]...)
	if n < len(p) && s.tail == nil {
		s.tail, err = scratch.NamelessFile()
	}
	if n < len(p) && err == nil {
		_, err = s.tail.Write(p[n:])
	}
	if err != nil {
		return unavailable("keeping a block in %s: %s", os.TempDir(), briefly(err))
	}
	s.size += int64(len(p))
	s.signal()
	return nil
}

// seal says that no more will come.
func (s *spool) seal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isSealed = true
	s.signal()
}

func (s *spool) signal() {
	select {
	case s.grown <- struct{}{}:
	default:
	}
}

// next returns the bytes at an offset once there are enough to fill buffer, or no more will come. At the end the
// error is io.EOF.
func (s *spool) next(ctx context.Context, buffer []byte, offset int64) ([]byte, error) {
	for ctx.Err() == nil {
		s.mu.Lock()
		head, tail, left, isSealed := s.head, s.tail, s.size-offset, s.isSealed
		s.mu.Unlock()
		length := min(left, int64(len(buffer)))
		switch {
		case left < int64(len(buffer)) && !isSealed:
			select {
			case <-s.grown:
			case <-ctx.Done():
			}
		case left == 0:
			return nil, io.EOF
		case offset < memoryBytes:
			return head[offset:min(offset+length, memoryBytes)], nil
		default:
			n, err := tail.ReadAt(buffer[:length], offset-memoryBytes)
			if err != nil {
				return nil, unavailable("reading a block back from %s: %s", os.TempDir(), briefly(err))
			}
			return buffer[:n], nil
		}
	}
	return nil, ctx.Err()
}

func (s *spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isClosed, s.head = true, nil
	if s.tail != nil {
		_ = s.tail.Close()
	}
}
