package window

import (
	"math/bits"
	"slices"

	"mrq/internal/data/vector"
	"mrq/internal/sql/aggregate"
)

// leafRows is the rows under one leaf of a blockTree.
const leafRows = 16

// blockTree is a segment tree of an aggregate's states, laid out as a countTree is. Any range of rows is a few rows at
// each end, and a logarithmic number of nodes between them.
type blockTree struct {
	rows          *vector.Batch
	leaves        int
	nodes, frames *states

	view            vector.Batch
	gathered        *vector.Batch
	results         *vector.Vector
	groups, sources []int32
	fromRight       []int32
}

func newBlockTree(signature aggregate.Signature) *blockTree {
	return &blockTree{nodes: newStates(signature), frames: newStates(signature),
		gathered: vector.NewBatch(signature.Params), results: vector.New(signature.Result)}
}

func (t *blockTree) build(rows *vector.Batch) {
	t.rows, t.leaves = rows, 1<<bits.Len(uint(rows.Rows/leafRows))
	t.nodes.restart(2 * t.leaves)
	for from := 0; from < rows.Rows; from += vector.BatchRows {
		t.view.View(rows, from, min(from+vector.BatchRows, rows.Rows))
		t.groups = vector.Sized(t.groups, t.view.Rows)
		for i := range t.groups {
			t.groups[i] = int32(t.leaves + (from+i)/leafRows)
		}
		t.nodes.Update(t.groups, t.view.Cols)
	}
	for level := t.leaves; level > 1; level /= 2 {
		for first := level; first < 2*level; first += framesAtOnce {
			t.groups, t.sources = t.groups[:0], t.sources[:0]
			for node := first; node < min(first+framesAtOnce, 2*level); node++ {
				t.groups, t.sources = append(t.groups, int32(node/2)), append(t.sources, int32(node))
			}
			t.nodes.merge(t.groups, t.nodes, t.sources)
		}
	}
}

// aggregate appends the answer for each frame. The rows of each are taken in their order.
func (t *blockTree) aggregate(frames []brokenFrame, out *vector.Vector) error {
	for some := range slices.Chunk(frames, framesAtOnce) {
		t.frames.restart(len(some))
		for part := range len(brokenFrame{}) {
			t.addRows(some, func(f brokenFrame) span { return span{f[part].start, f[part].blocks().start} })
			t.addNodes(some, part)
			t.addRows(some, func(f brokenFrame) span { return span{f[part].blocks().end, f[part].end} })
		}
		t.groups = vector.Sequence(t.groups, len(some))
		if err := t.frames.Result(t.groups, t.results); err != nil {
			return err
		}
		out.Append(t.results, 0, len(some))
	}
	return nil
}

// blocks returns those of some rows that fill whole leaves.
func (s span) blocks() span {
	start := min((s.start+leafRows-1)/leafRows*leafRows, s.end)
	return span{start, max(s.end/leafRows*leafRows, start)}
}

func (t *blockTree) addRows(frames []brokenFrame, rowsOf func(brokenFrame) span) {
	t.groups, t.sources = t.groups[:0], t.sources[:0]
	for g, frame := range frames {
		rows := rowsOf(frame)
		for row := rows.start; row < rows.end; row++ {
			t.groups, t.sources = append(t.groups, int32(g)), append(t.sources, int32(row))
		}
	}
	if len(t.groups) > 0 {
		t.gathered.Gather(t.rows, t.sources)
		t.frames.Update(t.groups, t.gathered.Cols)
	}
}

func (t *blockTree) addNodes(frames []brokenFrame, part int) {
	t.groups, t.sources = t.groups[:0], t.sources[:0]
	for g, frame := range frames {
		rows := frame[part].blocks()
		t.fromRight = t.fromRight[:0]
		for left, right := t.leaves+rows.start/leafRows, t.leaves+rows.end/leafRows; left < right; left, right = (left+1)/2, right/2 {
			if left%2 == 1 {
				t.sources = append(t.sources, int32(left))
			}
			if right%2 == 1 {
				t.fromRight = append(t.fromRight, int32(right-1))
			}
		}
		slices.Reverse(t.fromRight)
		t.sources = append(t.sources, t.fromRight...)
		for len(t.groups) < len(t.sources) {
			t.groups = append(t.groups, int32(g))
		}
	}
	if len(t.groups) > 0 {
		t.frames.merge(t.groups, t.nodes, t.sources)
	}
}
