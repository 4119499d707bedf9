package datepattern

import (
	"time"

	"mrq/internal/data/lexical"
)

// An instant is microseconds since 1970 in UTC. A clock is what a zone's clocks show, counted in the same way.

// OffsetAt returns the seconds by which a zone is ahead of UTC at an instant.
func OffsetAt(zone *time.Location, instant int64) int64 {
	return offsetOf(time.UnixMicro(instant).In(zone))
}

// ClockAt returns what the clocks of a zone show at an instant.
func ClockAt(zone *time.Location, instant int64) int64 {
	return instant + OffsetAt(zone, instant)*lexical.MicrosPerSecond
}

// InstantAt returns when the clocks of a zone show a time, by the rules of OffsetAtClock.
func InstantAt(zone *time.Location, clock int64) int64 {
	return clock - OffsetAtClock(zone, time.UnixMicro(clock).Unix())*lexical.MicrosPerSecond
}

// ParseInstant reads a time with an offset or a zone's id. One that has neither is on the clocks of the given zone.
func ParseInstant(zone *time.Location, text []byte) (instant int64, ok bool) {
	clock, rest, ok := lexical.CutClock(text)
	if !ok {
		return 0, false
	}
	if len(rest) > 0 {
		if offset, isOffset := lexical.ParseOffset(rest); isOffset {
			return clock - offset, lexical.ValidTimestamp(clock - offset)
		}
		var err error
		if zone, err = Zone(string(rest)); err != nil {
			return 0, false
		}
	}
	instant = InstantAt(zone, clock)
	return instant, lexical.ValidTimestamp(instant)
}

// AppendInstant spells an instant on the clocks of a zone, as 2025-01-31 08:00:05+09.
func AppendInstant(dst []byte, zone *time.Location, instant int64) []byte {
	offset := OffsetAt(zone, instant)
	if clock := instant + offset*lexical.MicrosPerSecond; lexical.ValidTimestamp(clock) {
		return lexical.AppendOffset(lexical.AppendTimestamp(dst, clock), int(offset))
	}
	return lexical.AppendOffset(lexical.AppendTimestamp(dst, instant), 0) // or it could not be read again
}
