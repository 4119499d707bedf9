package remote

import (
	"sync"
	"sync/atomic"
)

// piece is a fetch of a stream. Its memory is used again once nothing holds it, since to clear and collect it would
// cost about as much as a fast network does.
type piece struct {
	*fetch
	holders atomic.Int32
}

// spares has, at each index, buffers of that many times shortestPiece.
var spares [windowBytes/shortestPiece + 1]sync.Pool

// newPiece returns one that is held by its stream, and by the goroutine that is to fill it.
func newPiece(span Span) *piece {
	p := &piece{fetch: newFetch(span)}
	p.holders.Store(2)
	if class := (span.size() + shortestPiece - 1) / shortestPiece; class > 1 {
		spare, ok := spares[class].Get().(*[]byte)
		if !ok {
			spare = new(make([]byte, class*shortestPiece))
		}
		p.data = (*spare)[:span.size()]
	}
	return p
}

func (p *piece) release() {
	if p.holders.Add(-1) == 0 && p.size() > shortestPiece {
		spares[cap(p.data)/shortestPiece].Put(new(p.data))
	}
}
