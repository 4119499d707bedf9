package window

import (
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// frame is the rows that a function sees from one row.
type frame struct {
	span           // of the stored rows
	beyond [2]bool // whether it also has what is carried from before those, and from after
}

// framer finds the frame of each row.
type framer struct {
	bounds  [2]plan.Bound
	order   []plan.SortKey
	reach   span // the stored rows that the function reads
	readers [2]*reader
	found   [2]int // for the row before
	frames  []frame
}

func newFramer(bounds [2]plan.Bound, order []plan.SortKey, reach span, newReader func() *reader) *framer {
	return &framer{bounds: bounds, order: order, reach: reach, readers: [2]*reader{newReader(), newReader()},
		found: [2]int{reach.start, reach.start}}
}

// side returns the start of s for 0, and its end for 1.
func (s span) side(side int) int {
	if side == 0 {
		return s.start
	}
	return s.end
}

// of returns the frames of the rows of b, which are valid until the next call.
func (f *framer) of(places []place, b *vector.Batch) (_ []frame, err error) {
	f.frames = vector.Sized(f.frames, len(places))
	for side, bound := range f.bounds {
		found := f.found[side]
		for i := range places {
			p, row := &places[i], 0
			switch bound.Kind {
			case plan.Unbounded:
				row = p.partition.side(side)
			case plan.ByRows:
				row = p.row + int(bound.Rows) + side
			case plan.ByPeers:
				row = p.peers.side(side)
			case plan.ByValue:
				if row, err = f.search(side, found, p, b.Cols[bound.Columns[1]], i); err != nil {
					return nil, err
				}
			}
			row = min(max(row, p.partition.start), p.partition.end)
			found = min(max(row, found), f.reach.end)
			if frame := &f.frames[i]; side == 0 {
				frame.start, frame.beyond[0] = found, row < f.reach.start
			} else {
				frame.end, frame.beyond[1] = max(found, frame.start), row > f.reach.end
			}
		}
		f.found[side] = found
	}
	return f.frames, nil
}

// search moves a bound on to the first row that has reached the limit, or for the end, passed it.
// A row whose key is NULL has only its peers in range.
func (f *framer) search(side, row int, p *place, limits *vector.Vector, i int) (int, error) {
	if limits.IsNull(i) {
		return p.peers.side(side), nil
	}
	for row = max(row, p.partition.start); row < min(p.partition.end, f.reach.end); row++ {
		b, j, err := f.readers[side].at(row)
		if err != nil {
			return 0, err
		}
		if compareToLimit(f.order[0], b.Cols[f.bounds[side].Columns[0]], j, limits, i) >= side {
			break
		}
	}
	return row, nil
}

// compareToLimit tells whether a key sorts before a limit that is not NULL, with it or after it.
func compareToLimit(order plan.SortKey, keys *vector.Vector, row int, limits *vector.Vector, i int) int {
	if keys.IsNull(row) && order.NullsFirst || !keys.IsNull(row) && order.Desc {
		return -vector.Compare(keys, row, limits, i)
	}
	return vector.Compare(keys, row, limits, i)
}
