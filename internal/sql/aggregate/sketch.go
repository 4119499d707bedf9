package aggregate

import (
	"math"
	"math/bits"

	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/machine/prefetch"
)

// sketch counts different hashes, none of which is 0. While they are few its words are an open-addressed set of them.
// Past exactLimit it is a HyperLogLog, with eight registers to a word. Either way its estimate depends on the set
// alone, and not on how it was merged.
type sketch struct {
	words []int64
	count int // of the hashes; past exactLimit, it only says so
}

const (
	registerBits = 12
	registers    = 1 << registerBits
	exactLimit   = registers / 8
	highestRank  = 64 - registerBits + 1
)

func (s *sketch) isDense() bool { return s.count > exactLimit }

func (s *sketch) rank(register int) int64 { return s.words[register/8] >> (register % 8 * 8) & 0xFF }

// home is the word that a hash raises, or where the search for it begins.
func (s *sketch) home(hash int64) int {
	if s.isDense() {
		return int(uint64(hash) >> (64 - registerBits) / 8)
	}
	return int(hash) & (len(s.words) - 1)
}

func (s *sketch) add(hash int64) {
	if s.isDense() {
		register := int(uint64(hash) >> (64 - registerBits))
		rank := int64(bits.LeadingZeros64(uint64(hash)<<registerBits|1<<(registerBits-1)) + 1)
		s.words[register/8] += max(rank-s.rank(register), 0) << (register % 8 * 8)
		return
	}
	s.reserve(1)
	at := s.home(hash)
	for ; s.words[at] != 0; at = (at + 1) & (len(s.words) - 1) {
		if s.words[at] == hash {
			return
		}
	}
	if s.count == exactLimit {
		s.makeDense()
		s.add(hash)
		return
	}
	s.words[at] = hash
	s.count++
}

// reserve keeps a set at most three quarters full, with so many more hashes.
func (s *sketch) reserve(more int) {
	if needed := min(s.count+more, exactLimit); 4*needed > 3*len(s.words) {
		s.refill(sketch{words: vector.Cleared[int64](1 << bits.Len(uint(2*needed-1)))})
	}
}

// makeDense leaves one word over, which tells the state of a dense sketch from that of any set.
func (s *sketch) makeDense() {
	s.refill(sketch{words: vector.Cleared[int64](exactLimit + 1), count: exactLimit + 1})
}

// refill moves the hashes of a set into an empty sketch, which takes its place.
func (s *sketch) refill(empty sketch) {
	hashes := s.appendState(s.words[:0])
	*s = empty
	for _, hash := range hashes {
		s.add(hash)
	}
}

// appendState appends the hashes of a set, or all the words of a dense sketch.
func (s *sketch) appendState(state []int64) []int64 {
	if s.isDense() {
		return append(state, s.words...)
	}
	end := len(state)
	state = vector.Extended(state, len(s.words))
	for _, word := range s.words {
		state[end] = word
		end += oneIf(word != 0)
	}
	return state[:end]
}

func (s *sketch) merge(state []int64) {
	if len(state) <= exactLimit {
		if !s.isDense() {
			s.reserve(len(state))
		}
		for _, hash := range state {
			s.add(hash)
		}
		return
	}
	if !s.isDense() {
		s.makeDense()
	}
	// No rank has its top bit, so that of a difference says which of two is the greater, in eight registers at once.
	const tops = 0x8080808080808080
	for i, word := range state {
		own := uint64(s.words[i])
		kept := ((((own | tops) - uint64(word)) & tops) >> 7) * 0xFF
		s.words[i] = int64(own&kept | uint64(word)&^kept)
	}
}

// estimate is Ertl's, which needs no table of biases. No input is large enough to need his
// correction for registers that are full.
func (s *sketch) estimate() int64 {
	if !s.isDense() {
		return int64(s.count)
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
	return Signature{Params: args, State: []types.Type{types.ArrayOf(types.BigInt)}, Result: types.BigInt, SketchBytes: registers,
		New: func() Accumulator { return &sketches{fixedStates: fixedStates[sketch]{stateSize: 32}} }}, len(args) == 1
}

type sketches struct {
	fixedStates[sketch]
	words  int64
	hashes []uint64
	read   int64 // keeps the compiler from dropping the reads that come first
}

func (s *sketches) Reset() {
	clear(s.of)
	s.of, s.words = s.of[:0], 0
}

func (s *sketches) Footprint() int64 { return s.fixedStates.Footprint() + 8*s.words }

func (s *sketches) Update(groups []int32, args []*vector.Vector) {
	s.hashes = hashing.Rows(s.hashes, &vector.Batch{Cols: args, Rows: len(groups)})
	prefetch.Items(s.of, groups)
	// Reading each row's word first lets the misses of the cache overlap, which the branches of add would not.
	for i, g := range groups {
		s.hashes[i] = max(hashing.Remix(s.hashes[i], registerBits), 1)
		if own := &s.of[g]; own.words != nil {
			s.read += own.words[own.home(int64(s.hashes[i]))]
		}
	}
	for i, g := range groups {
		if own := &s.of[g]; !args[0].IsNull(i) {
			s.words -= int64(len(own.words))
			own.add(int64(s.hashes[i]))
			s.words += int64(len(own.words))
		}
	}
}

func (s *sketches) Merge(groups []int32, state []*vector.Vector) {
	for i, span := range state[0].Spans {
		own := &s.of[groups[i]]
		s.words -= int64(len(own.words))
		own.merge(state[0].Elems().Ints[span.Start():span.End()])
		s.words += int64(len(own.words))
	}
}

func (s *sketches) State(groups []int32, out []*vector.Vector) {
	resize(out, len(groups))
	words := out[0].Elems()
	for i, g := range groups {
		start := len(words.Ints)
		words.Ints = s.of[g].appendState(words.Ints)
		out[0].Spans[i] = vector.NewSpan(start, len(words.Ints)-start)
	}
}

func (s *sketches) Result(groups []int32, out *vector.Vector) error {
	out.Resize(len(groups))
	for i, g := range groups {
		out.Ints[i] = s.of[g].estimate()
	}
	return nil
}
