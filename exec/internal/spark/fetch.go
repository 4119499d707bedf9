package spark

import (
	"context"
	"slices"

	"mrq/exec/internal/coordinator"
	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/spark/driver"
	"mrq/exec/internal/wire"
	"mrq/internal/files/encode"
	"mrq/internal/report/progress"
)

// fetchBytes is about the most that Spark's driver holds of an ordered exchange at one time.
const fetchBytes = 4 * wire.PageBytes

// fetcher brings an ordered exchange to this process, a few pages at a time.
type fetcher struct {
	*Engine
	use      func(wire.Record) error
	reads    []driver.Read
	pages    []int
	bytes    int64 // the most that the pages can hold
	arrivals []wire.Record
	rows     int64
}

// fetch calls use with each record of an ordered exchange, in order.
func (e *Engine) fetch(ctx context.Context, stored rows, use func(wire.Record) error) error {
	f := &fetcher{Engine: e, use: use}
	for _, p := range stored {
		for _, data := range p.inline {
			if err := f.receive(data); err != nil {
				return err
			}
		}
		for page := 0; p.inline == nil && page < p.pages; page++ {
			shard := p.shardMap.Shard(p.Partition, 0, page)
			f.reads = append(f.reads, driver.Read{Shuffle: p.Shuffle, Shards: []int{shard}})
			f.pages = append(f.pages, page)
			f.bytes += min(p.bytes, wire.PageBytes)
			if f.bytes >= fetchBytes {
				if err := f.flush(ctx); err != nil {
					return err
				}
			}
		}
	}
	err := f.flush(ctx)
	if err == nil && f.rows != stored.Count() {
		return wire.RowCountError(f.rows, stored.Count())
	}
	return err
}

func (f *fetcher) receive(data []byte) error {
	record, err := wire.ParseRecord(data)
	for _, packet := range record.Packets {
		f.rows += int64(packet.Rows)
	}
	f.arrivals = append(f.arrivals, record)
	return err
}

func (f *fetcher) flush(ctx context.Context) error {
	if len(f.reads) > 0 {
		if err := f.driver.Fetch(ctx, f.reads, f.pages, f.receive, f.countRepeat); err != nil {
			return err
		}
	}
	slices.SortFunc(f.arrivals, func(a, b wire.Record) int { return a.Compare(b.Origin) })
	for _, a := range f.arrivals {
		if err := f.use(a); err != nil {
			return err
		}
	}
	f.reads, f.pages, f.bytes, f.arrivals = nil, nil, 0, nil
	return nil
}

// deliver streams an ordered exchange to the result, and splices in the pieces that the tasks wrote themselves.
func (e *Engine) deliver(ctx context.Context, stored rows, result *coordinator.Result) error {
	consume := result.Consume
	if result.Writer != nil {
		consume = encode.AsSink(result.Writer).Add
	}
	if consume == nil {
		return nil
	}
	meter := progress.From(ctx)
	meter.Begin(progress.Phase{Name: "fetching the result", Total: stored.Count()})
	use := func(a wire.Record) error {
		runs := make([]*shuffle.Run, len(a.Packets))
		for i, packet := range a.Packets {
			runs[i] = packet.Run(a.Types)
			meter.Add(int64(packet.Rows))
		}
		return shuffle.RowsOf(runs).Read(ctx, consume)
	}
	for {
		i := slices.IndexFunc(stored, func(p part) bool { return p.piece != nil })
		if i < 0 {
			return e.fetch(ctx, stored, use)
		}
		if err := e.fetch(ctx, stored[:i], use); err != nil {
			return err
		}
		if err := result.Assembly.Splice(stored[i].piece); err != nil {
			return err
		}
		stored = stored[i+1:]
	}
}
