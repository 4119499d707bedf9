package sqltest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mrq/exec"
	"mrq/internal/data/types"
	"mrq/internal/files/encode"
	"mrq/internal/files/format"
	"mrq/internal/files/source"
	"mrq/internal/plan"
	printer "mrq/internal/plan/explain"
	"mrq/internal/plan/settings"
	"mrq/internal/runner"
	"mrq/internal/sql/ast"
	"mrq/parser"
	"mrq/planner"
	"mrq/repl/session"
)

// folder is a catalog of files, for tests that hold a plan between the planner and the executor.
type folder string

func (f folder) Table(ctx context.Context, name, _ string) (*source.Table, error) {
	return format.Open(ctx, source.Definition{Name: name, Location: name, Dirs: []string{string(f)}, Bare: true},
		func(string) {})
}

func (f folder) Files(ctx context.Context, locations []string, _ []source.Option) (*source.Table, error) {
	return f.Table(ctx, filepath.Base(locations[0]), "")
}

func (folder) Declared(context.Context, string, string) (bool, *ast.CreateAs) { return false, nil }

func (folder) CurrentDatabase() string { return "" }

func (folder) Scripts() planner.Scripts { return planner.Scripts{} }

func (folder) Answer(ast.Node) (planner.Answer, bool) { return planner.Answer{}, false }

func (folder) Definition(sql string) (ast.Expr, error) {
	tree, _, err := parser.Parse("SELECT "+sql, 0, parser.Standard)
	if err != nil {
		return nil, err
	}
	return tree.(*ast.Query).Body.(*ast.Select).Items[0].Expr, nil
}

func (folder) Macro(string) *ast.Macro { return nil }

func (folder) Variable(string) types.Value { return types.NullOf(types.Null) }

func (folder) TimeZone() string { return types.UTC }

func (folder) HiveSettings() ast.HiveSettings { return ast.HiveSettings{} }

func (folder) HiveType(text string) (types.Type, error) { return types.ParseName(text) }

// executor keeps nothing between local plans, so parallel tests can share it.
var executor exec.Executor

