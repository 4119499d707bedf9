package task

import (
	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/window"
	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// Route says which partition each of a task's rows goes to. With nothing set, all go to the first.
type Route struct {
	Hash *HashRoute
	// Order and Bounds route by range. Without Bounds, the rows wait in one partition, and the task reports up to
	// twice SampleSize of their keys, from which the bounds will be chosen.
	Order      []plan.SortKey
	Bounds     [][]byte
	SampleSize int
	WholeTies  bool // see plan.Shuffle
	// InPlace keeps a reducer's rows in the partition with its own number.
	InPlace bool
	// SummaryFor is, with InPlace, a window for which the task reports a summary of those rows.
	SummaryFor *plan.Op
}

// exchangeWriter writes a task's rows to an exchange.
type exchangeWriter struct {
	writer *shuffle.Writer
	push   vector.Consumer
	runs   *[]*shuffle.Run
	finish func() error // adds to the report, once the runs are written
}

func newExchangeWriter(t *task, route *Route, exchange *shuffle.Exchange, runs *[]*shuffle.Run) *exchangeWriter {
	w := &exchangeWriter{runs: runs, finish: func() error { return nil }}
	switch {
	case route.InPlace:
		w.writer = exchange.NewWriterTo(t.spec.Partition, t.share())
		w.push = w.writer.Push
		w.finish = func() (err error) {
			if route.SummaryFor != nil && len(*runs) > 0 {
				t.report.Summary, err = window.Summarize(t.ctx, route.SummaryFor, shuffle.RowsOf(*runs))
			}
			return err
		}
	case exchange.Partitions() == 1:
		w.writer = exchange.NewWriterTo(0, t.share())
		w.push = w.writer.Push
		if route.SampleSize > 0 {
			sampler := newKeySampler(route)
			w.finish = func() error {
				t.report.Sample = sampler.sample()
				return nil
			}
			w.push = func(b *vector.Batch) error {
				sampler.add(b)
				if t.spec.Pilot != nil {
					return nil
				}
				return w.writer.Push(b)
			}
		}
	case route.Hash != nil:
		w.writer = exchange.NewWriter(t.share())
		w.push = newHashRouter(route.Hash, t.spec, exchange.Partitions(), w.writer).push
	default:
		w.writer = exchange.NewWriter(t.share())
		w.push = newRangeRouter(route, t.spec.FirstRow, w.writer).push
	}
	return w
}

// close reports the runs, and returns the task's error or else its own.
func (w *exchangeWriter) close(err error) error {
	if err != nil {
		*w.runs = w.writer.Abandon()
		return err
	}
	if *w.runs, err = w.writer.Finish(); err != nil {
		return err
	}
	return w.finish()
}
