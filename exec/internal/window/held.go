package window

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// heldPartitions serves a call whose frames have gaps, or may move backwards. No cursor can follow those, so it holds
// in memory the columns that the call reads, for the partitions of the rows at hand.
type heldPartitions struct {
	ctx     context.Context
	call    plan.WindowCall
	order   []plan.SortKey
	counted *counting

	stored *arguments
	held   *vector.Batch // the arguments, and then the key of each bound that goes by value
	rows   span          // that are held
	keys   [2]int        // the columns of those keys

	tree   *blockTree  // nil unless the call is of an aggregate whose states are merged
	values *keptValues // nil unless it is of one that keeps its values

	frames     []brokenFrame
	args, view vector.Batch
}

// brokenFrame is the held rows before those that are excluded, the current row, and the rows after. Any may be empty.
type brokenFrame [3]span

func newHeldPartitions(e *evaluation, c int) *heldPartitions {
	call := e.op.Window.Calls[c]
	h := &heldPartitions{ctx: e.ctx, call: call, order: e.op.Window.Order, counted: e.index.counting(c)}
	columns := slices.Clone(call.Args)
	for side, bound := range call.Frame {
		if bound.Kind == plan.ByValue {
			h.keys[side], columns = len(columns), append(columns, bound.Columns[0])
		}
	}
	h.stored, h.held = &arguments{rows: e.newReader(), columns: columns}, &vector.Batch{}
	for _, column := range columns {
		h.held.Cols = append(h.held.Cols, vector.New(e.op.Columns[column].Type))
	}
	switch {
	case call.KeepsValues():
		h.values = newKeptValues(e.ctx, call, func() *arguments { return nil })
	case !call.IsNavigation():
		h.tree = newBlockTree(call.Signature())
	}
	return h
}

func (h *heldPartitions) evaluate(places []place, b *vector.Batch, out *vector.Vector) error {
	if err := h.hold(span{places[0].partition.start, places[len(places)-1].partition.end}); err != nil {
		return err
	}
	h.frames = vector.Sized(h.frames, len(places))
	for i := range places {
		h.frames[i] = h.frameOf(&places[i], b, i)
	}
	switch {
	case h.tree != nil:
		return h.tree.aggregate(h.frames, out)
	case h.values != nil:
		return h.aggregateAfresh(out)
	}
	for i := range places {
		h.navigate(places[i].row, b, i, out)
	}
	return nil
}

func (h *heldPartitions) hold(rows span) error {
	if rows.end <= h.rows.end {
		return nil
	}
	kept := vector.NewBatch(h.held.Types())
	kept.Append(h.held, rows.start-h.rows.start, h.held.Rows)
	err := h.stored.read(h.rows.end, rows.end, func(b *vector.Batch) { kept.Append(b, 0, b.Rows) })
	h.held, h.rows = kept, rows
	h.args = vector.Batch{Cols: kept.Cols[:len(h.call.Args)], Rows: kept.Rows}
	if h.tree != nil && err == nil {
		h.tree.build(&h.args)
	}
	return err
}

func (h *heldPartitions) frameOf(p *place, b *vector.Batch, i int) brokenFrame {
	start := min(max(h.boundOf(0, p, b, i), p.partition.start), p.partition.end)
	end := min(max(h.boundOf(1, p, b, i), start), p.partition.end)
	gap, own := span{end, end}, span{end, end}
	switch h.call.Exclude {
	case plan.ExcludeRow:
		gap = span{p.row, p.row + 1}
	case plan.ExcludeGroup:
		gap = p.peers
	case plan.ExcludeTies:
		gap, own = p.peers, span{p.row, p.row + 1}
	}
	frame := brokenFrame{{start, gap.start}, own, {gap.end, end}}
	for k, part := range frame {
		frame[k] = span{min(max(part.start, start), end) - h.rows.start, min(max(part.end, start), end) - h.rows.start}
	}
	return frame
}

func (h *heldPartitions) boundOf(side int, p *place, b *vector.Batch, i int) int {
	switch bound := h.call.Frame[side]; {
	case bound.Kind == plan.Unbounded:
		return p.partition.side(side)
	case bound.Kind == plan.ByRows && bound.Varies:
		return p.row + int(b.Cols[bound.Columns[0]].Ints[i]) + side
	case bound.Kind == plan.ByRows:
		return p.row + int(bound.Rows) + side
	case bound.Kind == plan.ByPeers || b.Cols[bound.Columns[1]].IsNull(i):
		return p.peers.side(side)
	default:
		keys, limits, first := h.held.Cols[h.keys[side]], b.Cols[bound.Columns[1]], p.partition.start
		return first + sort.Search(p.partition.len(), func(row int) bool {
			return compareToLimit(h.order[0], keys, first+row-h.rows.start, limits, i) >= side
		})
	}
}

func (h *heldPartitions) aggregateAfresh(out *vector.Vector) error {
	k := h.values
	for i, frame := range h.frames {
		if i == 0 || frame != h.frames[i-1] {
			k.restart(0)
			for _, part := range frame {
				if part.len() > 0 {
					h.view.View(&h.args, part.start, part.end)
					k.take(&h.view)
				}
			}
			if err := cmp.Or(k.state.Result(k.zeros[:1], k.result), h.ctx.Err()); err != nil {
				return err
			}
		}
		out.Append(k.result, 0, 1)
	}
	return nil
}

// navigate appends the value of a navigation function for row i of b.
func (h *heldPartitions) navigate(row int, b *vector.Batch, i int, out *vector.Vector) {
	const farthest = 1 << 60
	args, count := h.call.Args, int(h.call.N)
	if h.call.CountVaries {
		counts := b.Cols[args[len(args)-1]]
		if counts.IsNull(i) {
			out.AppendNull()
			return
		}
		args, count = args[:len(args)-1], count*int(min(max(counts.Ints[i], -farthest), farthest))
	}
	frame, own := h.frames[i], row-h.rows.start
	switch {
	case h.call.Name == plan.LastValue:
		count = -1
	case h.call.Name == plan.NthValue:
		count = max(count, 0)
	case count == 0:
		out.Append(b.Cols[args[0]], i, i+1)
		return
	case count > 0:
		frame[0].start = own + 1
	default:
		frame[0].end = own
	}
	switch found, ok := h.nth(frame, count); {
	case ok:
		out.Append(h.held.Cols[0], found, found+1)
	case h.call.Name == plan.Lead && len(args) > 1:
		out.Append(b.Cols[args[1]], i, i+1)
	default:
		out.AppendNull()
	}
}

// nth finds one of the rows of a frame that count: from 1 for the first, or from -1 for the last.
func (h *heldPartitions) nth(frame brokenFrame, n int) (row int, ok bool) {
	before := func(row int) int { return h.counted.before(h.rows.start + row) }
	if n < 0 {
		n++
		for _, part := range frame {
			n += before(part.end) - before(part.start)
		}
	}
	for _, part := range frame {
		wanted := before(part.start) + n
		if n > 0 && wanted <= before(part.end) {
			return part.start + sort.Search(part.len(), func(k int) bool { return before(part.start+k+1) >= wanted }), true
		}
		n = wanted - before(part.end)
	}
	return 0, false
}
