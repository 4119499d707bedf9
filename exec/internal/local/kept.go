package local

import (
	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/task"
	"mrq/internal/plan"
)

// keptOutput runs a job that several others read, the first time that one asks, and gives each a
// stream of its stored rows. Those are freed with the query.
func (e *engine) keptOutput(job, reader *plan.Job) (*stream, error) {
	k, ok := e.kept[job]
	if !ok {
		s, err := e.job(job)
		if err != nil {
			return nil, err
		}
		out := &sink{exchange: e.newExchange(job, 1), route: &task.Route{}}
		if err := e.drain(s, out); err != nil {
			return nil, err
		}
		k = keptRows{out.exchange, s.job}
		e.kept[job] = k
	}
	s := e.stored(reader, k.exchange)
	s.job, s.release, s.scattered = k.last, nil, true
	return s, nil
}

type keptRows struct {
	exchange *shuffle.Exchange
	last     *plan.Job // that gave them, which a change of plan may have added
}
