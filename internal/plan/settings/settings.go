// Package settings holds what SET changes. A setting is one entry of All.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"

	"mrq/internal/data/datepattern"
	"mrq/internal/data/types"
	"mrq/internal/plan"
	"mrq/internal/plan/budget"
	"mrq/internal/report/suggest"
)

// Settings is the value of every setting. A zero field means auto.
type Settings struct {
	JoinStrategy      plan.Strategy
	AggregateStrategy plan.Strategy
	WindowStrategy    plan.Strategy
	Reducers          int64
	BroadcastLimit    int64
	Threads           int64
	MemoryLimit       int64
	SplitSize         int64
	TempDir           string
	Dialect           Dialect
	TimeZone          string
	Warehouse         string
	Metastore         string
	StoredScripts     Switch

	Engine         Engine
	SparkMaster    string
	SparkWorker    string
	SparkLog       string
	RecursionLimit int64
	SparkWait      int64             // seconds
	SparkSettings  map[string]string // replaced, never changed, so that copies of the settings can share it
}

// Dialect is the kind of SQL that statements are read as.
type Dialect string

// The dialects.
const (
	Standard Dialect = "standard"
	Hive     Dialect = "hive"
)

// Switch is the value of a setting that is on or off.
type Switch string

// The values of a Switch.
const (
	On  Switch = "on"
	Off Switch = "off"
)

// Engine is what runs the tasks.
type Engine string

// The engines.
const (
	Local Engine = "local"
	Spark Engine = "spark"
)

// Setting is one setting.
type Setting struct {
	Name, Help string
	access
}

const (
	auto       = "auto"
	none       = "none"
	maxThreads = 10_000

	// sparkPrefix begins the names of Spark's own settings, which are passed on as they are.
	sparkPrefix           = "spark."
	defaultRecursionLimit = 100_000
	mostRecursionLimit    = 10_000_000
	defaultSparkWait      = 30
	longestSparkWait      = 86_400
	defaultTaskMemory     = humanize.GByte
)

// All lists every setting.
var All = []Setting{
	{"join_strategy", "auto, broadcast, shuffle or skew. A name forces it wherever it is legal.",
		oneOf(func(s *Settings) *plan.Strategy { return &s.JoinStrategy },
			plan.BroadcastJoin, plan.ShuffleJoin, plan.SkewJoin)},
	{"aggregate_strategy", "auto, direct, combiner, salted, or for quantiles ranked. A name forces it.",
		oneOf(func(s *Settings) *plan.Strategy { return &s.AggregateStrategy },
			plan.Direct, plan.Combiner, plan.Salted, plan.Ranked)},
	{"window_strategy", "auto, whole or split. A name forces it wherever it is legal.",
		oneOf(func(s *Settings) *plan.Strategy { return &s.WindowStrategy }, plan.WholeWindow, plan.SplitWindow)},
	{"reducers",
		"The reducers of each keyed shuffle. The cost model takes a stated number as so many parallel workers.",
		count(func(s *Settings) *int64 { return &s.Reducers }, budget.MaxReducers)},
	{"broadcast_limit", "The largest side, in memory, that auto may broadcast. By default a quarter of memory_limit.",
		size(func(s *Settings) *int64 { return &s.BroadcastLimit }, 0)},
	{"threads",
		"The tasks that run at once. By default the cores that the process may use, or that Spark has given it.",
		count(func(s *Settings) *int64 { return &s.Threads }, maxThreads)},
	{"memory_limit", "The memory for rows; what doesn't fit spills. " +
		"By default 60% of the machine's, or its cgroup's. On Spark it is for each task, and by default 1GB.",
		size(func(s *Settings) *int64 { return &s.MemoryLimit }, humanize.KByte)},
	{"temp_dir", "The folder for spill files. By default the system's temporary folder.",
		access{
			text(func(s *Settings) *string { return &s.TempDir }).set,
			func(s *Settings) string { return s.Resources().TempDir },
		}},
	{"split_size", "The input of one map task. By default it follows the size of the table.",
		size(func(s *Settings) *int64 { return &s.SplitSize }, 1)},
	{"recursion_limit", "The most rounds of a recursive query that may add rows. By default 100,000.",
		count(func(s *Settings) *int64 { return &s.RecursionLimit }, mostRecursionLimit)},
	{"dialect", "standard or hive, which has Hive's strings, casts, NULL order, subscripts and functions.",
		access{
			oneOf(func(s *Settings) *Dialect { return &s.Dialect }, Standard, Hive).set,
			func(s *Settings) string { return string(cmp.Or(s.Dialect, Standard)) },
		}},
	{"timezone", "The zone in which a TIMESTAMPTZ is shown, read and taken apart, such as Asia/Tokyo. By default UTC.",
		access{setTimeZone, (*Settings).Zone}},
	{"warehouse", "A local folder in which tables and their catalog last, or none. By default $MRQ_WAREHOUSE, if that is set.",
		access{
			text(func(s *Settings) *string { return &s.Warehouse }).set,
			func(s *Settings) string { return cmp.Or(s.WarehouseFolder(), none) },
		}},
	{"metastore", "A Hive Metastore that keeps the catalog, as thrift://host:9083. Commas part the addresses of several.",
		text(func(s *Settings) *string { return &s.Metastore })},
	{"stored_scripts", "on lets the views of a lasting catalog run commands with TRANSFORM. By default off.",
		oneOf(func(s *Settings) *Switch { return &s.StoredScripts }, On, Off)},
	{"engine", "local, which runs tasks in this process, or spark.",
		access{
			oneOf(func(s *Settings) *Engine { return &s.Engine }, Local, Spark).set,
			func(s *Settings) string { return string(cmp.Or(s.Engine, Local)) },
		}},
	{"spark_master", "The cluster, as spark://host:7077, yarn or local[4]. By default the one in Spark's own settings.",
		text(func(s *Settings) *string { return &s.SparkMaster })},
	{"spark_worker", "The mrq binary that the executors run, if they are of another platform. By default this one.",
		text(func(s *Settings) *string { return &s.SparkWorker })},
	{"spark_wait", "The seconds for which a query waits while Spark gives it no executor. By default 30.",
		count(func(s *Settings) *int64 { return &s.SparkWait }, longestSparkWait)},
	{"spark_log", "A file to which the output of Spark's driver is added. By default it is dropped.",
		text(func(s *Settings) *string { return &s.SparkLog })},
}

