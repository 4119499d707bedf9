package orc

import (
	"cmp"
	"encoding/json"
	"math"

	"mrq/internal/data/int128"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// pieceIndex is what a file's tail needs of a piece. Its offsets are as if the piece were a file.
type pieceIndex struct {
	Stripes          []writtenStripe
	StripeStatistics []byte
	Nodes            []portableSummary
}

// portableSummary is a summary as plain data.
type portableSummary struct {
	Values       int64
	HasNull      bool
	Extremes     []types.Value
	Texts        [][]byte // of the extremes, since JSON would change any that is not UTF-8
	Sum          int128.Int
	FloatSumBits uint64
}

func (w *writer) Index() ([]byte, error) {
	index := pieceIndex{Stripes: w.stripes, StripeStatistics: w.stripeStatistics}
	for _, n := range w.nodes {
		s := n.inFile
		portable := portableSummary{Values: s.values, HasNull: s.hasNull, Sum: s.sum, FloatSumBits: math.Float64bits(s.floatSum)}
		if s.extremes != nil {
			for i := range s.extremes.Len() {
				value := s.extremes.Value(i)
				portable.Extremes, portable.Texts = append(portable.Extremes, value), append(portable.Texts, []byte(value.Text))
			}
		}
		index.Nodes = append(index.Nodes, portable)
	}
	return json.Marshal(index)
}

func (w *writer) Splice(text []byte, size int64, insert func() error) error {
	var index pieceIndex
	if err := json.Unmarshal(text, &index); err != nil {
		return err
	}
	if err := cmp.Or(w.writeStripe(), w.write(nil)); err != nil {
		return err
	}
	for _, stripe := range index.Stripes {
		stripe.Offset += w.offset - int64(len(magic))
		w.stripes = append(w.stripes, stripe)
	}
	w.stripeStatistics = append(w.stripeStatistics, index.StripeStatistics...)
	for i, portable := range index.Nodes {
		s := summary{values: portable.Values, hasNull: portable.HasNull, sum: portable.Sum,
			floatSum: math.Float64frombits(portable.FloatSumBits)}
		if portable.Extremes != nil {
			s.extremes = vector.New(portable.Extremes[0].Type)
			for k, value := range portable.Extremes {
				value.Text = string(portable.Texts[k])
				s.extremes.AppendValue(value)
			}
		}
		w.nodes[i].inFile.merge(s)
	}
	w.offset += size
	return insert()
}
