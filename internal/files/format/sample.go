package format

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/internal/scan"
	"mrq/internal/files/source"
)

// samplePlaces is enough to find a key that is hot in only one part of a sorted file.
const samplePlaces = 128

// Sample returns the given columns of about bytes of a table, from scattered places, in time that
// doesn't grow with the table. Bad rows are passed over. A table that small is read whole.
func Sample(ctx context.Context, t *source.Table, columns []int, bytes int64) (*source.Sample, error) {
	if err := Usable(t, columns); err != nil {
		return nil, err
	}
	kinds := make([]types.Type, len(columns))
	for i, c := range columns {
		kinds[i] = t.Columns[c].Type
	}
	f := formatNamed(t.Format)
	s := &sampler{ctx: ctx, format: f, table: t, columns: columns, bytes: max(bytes, 1)}
	s.Rows = vector.NewBatch(kinds)
	if err := f.sample(s); err != nil {
		return nil, err
	}
	return &s.Sample, nil
}

type sampler struct {
	source.Sample
	ctx     context.Context
	format  *format
	table   *source.Table
	columns []int
	bytes   int64
	// mostBytes bounds the memory of a sample that is taken by rows, which may each be long. It is 0 for any other.
	mostBytes int64
}

var errSampleFull = errors.New("the sample is full")

// read adds the rows of some requests to the sample: each as one place, or as one for each batch.
func (s *sampler) read(requests []scan.Request, scattered bool) error {
	parts, ends := make([]*vector.Batch, len(requests)), make([][]int, len(requests))
	var isCut atomic.Bool
	err := scan.EachFile(s.ctx, s.table, len(requests), func(i int) error {
		parts[i] = vector.NewBatch(s.Rows.Types())
		err := s.format.serve(s.ctx, &requests[i], s.columns, nil, func(b *vector.Batch) error {
			rows, room := b.Rows, int64(math.MaxInt64)
			if s.mostBytes > 0 {
				room = s.mostBytes/int64(len(requests)) - parts[i].Used()
				rows = int(min(max(room*int64(rows)/(b.Size(0, rows)+1), 1), int64(rows)))
			}
			if parts[i].Rows == 0 && rows == b.Rows && s.mostBytes > 0 {
				parts[i].Reserve(int(min(requests[i].SampleRows, room*int64(rows)/(b.Size(0, rows)+1))), b)
			}
			parts[i].Append(b, 0, rows)
			if !scattered {
				ends[i] = ends[i][:0]
			}
			ends[i] = append(ends[i], parts[i].Rows)
			if rows < b.Rows || room <= 0 {
				return errSampleFull
			}
			return nil
		})
		if errors.Is(err, errSampleFull) {
			isCut.Store(true)
			return nil
		}
		return err
	})
	s.Complete = s.Complete && !isCut.Load()
	if err != nil || len(parts) == 0 {
		return err
	}
	rows := 0
	for _, part := range parts {
		rows += part.Rows
	}
	s.Places = placesOf(ends, rows)
	if len(parts) == 1 {
		s.Rows = parts[0]
		return nil
	}
	s.Rows.Reserve(rows, slices.MaxFunc(parts, func(a, b *vector.Batch) int { return a.Rows - b.Rows }))
	for _, part := range parts {
		s.Rows.Append(part, 0, part.Rows)
	}
	return nil
}

// placesOf numbers the place of each row, given where the places of each part end.
func placesOf(ends [][]int, rows int) []int32 {
	places, row, place := make([]int32, rows), 0, int32(0)
	for _, ends := range ends {
		first := row
		for _, end := range ends {
			for ; row < first+end; row++ {
				places[row] = place
			}
			place++
		}
	}
	return places
}

func (s *sampler) text() error {
	total, covered := scan.TextBytes(s.table), int64(0)
	s.Complete = total <= s.bytes
	places := scan.SampleRanges(s.table, samplePlaces, s.bytes)
	scan.Prefetch(s.ctx, s.table, places)
	requests := make([]scan.Request, len(places))
	for i, place := range places {
		requests[i] = scan.Request{Table: s.table, Range: place, Sampling: true}
	}
	if err := s.read(requests, false); err != nil {
		return err
	}
	for _, r := range requests {
		covered += r.Covered()
		// A row that was passed over may yet be read, once its column is widened.
		s.Complete = s.Complete && r.Outcome.Ended >= r.File().Size && r.Outcome.Skipped.Bad == 0
	}
	s.Total = float64(s.Rows.Rows)
	if covered < total {
		s.Total = max(s.Total*float64(total)/float64(max(covered, 1)), 1)
	}
	if s.Rows.Rows == 0 && !s.Complete {
		s.Total = float64(total/s.bytes*samplePlaces + 1) // rows are longer than a place
	}
	return nil
}

const (
	// Few row groups are entered, because that means decoding a page of each column, and some
	// writers make one page of a whole group.
	fewestGroups, mostGroups = 2, 8
	groupsForEachEntered     = 8
	// rowsWorthAGroup keeps a small sample, such as one for the widths of texts, to the fewest.
	rowsWorthAGroup = 1024
	// sampledRowBytes turns the size of a sample into a number of rows.
	sampledRowBytes = 48
	// largestSample is the memory that those rows may take, unless twice the size asked for is more.
	largestSample = 12 << 20
	// mostWholeRows lets a calendar be read whole. Few of its rows pass a filter, and those lie together.
	mostWholeRows = 100_000
)

// rowGroups samples Parquet or ORC, whose footers give the number of rows exactly.
func (s *sampler) rowGroups() error {
	var groups []source.Range
	for file, f := range s.table.Files {
		for i, group := range f.Groups {
			groups = append(groups, source.Range{File: file, Start: int64(i), End: int64(i) + 1})
			s.Total += float64(group.Rows)
		}
	}
	s.mostBytes = max(largestSample, 2*s.bytes)
	rows, count := s.bytes/sampledRowBytes+1, len(groups)
	isSmall := s.table.Size() <= s.bytes && s.Total <= mostWholeRows
	if s.Complete = isSmall || s.Total <= float64(rows); !s.Complete {
		// Small groups are cheap to enter, and it takes more of them to fill the sample.
		filling := min(int(float64(rows)/s.Total*float64(count)), samplePlaces)
		count = min(count, max(fewestGroups, min(count/groupsForEachEntered, mostGroups, int(rows/rowsWorthAGroup)), filling))
	}
	requests := make([]scan.Request, count)
	for i := range requests {
		group := groups[(2*i+1)*len(groups)/(2*count)]
		requests[i] = scan.Request{Table: s.table, Range: group, Sampling: !s.Complete,
			SampleRows: rows/int64(count) + 1,
			OneOfMany:  len(groups) >= groupsForEachEntered}
		if s.Complete {
			requests[i].SampleRows = s.table.Files[group.File].Groups[group.Start].Rows
		}
	}
	return s.read(requests, true)
}
