package orc

import (
	"unicode/utf8"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// summary is the statistics of a node's values in a row group, a stripe or a file, as they are gathered.
type summary struct {
	values  int64
	hasNull bool

	extremes *vector.Vector // the least value and the greatest; nil if there are none, or the type has no order
	sum      int128.Int     // of integers, or of the lengths of texts
	floatSum float64
}

// summarize takes the rows [from, to) of v, of which none is NULL.
func (s *summary) summarize(v *vector.Vector, from, to int) {
	if from == to {
		return
	}
	least, most := from, from
	switch v.Type.Layout() {
	case types.Lists:
		return
	case types.Ints:
		for row := from; row < to; row++ {
			n := v.Ints[row]
			s.sum = s.sum.Add(int128.From(n))
			if n < v.Ints[least] {
				least = row
			} else if n > v.Ints[most] {
				most = row
			}
		}
	case types.Floats:
		for _, f := range v.Floats[from:to] {
			s.floatSum += f
		}
		least, most = findExtremes(v, from, to)
	case types.Bytes:
		var total int64
		for _, span := range v.Spans[from:to] {
			total += int64(span.Len())
		}
		s.sum = int128.From(total)
		if v.Type == types.Blob {
			return
		}
		least, most = findExtremes(v, from, to)
	case types.Wides:
		least, most = findExtremes(v, from, to)
	}
	s.keepExtremes(v, least, most)
}

func findExtremes(v *vector.Vector, from, to int) (least, most int) {
	least, most = from, from
	for row := from + 1; row < to; row++ {
		if vector.Compare(v, row, v, least) < 0 {
			least = row
		} else if vector.Compare(v, row, v, most) > 0 {
			most = row
		}
	}
	return least, most
}

func (s *summary) keepExtremes(v *vector.Vector, least, most int) {
	s.extremes = vector.New(v.Type)
	s.extremes.AppendRows(v, []int32{int32(least), int32(most)})
}

func (s *summary) merge(other summary) {
	s.values, s.hasNull = s.values+other.values, s.hasNull || other.hasNull
	s.sum, s.floatSum = s.sum.Add(other.sum), s.floatSum+other.floatSum
	if other.extremes == nil {
		return
	}
	both := vector.New(other.extremes.Type)
	both.Append(other.extremes, 0, 2)
	if s.extremes != nil {
		both.Append(s.extremes, 0, 2)
	}
	least, most := findExtremes(both, 0, both.Len())
	s.keepExtremes(both, least, most)
}

// encode returns the statistics of a node as a message.
func (s *summary) encode(e *nodeEncoder) builder {
	b := builder{}.count(statisticsValues, uint64(s.values))
	sum, sumFits := s.sum.Int64()
	var inner builder
	v := s.extremes
	switch e.kind {
	case booleanKind:
		b = b.bytes(statisticsBooleans, inner.packed(booleansTrue, []uint64{uint64(sum)}))
	case binaryKind:
		b = b.bytes(statisticsBinaries, inner.signed(binariesSum, sum))
	case byteKind, shortKind, intKind, longKind:
		inner = inner.integerRange(v)
		if sumFits {
			inner = inner.signed(rangeSum, sum)
		}
		b = b.bytes(statisticsIntegers, inner)
	case dateKind:
		b = b.bytes(statisticsDates, inner.integerRange(v))
	case timestampKind, instantKind:
		b = b.bytes(statisticsTimestamps, inner.timestampRange(v))
	case floatKind, doubleKind:
		if v != nil {
			inner = inner.double(rangeMin, v.Floats[0]).double(rangeMax, v.Floats[1])
		}
		b = b.bytes(statisticsDoubles, inner.double(rangeSum, s.floatSum))
	case decimalKind:
		if v != nil {
			inner = inner.bytes(rangeMin, v.AppendText(nil, 0)).bytes(rangeMax, v.AppendText(nil, 1))
		}
		b = b.bytes(statisticsDecimals, inner)
	case stringKind, varcharKind, charKind:
		b = b.bytes(statisticsStrings, inner.textRange(v).signed(rangeSum, sum))
	}
	return b.count(statisticsHasNull, uint64(one(s.hasNull)))
}

func (b builder) integerRange(extremes *vector.Vector) builder {
	if extremes == nil {
		return b
	}
	return b.signed(rangeMin, extremes.Ints[0]).signed(rangeMax, extremes.Ints[1])
}

// timestampRange has milliseconds in both the older fields and the newer, and one more than the nanoseconds past them.
func (b builder) timestampRange(extremes *vector.Vector) builder {
	if extremes == nil {
		return b
	}
	for i, micros := range extremes.Ints {
		millis := micros/1000 + micros%1000>>63
		b = b.signed(rangeMin+i, millis).signed(rangeMinUTC+i, millis).
			count(rangeMinNanos+i, uint64(micros-millis*1000)*1000+1)
	}
	return b
}

// longestStatistic keeps long texts out of the footer.
const longestStatistic = 256

// textRange has a shorter bound in place of a long text. That is in the field of the text as well as in its own, since
// readers that don't know the newer field take a group with no least text to be all NULL.
func (b builder) textRange(extremes *vector.Vector) builder {
	if extremes == nil {
		return b
	}
	least, most := extremes.Text(0), extremes.Text(1)
	if len(least) > longestStatistic {
		least = prefixOf(least)
		b = b.bytes(rangeLowerBound, least)
	}
	if len(most) > longestStatistic {
		most = successorOf(prefixOf(most), most)
		b = b.bytes(rangeUpperBound, most)
	}
	return b.bytes(rangeMin, least).bytes(rangeMax, most)
}

func prefixOf(text []byte) []byte {
	end := longestStatistic
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// successorOf returns a short text that is greater than all that begin with prefix, or else whole, which is one.
func successorOf(prefix, whole []byte) []byte {
	for len(prefix) > 0 {
		last, size := utf8.DecodeLastRune(prefix)
		prefix = prefix[:len(prefix)-size]
		if last != utf8.RuneError && utf8.ValidRune(last+1) {
			return utf8.AppendRune(prefix[:len(prefix):len(prefix)], last+1)
		}
	}
	return whole
}
