// Package settings holds what SET changes. A setting is one entry of All.
package settings

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"mrq/internal/plan"
	"mrq/internal/suggest"
)

// Settings is the value of every setting. A zero field means auto.
type Settings struct {
	JoinStrategy      plan.Strategy
	AggregateStrategy plan.Strategy
	Reducers          int64
	BroadcastLimit    int64
	Threads           int64
	MemoryLimit       int64
	SplitSize         int64
	TempDir           string
	Dialect           Dialect
}

// Dialect is the kind of SQL that statements are read as.
type Dialect string

// The dialects.
const (
	Standard Dialect = "standard"
	Hive     Dialect = "hive"
)

// Setting is one setting.
type Setting struct {
	Name, Help string
	access
}

type access struct {
	set func(s *Settings, value string) error
	get func(s *Settings) string
}

const (
	auto       = "auto"
	maxThreads = 1024
)

// All lists every setting.
var All = []Setting{
	{"join_strategy", "auto, broadcast, shuffle or skew. A name forces it wherever it is legal.",
		oneOf(func(s *Settings) *plan.Strategy { return &s.JoinStrategy }, plan.BroadcastJoin, plan.ShuffleJoin, plan.SkewJoin)},
	{"aggregate_strategy", "auto, direct, combiner or salted. A name forces it.",
		oneOf(func(s *Settings) *plan.Strategy { return &s.AggregateStrategy }, plan.Direct, plan.Combiner, plan.Salted)},
	{"reducers", "The reducers of each keyed shuffle. The cost model takes a stated number as so many parallel workers.",
		count(func(s *Settings) *int64 { return &s.Reducers }, plan.MaxReducers)},
	{"broadcast_limit", "The largest side, in memory, that auto may broadcast. By default a quarter of memory_limit.",
		size(func(s *Settings) *int64 { return &s.BroadcastLimit }, 0)},
	{"threads", "The tasks that run at once. By default the cores that the process may use.",
		count(func(s *Settings) *int64 { return &s.Threads }, maxThreads)},
	{"memory_limit", "The memory for rows; what doesn't fit spills. By default 60% of the machine's, or its cgroup's.",
		size(func(s *Settings) *int64 { return &s.MemoryLimit }, humanize.KByte)},
	{"temp_dir", "The folder for spill files. By default the system's temporary folder.",
		access{
			func(s *Settings, value string) error { s.TempDir = value; return nil },
			func(s *Settings) string { return s.Resources().TempDir },
		}},
	{"split_size", "The input of one map task. By default it follows the size of the table.",
		size(func(s *Settings) *int64 { return &s.SplitSize }, 1)},
	{"dialect", "standard or hive, which has Hive's strings, casts, NULL order, subscripts and functions.",
		access{
			oneOf(func(s *Settings) *Dialect { return &s.Dialect }, Standard, Hive).set,
			func(s *Settings) string { return string(cmp.Or(s.Dialect, Standard)) },
		}},
}

func find(name string) (Setting, error) {
	var names []string
	for _, setting := range All {
		if strings.EqualFold(setting.Name, name) {
			return setting, nil
		}
		names = append(names, setting.Name)
	}
	return Setting{}, fmt.Errorf("unknown setting %s%s", name, suggest.Hint(name, names))
}

// Set changes a setting. The value auto restores its default.
func (s *Settings) Set(name, value string) error {
	setting, err := find(name)
	if err != nil {
		return err
	}
	if strings.EqualFold(value, auto) || strings.EqualFold(value, "default") {
		return setting.set(s, "")
	}
	if err := setting.set(s, strings.TrimSpace(value)); err != nil {
		return fmt.Errorf("%s cannot be %q: %w", setting.Name, value, err)
	}
	return nil
}

// Get spells a setting's value.
func (s *Settings) Get(name string) (string, error) {
	setting, err := find(name)
	if err != nil {
		return "", err
	}
	if value := setting.get(s); value != "" {
		return value, nil
	}
	return auto, nil
}

var defaultMemory = sync.OnceValue(func() int64 {
	const share, unknown = 0.6, 4 << 30
	total, err := memlimit.FromSystem()
	if err != nil {
		total = unknown
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return int64(float64(total) * share)
})

// Resources returns what a plan may use, with the defaults filled in.
func (s *Settings) Resources() plan.Resources {
	r := plan.Resources{Threads: int(s.Threads), Memory: s.MemoryLimit, BroadcastLimit: s.BroadcastLimit,
		Reducers: int(s.Reducers), TempDir: s.TempDir}
	if r.Threads == 0 {
		r.Threads = runtime.GOMAXPROCS(0)
	}
	if r.Memory == 0 {
		r.Memory = defaultMemory()
	}
	if r.BroadcastLimit == 0 {
		r.BroadcastLimit = r.Memory / 4
	}
	if r.TempDir == "" {
		r.TempDir = os.TempDir()
	}
	return r
}

func oneOf[T ~string](field func(*Settings) *T, choices ...T) access {
	return access{
		func(s *Settings, value string) error {
			choice := T(strings.ToLower(value))
			if choice != "" && !slices.Contains(choices, choice) {
				return fmt.Errorf("use %s or one of %v", auto, choices)
			}
			*field(s) = choice
			return nil
		},
		func(s *Settings) string { return string(*field(s)) },
	}
}

func number(field func(*Settings) *int64, parse func(string) (int64, error), spell func(int64) string) access {
	return access{
		func(s *Settings, value string) error {
			n, err := parse(value)
			if value == "" {
				n, err = 0, nil
			}
			if err == nil {
				*field(s) = n
			}
			return err
		},
		func(s *Settings) string {
			if *field(s) == 0 {
				return ""
			}
			return spell(*field(s))
		},
	}
}

func count(field func(*Settings) *int64, most int64) access {
	return number(field, func(value string) (int64, error) {
		n, err := strconv.ParseInt(value, 10, 64)
		if err != nil || n < 1 || n > most {
			return 0, fmt.Errorf("use %s or a number from 1 to %d", auto, most)
		}
		return n, nil
	}, func(n int64) string { return strconv.FormatInt(n, 10) })
}

// largestSize leaves room to multiply a size.
const largestSize = math.MaxInt64 >> 8

func size(field func(*Settings) *int64, least uint64) access {
	return number(field, func(value string) (int64, error) {
		n, err := humanize.ParseBytes(value)
		if err != nil || n < least || n > largestSize {
			return 0, fmt.Errorf("use %s or a size such as 128MB, from %s to %s", auto, humanize.Bytes(least), humanize.Bytes(largestSize))
		}
		// One byte forbids as much as none would, and leaves zero to mean auto.
		return int64(max(n, 1)), nil
	}, func(n int64) string { return humanize.Bytes(uint64(n)) })
}
