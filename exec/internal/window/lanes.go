package window

import (
	"math"
	"slices"

	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// lanes serves a frame whose limits may go back. A month before 23:00 on 28 March is later than a month before 01:00
// on the 29th, since both are on 28 February. Cursors only go forwards, so each row takes the first of several copies
// of the function whose limits are not past its own. A month has at most four such days, so the copies are few.
type lanes struct {
	limits      []int // the columns
	desc        bool
	newFunction func() function
	all         []*lane

	rows           *vector.Batch
	values, ofLane *vector.Vector
	places         []place
	origins        []int32
}

type lane struct {
	evaluate  function
	partition int      // where that of its last row starts
	reached   [2]int64 // that row's limits, negated if the order descends
	rows      []int32  // of the batch at hand
}

// timeLimits returns the columns with the limits of a frame, if those are times.
func timeLimits(op *plan.Op, call plan.WindowCall) (columns []int) {
	for _, bound := range call.Frame {
		if bound.Kind == plan.ByValue && op.Columns[bound.Columns[1]].Type.HasDate() {
			columns = append(columns, bound.Columns[1])
		}
	}
	return columns
}

func (l *lanes) evaluate(places []place, b *vector.Batch, out *vector.Vector) error {
	for _, each := range l.all {
		each.rows = each.rows[:0]
	}
	for i := range places {
		taken := l.laneOf(b, i, places[i].partition.start)
		taken.rows = append(taken.rows, int32(i))
	}
	if len(l.all[0].rows) == b.Rows {
		return l.all[0].evaluate(places, b, out)
	}
	if l.rows == nil {
		l.rows, l.values, l.ofLane = vector.NewBatch(b.Types()), vector.New(out.Type), vector.New(out.Type)
	}
	l.values.Reset()
	l.origins = vector.Sized(l.origins, b.Rows)
	for _, each := range l.all {
		if err := l.collect(each, places, b); err != nil {
			return err
		}
	}
	out.Gather(l.values, l.origins)
	return nil
}

// laneOf picks a row's lane, and moves that on to the row. A row whose key is NULL has no limits, and fits any.
func (l *lanes) laneOf(b *vector.Batch, row, partition int) *lane {
	limits, isNull := [2]int64{math.MinInt64, math.MinInt64}, false
	for k, column := range l.limits {
		limits[k], isNull = b.Cols[column].Ints[row], isNull || b.Cols[column].IsNull(row)
		if l.desc {
			limits[k] = -limits[k]
		}
	}
	i := slices.IndexFunc(l.all, func(each *lane) bool {
		return isNull || each.partition != partition || each.reached[0] <= limits[0] && each.reached[1] <= limits[1]
	})
	if i < 0 {
		i, l.all = len(l.all), append(l.all, &lane{evaluate: l.newFunction(), partition: math.MinInt})
	}
	if !isNull {
		l.all[i].partition, l.all[i].reached = partition, limits
	}
	return l.all[i]
}

// collect appends the values of a lane's rows.
func (l *lanes) collect(each *lane, places []place, b *vector.Batch) error {
	if len(each.rows) == 0 {
		return nil
	}
	l.rows.Gather(b, each.rows)
	l.places = vector.Sized(l.places, len(each.rows))
	vector.Pick(l.places, places, each.rows)
	l.ofLane.Reset()
	if err := each.evaluate(l.places, l.rows, l.ofLane); err != nil {
		return err
	}
	for i, row := range each.rows {
		l.origins[row] = int32(l.values.Len() + i)
	}
	l.values.Append(l.ofLane, 0, len(each.rows))
	return nil
}
