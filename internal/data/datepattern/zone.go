package datepattern

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that every machine of a cluster has the zones
	"unicode"
)

// shortZones has the three-letter ids that Java and ICU keep for some zones. EST, MST and HST are zones of their own.
//
//nolint:misspell // one id looks like a misspelt word
var shortZones = map[string]string{
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires",
	"ART": "Africa/Cairo",
	"AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka", "CAT": "Africa/Harare",
	"CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai", "EAT": "Africa/Addis_Ababa",
	"ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo",
	"MIT": "Pacific/Apia", "NET": "Asia/Yerevan", "NST": "Pacific/Auckland", "PLT": "Asia/Karachi",
	"PNT": "America/Phoenix", "PRT": "America/Puerto_Rico", "PST": "America/Los_Angeles",
	"SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
}

// zones keeps each zone that has been read, since a column may name a different one in each row.
var zones sync.Map

// Zone finds a time zone by an id such as Asia/Shanghai or PST, or by an offset such as GMT+8.
func Zone(id string) (*time.Location, error) {
	if zone, ok := zones.Load(id); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(cmp.Or(shortZones[id], id))
	if seconds, rest, ok := cutOffset([]byte(id)); ok && len(rest) == 0 {
		zone, err = time.FixedZone(id, seconds), nil
	}
	if err != nil || id == "" || id == "Local" || id == "localtime" {
		return nil, fmt.Errorf("unknown time zone %q; write it like 'Asia/Shanghai' or 'GMT+8'", id)
	}
	zones.Store(id, zone)
	return zone, nil
}

// OffsetAtClock returns the seconds by which a zone is ahead of UTC when its clocks show a time, given
// as seconds since 1970. A time that they skip has the offset from before the change, and so moves
// forward. One that they repeat has the offset from after it, and so is the later of the two.
func OffsetAtClock(zone *time.Location, clock int64) int64 {
	at := time.Unix(clock-secondsPerDay, 0).In(zone) // no zone is a day ahead, so this is too early
	for {
		_, change := at.ZoneBounds()
		if !change.After(at) || clock < change.Unix()+offsetOf(change) {
			return offsetOf(at)
		}
		at = change
	}
}

func offsetOf(t time.Time) int64 {
	_, seconds := t.Zone()
	return int64(seconds)
}

var namesOfUTC = []string{"UTC", "GMT", "UT", "Z"}

// cutOffset reads an offset from UTC as seconds: Z, UTC, +08, -0330, +530, +05:30 or GMT+8.
func cutOffset(text []byte) (seconds int, rest []byte, ok bool) {
	_, text, named := cutName(text, namesOfUTC)
	if len(text) == 0 || text[0] != '+' && text[0] != '-' {
		return 0, text, named
	}
	hours, rest, ok := cutNumber(text[1:], 4)
	minutes := 0
	if digits := len(text) - 1 - len(rest); digits > 2 {
		hours, minutes = hours/100, hours%100
	} else if n, after, found := cutNumber(bytes.TrimPrefix(rest, []byte(":")), 2); found {
		minutes, rest = n, after
	}
	seconds = hours*3600 + minutes*60
	if text[0] == '-' {
		seconds = -seconds
	}
	return seconds, rest, ok && hours < 24 && minutes < 60
}

// zoneName is a name such as PDT or Pacific Daylight Time, which says both a zone and the season.
type zoneName struct {
	name   []byte
	zone   func() (*time.Location, error)
	saving int64 // the seconds ahead of the zone's standard time
	// byDate is set for an id, and for a summer time that the zone has given up, whose offset the date must tell.
	byDate bool
}

//go:embed zone_names.csv
var zoneNamesFile string

// zoneNames holds the names by their first letters, and of those the longest first.
var zoneNames = sync.OnceValue(func() (byLetter *[26][]zoneName) {
	reader := csv.NewReader(strings.NewReader(zoneNamesFile))
	reader.Comment = '#'
	lines, _ := reader.ReadAll() // a test reads the last line's names
	byLetter = new([26][]zoneName)
	for _, line := range lines {
		zone := sync.OnceValues(func() (*time.Location, error) { return Zone(line[0]) })
		saving, _ := strconv.ParseInt(line[1], 10, 64)
		for i, name := range line[2:] {
			if name == "" {
				continue
			}
			entry := zoneName{name: []byte(name), zone: zone}
			if isSummer := i >= 2; isSummer {
				entry.saving, entry.byDate = saving, saving == 0
			}
			byLetter[name[0]|0x20-'a'] = append(byLetter[name[0]|0x20-'a'], entry)
		}
	}
	for _, names := range byLetter {
		slices.SortFunc(names, func(a, b zoneName) int { return len(b.name) - len(a.name) })
	}
	return byLetter
})

func cutZoneName(text []byte) (_ *zoneName, rest []byte, ok bool) {
	if len(text) == 0 || text[0]|0x20-'a' >= 26 {
		return nil, text, false
	}
	names := zoneNames()[text[0]|0x20-'a']
	for i := range names {
		length := len(names[i].name)
		if length <= len(text) && bytes.EqualFold(text[:length], names[i].name) {
			_, err := names[i].zone()
			return &names[i], text[length:], err == nil
		}
	}
	return nil, text, false
}

// cutZoneID reads an id that Zone knows.
func cutZoneID(text []byte) (_ *zoneName, rest []byte, ok bool) {
	rest = bytes.TrimLeftFunc(text, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/_+-:", r)
	})
	zone, err := Zone(string(text[:len(text)-len(rest)]))
	return &zoneName{zone: func() (*time.Location, error) { return zone, nil }, byDate: true}, rest, err == nil
}

// offsetNear returns the seconds ahead of UTC that the name stood for at about a time, in seconds since 1970.
func (n *zoneName) offsetNear(clock int64) int64 {
	zone, _ := n.zone() // which cutZoneName has found
	if n.byDate {
		return OffsetAtClock(zone, clock)
	}
	at := time.Unix(clock, 0).In(zone)
	for at.IsDST() {
		start, _ := at.ZoneBounds()
		at = start.Add(-time.Second)
	}
	return offsetOf(at) + n.saving
}
