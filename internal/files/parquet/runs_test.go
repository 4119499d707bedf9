package parquet

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRunsOfEveryWidthAndLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := range 33 {
		var data []byte
		var want []int64
		for range 200 {
			count := 1 + random.IntN(1<<random.IntN(8))
			if random.IntN(3) > 0 {
				value := random.Int64N(1 << width)
				data = append(binary.AppendUvarint(data, uint64(count)<<1), binary.LittleEndian.AppendUint64(nil, uint64(value))[:(width+7)/8]...)
				want = append(want, slices.Repeat([]int64{value}, count)...)
				continue
			}
			packed := make([]byte, count*width)
			for i := range 8 * count {
				want = append(want, random.Int64N(1<<width))
				for bit := range width {
					packed[(i*width+bit)/8] |= byte(want[len(want)-1]>>bit&1) << ((i*width + bit) % 8)
				}
			}
			data = append(binary.AppendUvarint(data, uint64(count)<<1|1), packed...)
		}
		for _, count := range []int{len(want), len(want) - 1, random.IntN(len(want))} {
			got := make([]int64, count)
			if err := decodeRuns(got, data, width); err != nil || !slices.Equal(got, want[:count]) {
				t.Errorf("%d values of %d bits: %v", count, width, err)
			}
		}
		r, codes := runs[int32]{data: data, width: width}, make([]int32, 300)
		for from := 0; from+len(codes) <= len(want); from += random.IntN(2) * random.IntN(500) {
			got := codes[:random.IntN(len(codes))]
			isWanted := func(code int32, value int64) bool { return code == int32(value) }
			if err := r.read(got, from); err != nil || !slices.EqualFunc(got, want[from:from+len(got)], isWanted) {
				t.Fatalf("%d values of %d bits, from %d: %v", len(got), width, from, err)
			}
			from += len(got)
		}
		if decodeRuns(make([]int64, len(want)+1), data, width) == nil {
			t.Errorf("read more values of %d bits than there are", width)
		}
	}
}

func TestLevelsOfEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for width := 1; width <= 8; width++ {
		want, got := make([]uint8, 203), make([]uint8, 203)
		for i := range want {
			want[i] = uint8(random.IntN(1 << width))
		}
		if err := decodeRuns(got, appendRuns(nil, want, width), width); err != nil || !slices.Equal(got, want) {
			t.Errorf("width %d: %v, %v", width, got, err)
		}
	}
}
