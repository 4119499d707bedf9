package orc

import (
	"errors"
	"math/bits"
	"strconv"
	"time"

	"mrq/internal/data/lexical"
	"mrq/internal/data/types"
	"mrq/internal/data/vector"
)

// writerZone is the zone that a stripe names as its writer's, in hours ahead of UTC.
//
// By the way that seconds are rounded before 1970, ORC can't hold most instants of the last second before it: they come
// back a second late. The zone decides only which timestamps those instants are, so a stripe takes one in which it has
// none of them.
type writerZone int64

const (
	farthestZone  = 14
	microsPerHour = 3600 * lexical.MicrosPerSecond
)

func (z writerZone) name() string {
	if z == 0 {
		return "UTC"
	}
	return "Etc/GMT-" + strconv.Itoa(int(z)) // in these names, a minus means ahead
}

func chooseZone(columns []*vector.Vector) (writerZone, error) {
	if unfitZones(columns, types.KindTimestampTZ)&1 != 0 {
		return 0, errors.New("ORC can't hold a TIMESTAMPTZ with a fraction of the last second before 1970")
	}
	if zone := bits.TrailingZeros(^unfitZones(columns, types.KindTimestamp)); zone <= farthestZone {
		return writerZone(zone), nil
	}
	return 0, errors.New("ORC can't hold, in one stripe, fractions of the last second of every hour " +
		"from 1969-12-31 23:00 to 1970-01-01 14:00")
}

// unfitZones has a bit for each zone in which some of the timestamps can't be stored.
func unfitZones(vectors []*vector.Vector, kind types.Kind) (zones uint) {
	for _, v := range vectors {
		zones |= unfitZones(v.Children, kind)
		if v.Type.Kind != kind {
			continue
		}
		for row, micros := range v.Ints {
			late := micros + lexical.MicrosPerSecond
			if uint64(late) >= (farthestZone+1)*microsPerHour || v.IsNull(row) {
				continue
			}
			if fraction := late % microsPerHour; fraction >= nanosPerMilli/1000 && fraction < lexical.MicrosPerSecond {
				zones |= 1 << (late / microsPerHour)
			}
		}
	}
	return zones
}

// split returns what the two streams have for some timestamps.
func (z writerZone) split(timestamps []int64) (seconds, nanos []int64) {
	seconds, nanos = make([]int64, len(timestamps)), make([]int64, len(timestamps))
	epoch := epochIn(time.UTC)
	for i, micros := range timestamps {
		second := micros/lexical.MicrosPerSecond + micros%lexical.MicrosPerSecond>>63
		fraction := (micros - second*lexical.MicrosPerSecond) * 1000
		if micros < int64(z)*microsPerHour && fraction >= nanosPerMilli {
			second++
		}
		seconds[i] = second - epoch
		if fraction == 0 {
			continue
		}
		unit := len(nanoUnits) - 1
		for fraction%nanoUnits[unit] != 0 {
			unit--
		}
		nanos[i] = fraction/nanoUnits[unit]<<3 | int64(unit)
	}
	return seconds, nanos
}
