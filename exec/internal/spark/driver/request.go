package driver

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"mrq/exec/internal/wire"
)

// cancelWait is how long Spark has to give up a job, before the driver is stopped instead.
const cancelWait = 3 * time.Second

type request struct {
	Verb   string `json:"verb"`
	Frames int    `json:"frames"`

	Settings map[string]string `json:"settings"`
	Patience float64           `json:"patience"`
	Memory   int64             `json:"memory"`

	ID     int        `json:"id"`
	Shards int        `json:"shards"`
	Reads  [][]Read   `json:"reads"`
	Hosts  [][]string `json:"hosts"`
	Tables []int      `json:"tables"`
	Pages  []int      `json:"pages"`
}

// Read is some shards of a shuffle.
type Read struct {
	Shuffle int   `json:"shuffle"`
	Shards  []int `json:"shards"`
}

// Stage is a Spark stage whose tasks each run a worker.
type Stage struct {
	Shuffle, Shards int        // that it writes
	Tables          []int      // that Broadcast has sent
	Description     []byte     // for every worker
	Bundles         [][]byte   // one for each worker
	Reads           [][]Read   // the input of each worker
	Hosts           [][]string // where each would best run, if none has Reads
}

// Run runs a stage. It calls report with each worker's outcome as it comes, and also with the outcome of any task of
// an earlier stage that Spark runs again. If report fails, the stage is cancelled.
func (d *Driver) Run(ctx context.Context, s Stage, report func([]byte) error) error {
	r := request{Verb: "stage", ID: s.Shuffle, Shards: s.Shards, Reads: s.Reads, Hosts: s.Hosts,
		Tables: append([]int{}, s.Tables...)}
	return d.call(ctx, r, append([][]byte{s.Description}, s.Bundles...), nil, report)
}

// Fetch calls receive, in any order, with the records that are in page pages[i] of each reads[i]. It calls report
// with the outcome of any task that Spark has to run again for them.
func (d *Driver) Fetch(ctx context.Context, reads []Read, pages []int, receive, report func([]byte) error) error {
	return d.call(ctx, request{Verb: "fetch", Pages: pages, Reads: oneEach(reads)}, nil, receive, report)
}

// Gather adds the records of some shards to the next Broadcast. It calls report as Fetch does.
func (d *Driver) Gather(ctx context.Context, reads []Read, report func([]byte) error) error {
	return d.call(ctx, request{Verb: "gather", Reads: oneEach(reads)}, nil, nil, report)
}

func oneEach(reads []Read) [][]Read { return slices.Collect(slices.Chunk(reads, 1)) }

// Broadcast offers records, and any that were gathered, to the executors. Each of those fetches them once.
func (d *Driver) Broadcast(ctx context.Context, table int, records [][]byte) error {
	return d.call(ctx, request{Verb: "broadcast", ID: table}, records, nil, nil)
}

// Forget frees all the shuffles and tables.
func (d *Driver) Forget(ctx context.Context) error {
	return d.call(ctx, request{Verb: "forget"}, nil, nil, nil)
}

// Cluster is what Spark has to offer.
type Cluster struct {
	Master string
	Slots  int // for tasks, on the executors that there are now
}

// Cluster asks what Spark has to offer.
func (d *Driver) Cluster(ctx context.Context) (c Cluster, err error) {
	err = d.call(ctx, request{Verb: "slots"}, nil, func(data []byte) error { return json.Unmarshal(data, &c) }, nil)
	return c, err
}

// call makes a request. An error of Spark's own stops the driver, whose state is then unknown.
func (d *Driver) call(ctx context.Context, r request, frames [][]byte, receive, report func([]byte) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r.Frames = len(frames)
	head, err := json.Marshal(r)
	if err != nil {
		return err
	}
	for _, frame := range append([][]byte{head}, frames...) {
		if wire.WriteFrame(d.socket, frame) != nil {
			return d.lost()
		}
	}
	for {
		select {
		case <-ctx.Done():
			d.cancel()
			return context.Cause(ctx)
		case frame, open := <-d.answers:
			switch {
			case !open:
				return d.lost()
			case frame[0] == 'E' && len(frame) == 1:
				return nil
			case frame[0] == 'E':
				d.Close()
				return errors.New(string(frame[1:]))
			case frame[0] == 'C':
				d.inContainers = true
			case frame[0] == 'N':
				d.notify(string(frame[1:]))
			case frame[0] == 'D':
				err = receive(frame[1:])
			case report != nil:
				err = report(frame[1:])
			}
			if err != nil {
				d.cancel()
				return err
			}
		}
	}
}

// cancel ends the request that is running, and drops what is left of its answer.
func (d *Driver) cancel() {
	_ = wire.WriteFrame(d.socket) // if the driver has gone, its answers end
	for patience := d.patience(cancelWait); ; {
		select {
		case frame, open := <-d.answers:
			if !open || frame[0] == 'E' {
				return
			}
			if frame[0] == 'C' {
				d.inContainers = true
				patience = d.patience(cancelWait)
			}
		case <-patience:
			d.kill()
			return
		}
	}
}
