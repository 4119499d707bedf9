package task

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/sortkey"
	"mrq/internal/data/hashing"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
	"mrq/internal/plan/balance"
)

// rangeKeys makes sort keys that end in the number of the row. Rows that tie can then fall on both sides of a bound,
// so that a hot value is spread over neighbouring reducers, and they still keep their order.
type rangeKeys struct {
	encoder   sortkey.Encoder
	order     []plan.SortKey
	wholeTies bool
	numbers   *vector.Vector
	widened   vector.Batch
}

// numberShift puts the bits of a row's number early in its key, where sortkey.Bounds compares quickest.
const numberShift = 16

func newRangeKeys(route *Route) rangeKeys {
	return rangeKeys{order: route.Order, wholeTies: route.WholeTies, numbers: vector.New(types.BigInt)}
}

// append adds the keys of some rows, each of whose numbers is first plus its offset.
func (k *rangeKeys) append(keys *vector.Vector, b *vector.Batch, first int64, offsets []int32) {
	if k.encoder.Order == nil {
		k.encoder.Order = append(slices.Clone(k.order), plan.SortKey{Column: len(b.Cols)})
	}
	k.numbers.Resize(b.Rows)
	clear(k.numbers.Ints)
	if !k.wholeTies {
		for i, offset := range offsets {
			k.numbers.Ints[i] = (first + int64(offset)) << numberShift
		}
	}
	k.widened.Rows, k.widened.Cols = b.Rows, append(append(k.widened.Cols[:0], b.Cols...), k.numbers)
	k.encoder.Append(keys, &k.widened)
}

// KeySample is sort keys, one for about every Stride of the rows' balance.Weight. A long row is the likelier to be
// picked, and may be picked several times; so bounds between them even out the bytes as well as the rows.
type KeySample struct {
	Keys   [][]byte
	Stride int
}

// Renumber is for the keys of a task that numbered its rows from 0, once it is known how many came before them.
func (s *KeySample) Renumber(first int64) {
	for _, key := range s.Keys {
		if len(key) < longestSampledKey {
			number := key[len(key)-8:]
			binary.BigEndian.PutUint64(number, binary.BigEndian.Uint64(number)+uint64(first)<<numberShift)
		}
	}
}

type keySampler struct {
	keys   *vector.Vector
	stride int

	maker  rangeKeys
	size   int
	seen   int64
	skip   int64
	sizes  []int64
	draws  uint64
	rows   []int32
	picked *vector.Batch
}

// longestSampledKey is the length to which sampled keys are truncated. A prefix is as good a bound as its key.
const longestSampledKey = 256

func newKeySampler(route *Route) *keySampler {
	return &keySampler{keys: vector.New(types.Text), stride: balance.RowBytes, maker: newRangeKeys(route),
		size: route.SampleSize}
}

func (s *keySampler) add(b *vector.Batch) {
	s.sizes = b.RowSizes(s.sizes)
	var weight int64
	for _, size := range s.sizes {
		weight += size + balance.RowBytes
	}
	for weight/int64(s.stride) > int64(2*s.size) {
		s.halve()
	}
	s.rows = s.rows[:0]
	for row, size := range s.sizes {
		// Steps vary about the stride, so that data with a period can't fall in step with them.
		for s.skip -= size + balance.RowBytes; s.skip < 0; s.draws++ {
			s.rows = append(s.rows, int32(row))
			s.skip += int64(s.stride/2 + hashing.Scale(hashing.Remix(s.draws, partitionSeed), s.stride))
		}
	}
	if s.picked == nil {
		s.picked = vector.NewBatch(b.Types())
	}
	s.picked.Gather(b, s.rows)
	s.maker.append(s.keys, s.picked, s.seen, s.rows)
	s.seen += int64(b.Rows)
	for s.keys.Len() >= 2*s.size {
		s.halve()
	}
	if len(s.keys.Bytes) > 4*s.size*longestSampledKey {
		s.keepEvery(1)
	}
}

func (s *keySampler) halve() {
	s.keepEvery(2)
	s.stride *= 2
}

// keepEvery keeps one key in every step, and truncates it.
func (s *keySampler) keepEvery(step int) {
	kept := vector.New(types.Text)
	s.rows = s.rows[:0]
	for i := 0; i < s.keys.Len(); i += step {
		span := s.keys.Spans[i]
		s.keys.Spans[i] = vector.NewSpan(span.Start(), min(span.Len(), longestSampledKey))
		s.rows = append(s.rows, int32(i))
	}
	kept.AppendRows(s.keys, s.rows)
	s.keys = kept
}

func (s *keySampler) sample() *KeySample {
	sample := &KeySample{Keys: make([][]byte, s.keys.Len()), Stride: s.stride}
	for i := range sample.Keys {
		sample.Keys[i] = s.keys.Text(i)
	}
	return sample
}

// ChooseBounds returns the keys that divide the sampled rows into the given number of ranges of equal weight.
func ChooseBounds(ctx context.Context, samples []*KeySample, ranges int) ([][]byte, error) {
	keys := vector.New(types.Text)
	var weights []int
	total := 0
	for _, sample := range samples {
		for _, key := range sample.Keys {
			keys.Spans = append(keys.Spans, vector.NewSpan(len(keys.Bytes), len(key)))
			keys.Bytes = append(keys.Bytes, key...)
			weights = append(weights, sample.Stride)
		}
		total += sample.Stride * len(sample.Keys)
	}
	order, err := new(sortkey.Sorter).Order(ctx, &vector.Batch{Cols: []*vector.Vector{keys}, Rows: keys.Len()}, []plan.SortKey{{}})
	var bounds [][]byte
	below := 0
	for _, row := range order {
		for len(bounds) < ranges-1 && below*ranges >= (len(bounds)+1)*total {
			bounds = append(bounds, bytes.Clone(keys.Text(int(row))))
		}
		below += weights[row]
	}
	return bounds, err
}

type rangeRouter struct {
	bounds              *sortkey.Bounds
	maker               rangeKeys
	keys                *vector.Vector
	nextRow             int64
	offsets, partitions []int32
	writer              *shuffle.Writer
}

func newRangeRouter(route *Route, firstRow int64, writer *shuffle.Writer) *rangeRouter {
	return &rangeRouter{bounds: sortkey.NewBounds(route.Bounds), maker: newRangeKeys(route), nextRow: firstRow,
		keys: vector.New(types.Text), writer: writer}
}

func (r *rangeRouter) push(b *vector.Batch) error {
	r.keys.Reset()
	r.offsets = vector.Sequence(r.offsets, b.Rows)
	r.maker.append(r.keys, b, r.nextRow, r.offsets)
	r.nextRow += int64(b.Rows)
	r.partitions = r.bounds.Reached(r.partitions, r.keys)
	return r.writer.Add(b, nil, r.partitions)
}
