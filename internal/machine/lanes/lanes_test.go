package lanes

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"mrq/internal/machine/avx2"
)

// eachTwin checks the kernels and then their twins, on lists of every short length.
func eachTwin(t *testing.T, check func(random *rand.Rand, values []int64)) {
	t.Helper()
	defer func(had bool) { avx2.Enabled = had }(avx2.Enabled)
	for _, avx2.Enabled = range []bool{avx2.Enabled, false} {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 2000 {
			check(random, integers(random, round%70))
		}
	}
}

// integers lie near zero, or near the ends where arithmetic wraps.
func integers(random *rand.Rand, count int) []int64 {
	values := make([]int64, count)
	for i := range values {
		values[i] = []int64{0, 0, 0, math.MaxInt64, 1 << 32}[random.IntN(5)] + random.Int64N(200) - 100
	}
	return values
}

func expectPlaces(t *testing.T, got []int32, count int, passes func(i int) bool) {
	t.Helper()
	var want []int32
	for i := range count {
		if passes(i) {
			want = append(want, int32(i))
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("with kernels %v: got %v, want %v", avx2.Enabled, got, want)
	}
}

func TestWithin(t *testing.T) {
	eachTwin(t, func(random *rand.Rand, values []int64) {
		ends := integers(random, 2)
		low, high := ends[0], ends[1]
		expectPlaces(t, Within(make([]int32, len(values)), values, Range{low, uint64(high - low)}), len(values), func(i int) bool {
			return low <= values[i] && values[i] <= high || low > high && (low <= values[i] || values[i] <= high)
		})
	})
}

func TestOrdered(t *testing.T) {
	eachTwin(t, func(random *rand.Rand, xs []int64) {
		ys, r := integers(random, len(xs)), Range{random.Int64N(3) - 1, random.Uint64N(2)}
		copy(ys, xs[:len(xs)/3])
		expectPlaces(t, Ordered(make([]int32, len(xs)), xs, ys, r), len(xs), func(i int) bool {
			order := int64(cmp.Compare(xs[i], ys[i]))
			return r.Low <= order && order <= r.Low+int64(r.Span)
		})
	})
}

func TestLoad(t *testing.T) {
	eachTwin(t, func(random *rand.Rand, values []int64) {
		var wide, narrow []byte
		var cut []int64
		var wideBits, narrowBits uint64
		for i := range values {
			values[i] &= 1 << random.IntN(64) // so that the OR shows any that is left out
			cut = append(cut, int64(int32(values[i])))
			wide, wideBits = binary.LittleEndian.AppendUint64(wide, uint64(values[i])), wideBits|uint64(values[i])
			narrow, narrowBits = binary.LittleEndian.AppendUint32(narrow, uint32(values[i])), narrowBits|uint64(cut[i])
		}
		got := make([]int64, len(values))
		if Load64(got, wide) != wideBits || !slices.Equal(got, values) || Load32(got, narrow) != narrowBits || !slices.Equal(got, cut) {
			t.Fatalf("with kernels %v: wrong for %v", avx2.Enabled, values)
		}
	})
}

func TestSpread(t *testing.T) {
	eachTwin(t, func(random *rand.Rand, values []int64) {
		levels, share := make([]uint8, len(values)), random.Float64()
		wantCodes := slices.Repeat([]int32{-1}, len(values))
		var present []int64
		var codes []int32
		for i, value := range values {
			if levels[i], values[i] = uint8(random.IntN(2)), 0; random.Float64() < share {
				levels[i], values[i], wantCodes[i] = 2, value, int32(i)
				present, codes = append(present, value), append(codes, int32(i))
			}
		}
		nulls, got, gotCodes := make([]bool, len(values)), integers(random, len(values)), make([]int32, len(values))
		count := Absent(nulls, levels, 2)
		Spread(got, present, nulls)
		SpreadCodes(gotCodes, codes, nulls)
		if count != len(present) || !slices.Equal(got, values) || !slices.Equal(gotCodes, wantCodes) {
			t.Fatalf("with kernels %v: levels %v gave %d, %v and %v", avx2.Enabled, levels, count, got, gotCodes)
		}
	})
}

func TestUnpack(t *testing.T) {
	eachTwin(t, func(random *rand.Rand, values []int64) {
		width := random.IntN(32)
		want, data := make([]int32, len(values)), make([]byte, (len(values)*width+7)/8)
		for i := range want {
			want[i] = int32(random.Int64N(1 << width))
			for b := range width {
				data[(i*width+b)/8] |= byte(want[i]>>b&1) << ((i*width + b) % 8)
			}
		}
		got := make([]int32, len(want))
		done := Unpack(got, data, width)
		if !slices.Equal(got[:done], want[:done]) || Greatest(want) != uint32(slices.Max(append(want, 0))) {
			t.Fatalf("with kernels %v: %d bits gave %v, want %v", avx2.Enabled, width, got[:done], want)
		}
	})
}

func TestMembers(t *testing.T) {
	eachTwin(t, func(random *rand.Rand, values []int64) {
		r := Range{integers(random, 1)[0], random.Uint64N(150)}
		blocks, set := make([]Block, r.Span/32+1), map[int64]bool{}
		for at := range r.Span {
			if set[r.Low+int64(at)] = random.IntN(2) == 0; set[r.Low+int64(at)] {
				blocks[at/32].Bits |= 1 << (at % 32)
			}
		}
		expectPlaces(t, Members(make([]int32, len(values)), values, r, blocks), len(values), func(i int) bool { return set[values[i]] })
	})
}

func TestBounds(t *testing.T) {
	eachTwin(t, func(random *rand.Rand, values []int64) {
		nulls, share := make([]bool, len(values)*random.IntN(2)), random.Float64()
		wantLeast, wantGreatest := int64(math.MaxInt64), int64(math.MinInt64)
		for i, value := range values {
			if len(nulls) > 0 && random.Float64() < share {
				nulls[i] = true
				continue
			}
			wantLeast, wantGreatest = min(wantLeast, value), max(wantGreatest, value)
		}
		if least, greatest := Bounds(values, nulls); least != wantLeast || greatest != wantGreatest {
			t.Fatalf("with kernels %v: got %d to %d for %v, %v", avx2.Enabled, least, greatest, values, nulls)
		}
	})
}

func TestNarrowAndWiden(t *testing.T) {
	eachTwin(t, func(random *rand.Rand, values []int64) {
		width, least := random.IntN(9), int64(random.Uint64())
		var want []byte
		for i := range values {
			offset := random.Uint64() & (1<<(8*width) - 1)
			values[i] = least + int64(offset)
			want = binary.LittleEndian.AppendUint64(want, offset)[:len(want)+width]
		}
		data, got := make([]byte, len(want)+Slack), make([]int64, len(values))
		Narrow(data, values, least, width)
		Widen(got, data, least, width)
		if !slices.Equal(data[:len(want)], want) || !slices.Equal(got, values) {
			t.Fatalf("with kernels %v and width %d: %v became %x, and then %v", avx2.Enabled, width, values, data, got)
		}
	})
}

func TestMatchBytes(t *testing.T) {
	eachTwin(t, func(random *rand.Rand, values []int64) {
		block, want := make([]byte, min(len(values), 64), max(len(values), 64*random.IntN(2))), uint64(0)
		for i := range block[:cap(block)] {
			block[:cap(block)][i] = []byte{0, 0x7f, 0x80, 0xff}[random.IntN(4)]
		}
		for i, c := range block {
			want |= uint64(bit(c == 0x80)) << i
		}
		if got := MatchBytes(block, 0x80); got != want {
			t.Fatalf("with kernels %v: got %b, want %b", avx2.Enabled, got, want)
		}
	})
}

func TestOr(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for count := range 40 {
		flags, others := make([]bool, count+random.IntN(3)), make([]bool, count)
		for i := range others {
			flags[i], others[i] = random.IntN(2) == 0, random.IntN(2) == 0
		}
		want := slices.Clone(flags)
		for i, other := range others {
			want[i] = want[i] || other
		}
		if Or(flags, others); !slices.Equal(flags, want) {
			t.Fatalf("got %v, want %v", flags, want)
		}
	}
}
