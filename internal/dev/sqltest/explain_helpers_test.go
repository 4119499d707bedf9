package sqltest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"mrq/internal/dev/sqltest"
	"mrq/internal/runner"
	"mrq/repl/session"
)

// The rows of the generated tables. Those of sales outgrow a sample.
const (
	salesRows    = 150_000
	productRows  = 2000
	customerRows = 30_000
)

// scatter stands in for a random number below n, and is the same in every version of Go.
func scatter(i, stream, n int) int {
	x := uint64(i)*0x9e3779b97f4a7c15 + uint64(stream+1)*0xd1b54a32d192ed03
	x = (x ^ x>>31) * 0xbf58476d1ce4e5b9
	return int((x ^ x>>29) >> 1 % uint64(n))
}

// hotOr gives a share of the rows one value, and the others one of n.
func hotOr(hot string, percent, i, stream, n int) string {
	if scatter(i, stream, 100) < percent {
		return hot
	}
	return fmt.Sprint(scatter(i, stream+100, n))
}

func csvOf(header string, rows int, row func(i int) string) string {
	var file strings.Builder
	file.WriteString(header + "\n")
	for i := range rows {
		file.WriteString(row(i) + "\n")
	}
	return file.String()
}

var warehouseFiles = sync.OnceValue(func() map[string]string {
	return map[string]string{
		// It is sorted by id and by day. pid is 1 in 40% of the rows, and cid is NULL in half.
		"sales.csv": csvOf("id,day,pid,cid,visitor,amount", salesRows, func(i int) string {
			return fmt.Sprintf("%d,%d,%s,%s,%d,%d", 1_000_000+i, i/50, hotOr("1", 40, i, 1, productRows),
				hotOr("", 50, i, 2, 2*customerRows), 10_000_000+scatter(i, 3, 5*salesRows), scatter(i, 4, 100))
		}),
		"products.csv": csvOf("pid,name,kind", productRows, func(i int) string {
			return fmt.Sprintf("%d,product %[1]d,%d", i, i%20)
		}),
		// favourite is 1 in 1% of the rows.
		"customers.csv": csvOf("cid,favourite,city", customerRows, func(i int) string {
			return fmt.Sprintf("%d,%s,%d", i, hotOr("1", 1, i, 5, 100*productRows), i%100)
		}),
		"words.csv": csvOf("n,line", 30_000, func(i int) string {
			return fmt.Sprintf("%d,a w%d a w%d w%d", i, scatter(i, 6, 300), scatter(i, 7, 300), scatter(i, 8, 300))
		}),
	}
})

// warehouse is a folder of the generated tables, which tests share and don't change.
var warehouse string

func TestMain(m *testing.M) {
	var err error
	if warehouse, err = os.MkdirTemp("", "mrq-test-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(warehouse) }() // a leftover fails no test
	m.Run()
}

var stockWarehouse = sync.OnceValue(func() error {
	for name, contents := range warehouseFiles() {
		if err := os.WriteFile(filepath.Join(warehouse, name), []byte(contents), 0o600); err != nil {
			return err
		}
	}
	return nil
})

// warehouseSession sees the generated tables, and plans alike on any machine.
func warehouseSession(t testing.TB, settings string) *session.Session {
	t.Helper()
	if err := stockWarehouse(); err != nil {
		t.Fatal(err)
	}
	s := newSession(t, "threads=4 memory_limit=1GB "+settings)
	(*runner.Runner)(s).SetScriptDir(warehouse)
	return s
}

func run(t testing.TB, s *session.Session, script string) string {
	t.Helper()
	printed, err := sqltest.Run(t.Context(), s, script)
	if err != nil {
		t.Fatalf("%v\nin %s", err, script)
	}
	return printed
}

// explained is what EXPLAIN prints as JSON, read as another program would read it.
type explained struct {
	Jobs []explainedJob
	text string
}

type explainedJob struct {
	Reducers int
	Steps    []struct {
		Step          string
		Estimated     float64  `json:"estimated_rows"`
		Actual        float64  `json:"actual_rows"`
		ReaderFilters []string `json:"reader_filters"`
	}
	Decisions []decision
	Actual    struct {
		ShuffleRows  int64   `json:"shuffle_rows"`
		SpilledBytes int64   `json:"spilled_bytes"`
		ReducerRows  []int64 `json:"reducer_rows"`
		Changes      []string
		Cluster      []string
	}
}

type decision struct {
	Kind, Subject, Strategy, Planned, Reason string
	Forced                                   bool
	Costs                                    map[string]float64
	HotKeys                                  []struct {
		Key   json.RawMessage
		Share float64
	} `json:"hot_keys"`
}

func parseExplained(t testing.TB, text string) explained {
	t.Helper()
	e := explained{text: text}
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return e
}

func explain(t testing.TB, s *session.Session, query string) explained {
	t.Helper()
	return parseExplained(t, run(t, s, "EXPLAIN (FORMAT JSON) "+query))
}

func analyze(t testing.TB, s *session.Session, query string) explained {
	t.Helper()
	return parseExplained(t, run(t, s, "EXPLAIN (ANALYZE, FORMAT JSON) "+query))
}

func (e explained) decisions() (all []decision) {
	for _, job := range e.Jobs {
		all = append(all, job.Decisions...)
	}
	return all
}

// strategies lists the strategies that were planned, each followed by > and the one that ran, if that differs.
func (e explained) strategies() string {
	var names []string
	for _, d := range e.decisions() {
		names = append(names, strings.TrimPrefix(d.Planned+">"+d.Strategy, ">"))
	}
	return strings.Join(names, " ")
}

func (e explained) wantStrategies(t testing.TB, want string) {
	t.Helper()
	if got := e.strategies(); got != want {
		t.Errorf("the strategies are %q, want %q:\n%s", got, want, e.text)
	}
}

func (e explained) changes() string {
	var all []string
	for _, job := range e.Jobs {
		all = slices.Concat(all, job.Actual.Changes, job.Actual.Cluster)
	}
	return strings.Join(all, "\n")
}

func (e explained) spilled() (bytes int64) {
	for _, job := range e.Jobs {
		bytes += job.Actual.SpilledBytes
	}
	return bytes
}

// imbalance is the busiest reducer's load over the mean.
func (j explainedJob) imbalance() float64 {
	var total int64
	for _, rows := range j.Actual.ReducerRows {
		total += rows
	}
	return float64(slices.Max(j.Actual.ReducerRows)) * float64(len(j.Actual.ReducerRows)) / float64(total)
}

func wantRows(t testing.TB, printed, want string) {
	t.Helper()
	if fault := rowsFault(lines(printed), lines(want), true); fault != "" {
		t.Error(fault)
	}
}