func setTimeZone(s *Settings, zone string) error {
	if zone == "" || strings.EqualFold(zone, types.UTC) {
		s.TimeZone = ""
		return nil
	}
	if _, err := datepattern.Zone(zone); err != nil {
		return errors.New("use an id such as Asia/Shanghai, in that letter case, or an offset such as GMT+8")
	}
	s.TimeZone = zone
	return nil
}

// Zone returns the value of timezone.
func (s *Settings) Zone() string { return cmp.Or(s.TimeZone, types.UTC) }

func find(name string) (Setting, error) {
	if strings.HasPrefix(name, sparkPrefix) {
		return Setting{Name: name, access: passedToSpark(name)}, nil
	}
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

// Resources returns what a plan may use in this process, with the defaults filled in.
func (s *Settings) Resources() budget.Resources {
	r := s.resources(runtime.GOMAXPROCS(0), defaultMemory())
	r.TempDir = cmp.Or(r.TempDir, os.TempDir())
	return r
}

// ClusterResources is Resources on a cluster that runs slots tasks at once. Each worker has its own default for
// TempDir.
func (s *Settings) ClusterResources(slots int) budget.Resources {
	r := s.resources(slots, defaultTaskMemory)
	r.Cluster = true
	return r
}

func (s *Settings) resources(threads int, memory int64) budget.Resources {
	memory = cmp.Or(s.MemoryLimit, memory)
	return budget.Resources{Threads: cmp.Or(int(s.Threads), threads), Memory: memory,
		BroadcastLimit: cmp.Or(s.BroadcastLimit, memory/4), Reducers: int(s.Reducers), TempDir: s.TempDir}
}

// WarehouseFolder is the value of warehouse, or "" for none. A metastore overrules the environment.
func (s *Settings) WarehouseFolder() string {
	switch {
	case strings.EqualFold(s.Warehouse, none):
		return ""
	case s.Warehouse != "" || s.Metastore != "":
		return s.Warehouse
	}
	return os.Getenv("MRQ_WAREHOUSE")
}

// MostRounds is the value of recursion_limit.
func (s *Settings) MostRounds() int64 { return cmp.Or(s.RecursionLimit, defaultRecursionLimit) }

// SparkTimeout is the value of spark_wait.
func (s *Settings) SparkTimeout() time.Duration {
	return time.Duration(cmp.Or(s.SparkWait, defaultSparkWait)) * time.Second
}
