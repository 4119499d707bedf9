package remote

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// One connection gives less than a tenth of what a core can parse, so a reader keeps several busy.
	windowBytes, piecesInWindow     = 32 << 20, 8
	leastWindowBytes, shortestPiece = 8 << 20, 256 << 10
	// cachedBytes is the most that a reader may expect and still be served from the cache.
	cachedBytes = 512 << 10
	// gapBytes between two spans are cheaper to fetch than a second request is.
	gapBytes = 64 << 10

	mostAheadBytes = 512 << 20
)

// aheadBytes is what all the readers of the process hold.
var aheadBytes atomic.Int64

// MemoryShare is the most that reading ahead, or writing behind, should take: little of the heap's limit.
func MemoryShare(most int64) int64 { return min(most, debug.SetMemoryLimit(-1)/8) }

// Reader reads one version of a file. Reads may be concurrent.
type Reader struct {
	File
	ctx context.Context

	mu         sync.Mutex
	streams    []*stream // in order
	streaming  context.Context
	stop       context.CancelFunc
	pieceBytes int64
	depth      int   // the pieces that a stream may hold
	allowance  int64 // of aheadBytes
}

// stream is a span that is read from start to end, and fetched ahead of that in pieces.
type stream struct {
	Span
	pieces []*piece // consecutive, and ending at next
	next   int64
}

// Open makes no request, so it is a read that finds a file to be missing or changed.
func Open(ctx context.Context, f File) *Reader {
	return &Reader{File: f, ctx: ctx, stop: func() {}}
}

// Prefetch starts to bring a short span into the cache.
func (r *Reader) Prefetch(span Span) {
	if span = r.clip(span); span.size() > 0 {
		recent.want(r.ctx, r.File, span, false)
	}
}

func (r *Reader) clip(s Span) Span { return Span{max(s.Start, 0), min(s.End, r.Size)} }

// Expect starts to fetch spans that will each be read in order, and gives up any earlier ones.
func (r *Reader) Expect(spans ...Span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stop()
	for _, s := range r.streams {
		s.drop(s.End)
	}
	r.streams = nil
	r.allowance = MemoryShare(mostAheadBytes)
	// Each span holds a piece whatever the allowance, and so do those of every other core.
	shortest := r.allowance / int64(2*max(len(spans), 1)*runtime.GOMAXPROCS(0))
	shortest = max(min(shortest, r.Source.RangeBytes()), shortestPiece)
	isLone := len(spans) == 1
	spans, total := r.gather(spans, shortest)
	if total <= cachedBytes {
		for _, span := range spans {
			r.Prefetch(span)
		}
		return
	}
	r.streaming, r.stop = context.WithCancel(r.ctx)
	r.depth = max(piecesInWindow/len(spans), 2)
	window := min(windowBytes, r.allowance, max(total, leastWindowBytes))
	r.pieceBytes = max(window/int64(r.depth*len(spans)), shortest)
	r.depth = max(min(r.depth, int(windowBytes/r.pieceBytes)), 2)
	for _, span := range spans {
		s := &stream{Span: span, next: span.Start}
		r.streams = append(r.streams, s)
		if !isLone { // which waits to see its first read
			r.advance(s, span.Start)
		}
	}
}

// gather sorts spans, and joins close neighbours while they fit one piece, which is then held whole.
func (r *Reader) gather(spans []Span, pieceBytes int64) (joined []Span, total int64) {
	byStart := func(a, b Span) int { return cmp.Compare(a.Start, b.Start) }
	for _, span := range slices.SortedFunc(slices.Values(spans), byStart) {
		last := len(joined) - 1
		switch span = r.clip(span); {
		case span.size() <= 0:
		case last >= 0 && span.Start <= joined[last].End+gapBytes &&
			max(span.End, joined[last].End)-joined[last].Start <= pieceBytes:
			joined[last].End = max(joined[last].End, span.End)
		default:
			joined = append(joined, span)
		}
	}
	for _, span := range joined {
		total += span.size()
	}
	return joined, total
}

// drop lets go of the pieces that end by offset.
func (s *stream) drop(offset int64) {
	for len(s.pieces) > 0 && s.pieces[0].End <= offset {
		aheadBytes.Add(-s.pieces[0].size())
		s.pieces[0].release()
		s.pieces[0], s.pieces = nil, s.pieces[1:]
	}
}

// advance has s fetch the piece at offset, and as many after it as memory allows.
func (r *Reader) advance(s *stream, offset int64) {
	for s.next = max(s.next, offset); s.next < s.End; {
		if s.next > offset && (len(s.pieces) >= r.depth || aheadBytes.Load()+r.pieceBytes > r.allowance) {
			return
		}
		piece, ctx := newPiece(Span{s.next, min(s.next+r.pieceBytes, s.End)}), r.streaming
		s.pieces, s.next = append(s.pieces, piece), piece.End
		aheadBytes.Add(piece.size())
		go func() {
			defer piece.release()
			defer close(piece.done)
			piece.fill(ctx, r.File)
		}()
	}
}

// pieceAt returns the piece that has offset, which is in a read; nil if the cache is to serve it. The caller
// must release it.
func (r *Reader) pieceAt(read Span, offset int64) *piece {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A read belongs to the span that it began in, though the next one may overlap its end.
	i, exact := slices.BinarySearchFunc(r.streams, read.Start, func(s *stream, from int64) int {
		return cmp.Compare(s.Start, from)
	})
	if !exact {
		i--
	}
	if i < 0 || offset >= r.streams[i].End {
		return nil
	}
	s := r.streams[i]
	if read.Start == s.next && s.next == s.Start && read.size() > blockBytes && read.size() <= longestRun {
		return nil // a first chunk is often all that is wanted, as under a LIMIT
	}
	s.drop(offset - backtrackBytes)
	if offset > s.next {
		s.drop(s.next)
	}
	r.advance(s, offset)
	if i = slices.IndexFunc(s.pieces, func(p *piece) bool { return p.Start <= offset && offset < p.End }); i >= 0 {
		s.pieces[i].holders.Add(1)
		return s.pieces[i]
	}
	return nil
}

// backtrackBytes lets a read begin a little before the last one ended, as that of a page does after its header.
const backtrackBytes = 16 << 10

// ReadAt implements io.ReaderAt.
func (r *Reader) ReadAt(p []byte, from int64) (n int, err error) {
	wanted := p[:max(min(int64(len(p)), r.Size-from), 0)]
	for n < len(wanted) && err == nil {
		more, offset := 0, from+int64(n)
		if piece := r.pieceAt(Span{from, from + int64(len(wanted))}, offset); piece != nil {
			more, err = piece.copyTo(r.ctx, wanted[n:], offset)
			piece.release()
		} else {
			more, err = recent.readAt(r.ctx, r.File, wanted[n:], offset)
		}
		n += more
	}
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// Close stops whatever is being fetched ahead.
func (r *Reader) Close() error {
	r.Expect()
	return nil
}
