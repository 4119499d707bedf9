package format

import (
	"context"

	"mrq/internal/format/internal/scan"
	"mrq/internal/source"
	"mrq/internal/types"
	"mrq/internal/vector"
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
	s := &sampler{ctx: ctx, reader: f.read, table: t, columns: columns, bytes: max(bytes, 1)}
	s.Rows = vector.NewBatch(kinds)
	if err := f.sample(s); err != nil {
		return nil, err
	}
	return &s.Sample, nil
}

type sampler struct {
	source.Sample
	ctx     context.Context
	reader  scan.Reader
	table   *source.Table
	columns []int
	bytes   int64
}

// read adds the rows of a request to the sample: as one place, or as one for each batch.
func (s *sampler) read(r *scan.Request, scattered bool) error {
	place := int32(0)
	if len(s.Places) > 0 {
		place = s.Places[len(s.Places)-1] + 1
	}
	return serve(s.ctx, s.reader, r, s.columns, func(b *vector.Batch) error {
		s.Rows.Append(b, 0, b.Rows)
		s.Places = vector.Extended(s.Places, b.Rows)
		for i := range b.Rows {
			s.Places[len(s.Places)-1-i] = place
		}
		if scattered {
			place++
		}
		return nil
	})
}

func (s *sampler) text() error {
	total, covered := scan.TextBytes(s.table), int64(0)
	s.Complete = total <= s.bytes
	places := scan.Places(s.table, samplePlaces, s.bytes)
	scan.Prefetch(s.ctx, s.table, places)
	for _, place := range places {
		r := scan.Request{Table: s.table, Range: place, Sampling: true}
		if err := s.read(&r, false); err != nil {
			return err
		}
		covered += r.Covered()
		// A row that was passed over may yet be read, once its column is widened.
		s.Complete = s.Complete && r.Outcome.Ended >= r.File().Size && r.Outcome.Skipped.Bad == 0
	}
	if s.Total = float64(s.Rows.Rows); covered < total {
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
	// sampledRowBytes turns the size of a sample into a number of rows.
	sampledRowBytes = 48
)

// rowGroups samples Parquet, whose footers give the number of rows exactly.
func (s *sampler) rowGroups() error {
	var groups []source.Range
	for file, f := range s.table.Files {
		for i, group := range f.Groups {
			groups = append(groups, source.Range{File: file, Start: int64(i), End: int64(i) + 1})
			s.Total += float64(group.Rows)
		}
	}
	rows, count := s.bytes/sampledRowBytes+1, len(groups)
	if s.Complete = s.Total <= float64(rows); !s.Complete {
		// Small groups are cheap to enter, and it takes more of them to fill the sample.
		filling := min(int(float64(rows)/s.Total*float64(count)), samplePlaces)
		count = min(count, max(fewestGroups, min(count/groupsForEachEntered, mostGroups), filling))
	}
	for i := range count {
		r := scan.Request{Table: s.table, Range: groups[(2*i+1)*len(groups)/(2*count)], Sampling: !s.Complete}
		r.SampleRows = rows/int64(count) + 1
		if err := s.read(&r, true); err != nil {
			return err
		}
	}
	return nil
}
