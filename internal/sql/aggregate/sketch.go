package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// sketch counts different hashes. While they are few it holds the hashes, sorted. Past exactLimit
// it is a HyperLogLog of as many words, eight registers to each, and one more word that tells the
// forms apart. Either way it depends on the set alone, and not on how it was merged.
type sketch []int64

const (
	registerBits = 12
	registers    = 1 << registerBits
	exactLimit   = registers / 8
	highestRank  = 64 - registerBits + 1
)

func (s sketch) isDense() bool { return len(s) > exactLimit }

func (s sketch) rank(register int) int64 { return s[register/8] >> (register % 8 * 8) & 0xFF }

func (s sketch) raise(register int, rank int64) {
	s[register/8] += max(rank-s.rank(register), 0) << (register % 8 * 8)
}

func (s sketch) dense() sketch {
	if s.isDense() {
		return s
	}
	d := make(sketch, exactLimit+1)
	for _, hash := range s {
		d.add(hash)
	}
	return d
}

func (s sketch) add(hash int64) sketch {
	if s.isDense() {
		rest := uint64(hash)<<registerBits | 1<<(registerBits-1)
		s.raise(int(uint64(hash)>>(64-registerBits)), int64(bits.LeadingZeros64(rest)+1))
		return s
	}
	switch at := s.place(hash); {
	case at < len(s) && s[at] == hash:
		return s
	case len(s) == exactLimit:
		return s.dense().add(hash)
	default:
		return slices.Insert(s, at, hash)
	}
}

// place returns how many of a sparse sketch's hashes are less than one. They are spread evenly, so its own size says
// nearly where that is, and the search touches a line of the cache or two where bisection would touch six.
func (s sketch) place(hash int64) int {
	at := hashing.Scale(uint64(hash)^1<<63, len(s))
	for at > 0 && s[at-1] >= hash {
		at--
	}
	for at < len(s) && s[at] < hash {
		at++
	}
	return at
}

func (s sketch) merge(other sketch) sketch {
	if !other.isDense() {
		for _, hash := range other {
			s = s.add(hash)
		}
		return s
	}
	s = s.dense()
	for register := range registers {
		s.raise(register, other.rank(register))
	}
	return s
}

// estimate is Ertl's, which needs no table of biases. No input is large enough to need his
// correction for registers that are full.
func (s sketch) estimate() int64 {
	if !s.isDense() {
		return int64(len(s))
	}
	var withRank [highestRank + 1]float64
	for register := range registers {
		withRank[s.rank(register)]++
	}
	sum := 0.0
	for rank := highestRank; rank > 0; rank-- {
		sum = (sum + withRank[rank]) / 2
	}
	empty := withRank[0] / registers
	sum += registers * empty
	for weight := float64(registers); empty > 0 && empty < 1; weight *= 2 {
		empty *= empty
		sum += empty * weight
	}
	return int64(math.Round(registers * registers / (2 * math.Ln2 * sum)))
}

func resolveSketch(args []types.Type) (Signature, bool) {
	return Signature{Params: args, State: []types.Type{types.ArrayOf(types.BigInt)}, Result: types.BigInt,
		New: func() Accumulator { return &sketches{fixedStates: fixedStates[sketch]{stateSize: 24}} }}, len(args) == 1
}

type sketches struct {
	fixedStates[sketch]
	words  int64
	hashes []uint64
}

func (s *sketches) Reset() {
	clear(s.of)
	s.of, s.words = s.of[:0], 0
}

func (s *sketches) Footprint() int64 { return s.fixedStates.Footprint() + 8*s.words }

func (s *sketches) set(group int32, to sketch) {
	s.words += int64(cap(to) - cap(s.of[group]))
	s.of[group] = to
}

func (s *sketches) Update(groups []int32, args []*vector.Vector) {
	s.hashes = hashing.Rows(s.hashes, &vector.Batch{Cols: args, Rows: len(groups)})
	for i, g := range groups {
		if !args[0].IsNull(i) {
			s.set(g, s.of[g].add(int64(hashing.Remix(s.hashes[i], registerBits))))
		}
	}
}

func (s *sketches) Merge(groups []int32, state []*vector.Vector) {
	for i, span := range state[0].Spans {
		s.set(groups[i], s.of[groups[i]].merge(state[0].Elems().Ints[span.Start():span.End()]))
	}
}

func (s *sketches) State(groups []int32, out []*vector.Vector) {
	resize(out, len(groups))
	words := out[0].Elems()
	for i, g := range groups {
		out[0].Spans[i] = vector.NewSpan(len(words.Ints), len(s.of[g]))
		words.Ints = append(words.Ints, s.of[g]...)
	}
}

func (s *sketches) Result(groups []int32, out *vector.Vector) error {
	out.Resize(len(groups))
	for i, g := range groups {
		out.Ints[i] = s.of[g].estimate()
	}
	return nil
}
