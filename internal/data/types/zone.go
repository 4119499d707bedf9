package types

import (
	"time"

	"mrq/internal/data/datepattern"
)

// The type of a TIMESTAMPTZ has the zone in which its values are spelled, read and taken apart. So a plan says all that
// its answer depends on, and no task needs the session.

// UTC is the zone of TimestampTZ.
const UTC = "UTC"

// InZone returns t with each TIMESTAMPTZ in it in a zone that datepattern.Zone knows.
func (t Type) InZone(zone string) Type {
	if !t.Contains(KindTimestampTZ) {
		return t
	}
	zoned := TimestampTZ
	if zone != UTC {
		zoned.children = listOf(Child{Name: zone})
	}
	return t.WithLeaves(func(leaf Type) Type {
		if leaf.Kind == KindTimestampTZ {
			return zoned
		}
		return leaf
	})
}

// WithMonths returns t with each INTERVAL in the form that may have months, for a value that is still to grow.
func (t Type) WithMonths() Type {
	return t.WithLeaves(func(leaf Type) Type {
		if leaf == Interval {
			return CalendarInterval
		}
		return leaf
	})
}

// Zone returns the zone of a TIMESTAMPTZ.
func (t Type) Zone() *time.Location {
	id := UTC
	if !t.children.isEmpty() {
		id = t.children.first().Name
	}
	zone, err := datepattern.Zone(id)
	if err != nil {
		panic(err) // the session has found it, so only a worker with other zones can't
	}
	return zone
}

// InZone returns v with each TIMESTAMPTZ in it as the same instant in another zone.
func (v Value) InZone(zone string) Value {
	if !v.Type.Contains(KindTimestampTZ) {
		return v
	}
	moved := v
	moved.Type, moved.List = v.Type.InZone(zone), nil
	for _, item := range v.List {
		moved.List = append(moved.List, item.InZone(zone))
	}
	return moved
}
