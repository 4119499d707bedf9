package aggregate

import (
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

func resolveExtreme(sign int) resolver {
	return func(args []types.Type) (Signature, bool) {
		if len(args) != 1 {
			return Signature{}, false
		}
		return Signature{Params: args, State: args, Result: args[0], New: func() Accumulator {
			return &extreme{newGroupValues(args[0]), sign}
		}}, true
	}
}

// groupValues is one value of any type for each group, NULL at first, which can be replaced.
type groupValues struct {
	values *vector.Vector
	live   int64 // the footprint after the last compaction
}

func newGroupValues(t types.Type) groupValues { return groupValues{values: vector.New(t)} }

func (h *groupValues) Grow(groups int) {
	v, had := h.values, h.values.Len()
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints = vector.Extended(v.Ints, groups-had)
	case types.Floats:
		v.Floats = vector.Extended(v.Floats, groups-had)
	case types.Wides:
		v.Wides = vector.Extended(v.Wides, groups-had)
	case types.Bytes, types.Lists:
		v.Spans = vector.Extended(v.Spans, groups-had)
		clear(v.Spans[had:])
	}
	for g := range v.NullMask()[had:] {
		v.Nulls[had+g] = true
	}
}

func (h *groupValues) Reset()           { h.values.Reset() }
func (h *groupValues) Footprint() int64 { return h.values.Footprint() }

func (h *groupValues) State(groups []int32, out []*vector.Vector) { out[0].Gather(h.values, groups) }

func (h *groupValues) Result(groups []int32, out *vector.Vector) error {
	out.Gather(h.values, groups)
	return nil
}

func (h *groupValues) set(group int, src *vector.Vector, i int) {
	v := h.values
	v.Nulls[group] = src.IsNull(i)
	switch v.Type.Layout() {
	case types.Ints:
		v.Ints[group] = src.Ints[i]
	case types.Floats:
		v.Floats[group] = src.Floats[i]
	case types.Wides:
		v.Wides[group] = src.Wides[i]
	case types.Bytes:
		if old, text := v.Spans[group], src.Text(i); len(text) <= old.Len() {
			v.Spans[group] = vector.NewSpan(old.Start(), copy(v.Bytes[old.Start():], text))
		} else {
			v.SetText(group, text)
		}
	case types.Lists:
		v.Spans[group] = vector.NewSpan(v.Children[0].Len(), src.Spans[i].Len())
		for c, child := range v.Children {
			child.Append(src.Children[c], src.Spans[i].Start(), src.Spans[i].End())
		}
	}
}

// compact drops the text and elements of replaced values, once they could be most of the memory.
func (h *groupValues) compact() {
	const worthwhile = 64 << 10
	if len(h.values.Spans) == 0 || h.Footprint() < 4*h.live+worthwhile {
		return
	}
	fresh := vector.New(h.values.Type)
	fresh.Append(h.values, 0, h.values.Len())
	h.values, h.live = fresh, fresh.Footprint()
}

// extreme is min or max; with no sign, the first value. Its state is its value, so merging is updating.
type extreme struct {
	groupValues
	sign int
}

func (e *extreme) Update(groups []int32, args []*vector.Vector) {
	v, best := args[0], e.values
	best.Prefetch(groups)
	if v.Type.Layout() == types.Ints && e.sign != 0 {
		// Complementing both sides reverses their order, which lets one loop serve min and max.
		flip := int64(e.sign >> 1)
		for i, n := range v.Ints {
			if g := groups[i]; !v.IsNull(i) && (best.Nulls[g] || n^flip > best.Ints[g]^flip) {
				best.Ints[g], best.Nulls[g] = n, false
			}
		}
		return
	}
	isText := v.Type.Layout() == types.Bytes && e.sign != 0
	for i, g := range groups {
		if v.IsNull(i) {
			continue
		}
		if isText && !best.Nulls[g] && e.losesAtOnce(v.Text(i), best.Text(int(g))) {
			continue
		}
		if best.Nulls[g] || e.sign != 0 && vector.Compare(v, i, best, int(g)) == e.sign {
			e.set(int(g), v, i)
		}
	}
	e.compact()
}

// losesAtOnce reports whether the first byte shows that a text can't replace the best, as it does of nearly all.
func (e *extreme) losesAtOnce(text, best []byte) bool {
	return len(text) > 0 && len(best) > 0 && (int(text[0])-int(best[0]))*e.sign < 0
}

func (e *extreme) Merge(groups []int32, state []*vector.Vector) { e.Update(groups, state) }
