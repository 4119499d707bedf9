package operator

import (
	"bytes"
	"math"
	"sort"

	"mrq/exec/internal/shuffle"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// How many runs are merged at once.
const (
	bytesPerMergedRun = 1 << 20
	fewestMergedRuns  = 4
)

// mergeHead is the batch at which one sorted run stands.
type mergeHead struct {
	cursor *shuffle.Cursor
	rows   *vector.Batch
	keys   *vector.Vector
	at     int
}

// merge gives the rows of sorted runs in order, a round at a time and with no heap. A round's bound is the least of
// the heads' last keys. No unread row sorts before it, so the round sorts and gives the rows up to it.
//
// Rows that tie come in the order of their runs, as they would from a sort in memory. The run that set the bound may
// have more rows that equal it, so in the later runs such rows wait for another round.
func merge(runs []shuffle.Rows, buffer *sortBuffer, next vector.Consumer) error {
	heads := make([]*mergeHead, len(runs))
	for i, run := range runs {
		heads[i] = &mergeHead{cursor: run.Cursor(), keys: vector.New(types.Text)}
	}
	for len(heads) > 0 {
		var bound []byte
		var setter int
		live := heads[:0]
		for _, head := range heads {
			if err := head.refill(buffer); err != nil {
				return err
			}
			if head.rows == nil {
				continue
			}
			if last := head.keys.Text(head.rows.Rows - 1); len(live) == 0 || bytes.Compare(last, bound) < 0 {
				bound, setter = last, len(live)
			}
			live = append(live, head)
		}
		heads = live
		for i, head := range heads {
			end := sort.Search(head.rows.Rows, func(row int) bool {
				order := bytes.Compare(head.keys.Text(row), bound)
				return order > 0 || order == 0 && i > setter
			})
			buffer.rows.Append(head.rows, head.at, end)
			head.at = end
		}
		if err := buffer.drain(math.MaxInt64, next); err != nil {
			return err
		}
	}
	return nil
}

func (h *mergeHead) refill(buffer *sortBuffer) (err error) {
	if h.at < h.keys.Len() {
		return nil
	}
	if h.rows, err = h.cursor.Next(buffer.env.Ctx); h.rows != nil {
		h.at = 0
		h.keys.Reset()
		buffer.encoder.Append(h.keys, h.rows)
	}
	return err
}