func (f folder) plan(t *testing.T, changed, query string) *plan.Plan {
	t.Helper()
	var options settings.Settings
	for setting := range strings.FieldsSeq("threads=4 memory_limit=1GB " + changed) {
		name, value, _ := strings.Cut(setting, "=")
		if err := options.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	resources, err := executor.Ready(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	tree, _, err := parser.Parse(query, 0, parser.Standard)
	if err != nil {
		t.Fatal(err)
	}
	p, err := planner.Plan(t.Context(), tree.(*ast.Query), f, options, resources)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// execute returns a plan's rows, and what EXPLAIN ANALYZE says of the run, which must not change the plan.
func execute(t *testing.T, p *plan.Plan) (string, explained) {
	t.Helper()
	before := planJSON(t, p)
	rows, report, err := rowsOf(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	text, err := printer.JSON(p, report)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(planJSON(t, p), before) {
		t.Errorf("this run changed its plan:\n%s", text)
	}
	return rows, parseExplained(t, text)
}

func rowsOf(ctx context.Context, p *plan.Plan) (string, *plan.Report, error) {
	var printed bytes.Buffer
	report, err := executor.Encode(ctx, p, format.NewWriter(&printed, p.Columns, encode.Options{Format: format.JSONL}))
	return printed.String(), report, err
}

func planJSON(t *testing.T, p *plan.Plan) []byte {
	t.Helper()
	encoded, err := json.Marshal(p)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// wantRowsAgain runs a plan twice more, both at once. Spark runs one plan at a time, so there it runs once more.
func wantRowsAgain(t *testing.T, p *plan.Plan, want string) {
	t.Helper()
	runs := 2
	if p.Resources.Cluster {
		runs = 1
	}
	var running sync.WaitGroup
	for range runs {
		running.Go(func() {
			got, _, err := rowsOf(t.Context(), p)
			if err != nil {
				t.Error(err)
			}
			wantRows(t, got, want)
		})
	}
	running.Wait()
}

// misled is a table facts(k, v) whose keys change between planning and running, beside dims(k, w),
// which has each key below 10,000 but for every seventh.
type misled struct{ sampled, actual string }

const factRows = 30_000

// facts has rows of one width, so that any keys make a file of the same size.
func facts(key func(i int) int) string {
	return csvOf("k,v,pad", factRows, func(i int) string {
		if key(i) < 0 {
			return fmt.Sprintf(",%d,x-----", 100_000+i)
		}
		return fmt.Sprintf("%d,%d,x%s", key(i), 100_000+i, "-----"[len(fmt.Sprint(key(i))):])
	})
}

func evenKey(i int) int { return i * 7919 % factRows }

func hotKey(hot int) func(int) int {
	return func(i int) int {
		if i%5 > 0 {
			return hot
		}
		return evenKey(i)
	}
}

// check runs the misled plan several times, and compares its rows with those of a plan that cannot adapt.
func (m misled) check(t *testing.T, settings, query string) explained {
	t.Helper()
	dir := t.TempDir()
	writeUnnoticed(t, filepath.Join(dir, "dims.csv"), csvOf("k,w", 8571, func(i int) string {
		return fmt.Sprintf("%d,%d", i+i/6+1, i%10)
	}))
	writeUnnoticed(t, filepath.Join(dir, "facts.csv"), m.sampled)
	p := folder(dir).plan(t, settings, query)
	writeUnnoticed(t, filepath.Join(dir, "facts.csv"), m.actual)
	got, e := execute(t, p)
	want, _ := execute(t, folder(dir).plan(t, "join_strategy=shuffle aggregate_strategy=direct reducers=1", query))
	wantRows(t, got, want)
	wantRowsAgain(t, p, want)
	return e
}

func TestMissedHotKeyOfAJoin(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]int{"with a partner": 1, "with none": 7, "NULL": -1} {
		m := misled{facts(evenKey), facts(hotKey(key))}
		for _, join := range []string{
			"facts f JOIN dims d", "facts f LEFT JOIN dims d", "facts f RIGHT JOIN dims d",
			"facts f FULL JOIN dims d", "dims d FULL JOIN facts f", "facts f SEMI JOIN dims d",
			"facts f ANTI JOIN dims d", "dims d SEMI JOIN facts f", "dims d ANTI JOIN facts f",
		} {
			t.Run(name+"/"+join, func(t *testing.T) {
				first := strings.Fields(join)[1]
				// Only a few rows of the hot key pass the residual, so most copies of its partner find none.
				e := m.check(t, "reducers=8 broadcast_limit=1KB", fmt.Sprintf(
					"SELECT sum(n * n), count(*), count(k), sum(k) FROM (SELECT %s.k, count(*) AS n FROM %s "+
						"ON f.k = d.k AND v + w < 100004 + f.k * 10 - 10 GROUP BY 1)",
					first, join))
				keepsNulls := strings.Contains(join, "FULL") || strings.Contains(join, "LEFT") ||
					strings.Contains(join, "f ANTI")
				if key < 0 && !keepsNulls {
					return // the map side drops the hot key
				}
				if !strings.HasPrefix(e.strategies(), "shuffle>skew") ||
					!strings.Contains(e.changes(), "was spread") || e.Jobs[0].imbalance() > 1.25 {
					t.Errorf("the key was not spread:\n%s", e.text)
				}
			})
		}
	}
}

func TestMissedHotKeyBesideAKnownOne(t *testing.T) {
	t.Parallel()
	both := func(i int) int { return []int{1, 2, 1, 2, evenKey(i)}[i%5] }
	// Each partner of the known key has copies already, and some of the copies are moved again.
	e := misled{facts(hotKey(1)), facts(both)}.check(t, "reducers=8", `SELECT count(*), count(v), count(w), sum(d.k)
		FROM facts f FULL JOIN (SELECT k, w + u AS w FROM dims, unnest([0, 5]) t(u)) d ON f.k = d.k AND v + w < 100005`)
	if e.decisions()[0].Strategy != "skew" || !strings.Contains(e.changes(), "key (2)") {
		t.Errorf("the second key was not spread:\n%s", e.text)
	}
}

// A split that begins inside a quoted field mistakes the field's lines for rows, which must not count.
func TestSplitThatGuessedWronglyIsRunAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeUnnoticed(t, filepath.Join(dir, "notes.csv"), notesWithQuotedLines())
	for _, settings := range matrix {
		s := newSession(t, settings+" split_size=20KB")
		(*runner.Runner)(s).SetScriptDir(dir)
		wantNotesRead(t, s)
	}
}

func notesWithQuotedLines() string {
	return csvOf("k,note", 60, func(i int) string {
		return fmt.Sprintf(`%d,"%s"`, i%3, strings.Repeat("x\n7,", i%20/19*50_000))
	})
}

func wantNotesRead(t *testing.T, s *session.Session) {
	t.Helper()
	wantRows(t, run(t, s, "SELECT k, count(*), sum(length(note)) FROM notes GROUP BY k"),
		"[0, 20, 200000]\n[1, 20, 200000]\n[2, 20, 200000]")
	wantRows(t, run(t, s, "SELECT k FROM notes WHERE note <> ''"), "[0]\n[1]\n[2]")
}

func TestOperatorsThatCountedOnAJoinsKeysShuffleAgain(t *testing.T) {
	t.Parallel()
	m := misled{facts(evenKey), facts(hotKey(1))}
	const joined = " FROM facts f LEFT JOIN dims d USING (k) "
	for name, query := range map[string]string{
		"aggregate": "SELECT k, count(DISTINCT v), sum(w)" + joined + "GROUP BY k",
		"window":    "SELECT max(n), sum(n) FROM (SELECT row_number() OVER (PARTITION BY k) AS n" + joined + ")",
	} {
		t.Run(name, func(t *testing.T) {
			e := m.check(t, "reducers=8 broadcast_limit=1KB", query)
			if !strings.Contains(e.changes(), "this shuffle was added") {
				t.Errorf("no shuffle was added:\n%s", e.text)
			}
		})
	}
	t.Run("join", func(t *testing.T) {
		e := m.check(t, "reducers=8 broadcast_limit=1KB",
			"SELECT count(*), sum(again.w)"+joined+"LEFT JOIN dims again USING (k)")
		if !strings.HasPrefix(e.strategies(), "shuffle>skew shuffle>skew") || e.Jobs[1].Actual.ShuffleRows < factRows {
			t.Errorf("the rows that were to stay in place did not move:\n%s", e.text)
		}
	})
}

func TestMissedHotKeyOfAnAggregate(t *testing.T) {
	t.Parallel()
	for _, key := range []int{1, -1} {
		for _, calls := range []string{"count(*), min(pad), avg(v)", "count(DISTINCT v), sum(v)",
			"sum(DISTINCT v), count(DISTINCT v // 2)"} {
			m := misled{facts(evenKey), facts(hotKey(key))}
			e := m.check(t, "reducers=8", "SELECT k, "+calls+" FROM facts GROUP BY k HAVING count(*) > 1 OR k < 50")
			e.wantStrategies(t, "direct>salted")
			if len(e.Jobs) != 2 || e.Jobs[0].imbalance() > 1.25 {
				t.Errorf("the key was not salted:\n%s", e.text)
			}
		}
	}
}

func TestForcedStrategyStays(t *testing.T) {
	t.Parallel()
	m := misled{facts(evenKey), facts(hotKey(1))}
	e := m.check(t, "reducers=8 join_strategy=shuffle aggregate_strategy=direct",
		"SELECT k, count(*) FROM facts JOIN dims USING (k) WHERE k < 9 GROUP BY k")
	e.wantStrategies(t, "shuffle direct")
	if e.changes() != "" {
		t.Errorf("the plan changed: %s", e.changes())
	}
}

func TestBroadcastThatOutgrowsItsBudget(t *testing.T) {
	t.Parallel()
	m := misled{facts(func(i int) int { return 20_000 }), facts(evenKey)}
	const few = "(SELECT * FROM facts WHERE k < 20000) f"
	for _, c := range []struct{ settings, from, limit string }{
		{"broadcast_limit=100KB", "dims JOIN " + few + " USING (k)", "broadcast_limit"},
		{"broadcast_limit=100KB", "dims LEFT JOIN " + few + " USING (k)", "broadcast_limit"},
		{"broadcast_limit=100KB", few + " RIGHT JOIN dims USING (k)", "broadcast_limit"},
		{"broadcast_limit=100KB", "dims ANTI JOIN " + few + " USING (k)", "broadcast_limit"},
		{"join_strategy=broadcast memory_limit=1MB", "dims JOIN " + few + " USING (k)", "memory_limit"},
		{"memory_limit=1MB", "(SELECT * FROM dims WHERE k < 5) d LEFT JOIN " + few + " ON d.k > f.k", "memory_limit"},
	} {
		e := m.check(t, c.settings, "SELECT w, count(*) FROM "+c.from+" GROUP BY w")
		if !strings.HasPrefix(e.strategies(), "broadcast>shuffle") || !strings.Contains(e.changes(), c.limit) {
			t.Errorf("%v: the broadcast did not give way to %s:\n%s", c, c.limit, e.text)
		}
		for _, step := range e.Jobs[0].Steps {
			if strings.Contains(step.Step, "scan dims") && step.Actual != step.Estimated {
				t.Errorf("%v: %v rows of dims were counted, not %v", c, step.Actual, step.Estimated)
			}
		}
	}
}

func TestCombinerThatDoesNotShrinkStops(t *testing.T) {
	t.Parallel()
	m := misled{facts(func(i int) int { return i % 10 }), facts(evenKey)}
	const query = "SELECT max(n), count(*), sum(total) FROM (SELECT count(*) AS n, sum(v) AS total " +
		"FROM facts, unnest([1, 2, 3]) u(copy) GROUP BY k, copy)"
	e := m.check(t, "", query)
	if !strings.HasPrefix(e.strategies(), "combiner>direct") || !strings.Contains(e.changes(), "stopped combining") {
		t.Errorf("the combiner went on:\n%s", e.text)
	}
	m.check(t, "aggregate_strategy=combiner", query).wantStrategies(t, "combiner combiner")
}
