package sqltest_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mrq/internal/sqltest"
	"mrq/repl/session"
)

var splices = flag.Int("splices", 1500, "the queries that TestSplicedQueries tries")

// namesFile finds what could open a file outside the folder of the test.
var namesFile = regexp.MustCompile(`(?i)/[^* ]|'/|\\|\.\.|~|read_|chr|;|stdin|'-'`)

// seedQueries returns the queries of testdata/sql that read the tables of seedSession.
func seedQueries(t testing.TB) (queries []string) {
	t.Helper()
	paths, err := filepath.Glob(fromRoot("testdata/sql/*.cases"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		for _, c := range readCases(t, path) {
			for query := range strings.SplitSeq(c.script, ";") {
				query = strings.TrimSpace(query)
				if isQuery.MatchString(query) && !namesFile.MatchString(query) && (strings.Contains(query, " emp") || !readsTable.MatchString(query)) {
					queries = append(queries, query)
				}
			}
		}
	}
	return queries
}

var (
	isQuery    = regexp.MustCompile(`^(SELECT|WITH|FROM|VALUES)\b`)
	readsTable = regexp.MustCompile(`FROM [^(]`)
	sqlToken   = regexp.MustCompile(`'[^']*'|"[^"]*"|[\w.]+|[<>=!|:]+|\S`)
)

func seedSession(t testing.TB) *session.Session {
	t.Helper()
	s := newSession(t, "")
	run(t, s, fmt.Sprintf(`
		CREATE EXTERNAL TABLE emp (id BIGINT, name TEXT, dept BIGINT, pay DECIMAL(8, 2), hired DATE) LOCATION '%s/emp.csv';
		CREATE EXTERNAL TABLE dept (dept BIGINT, title TEXT, floor BIGINT) LOCATION '%[1]s/dept.csv'`, fromRoot("testdata/sql/data")))
	return s
}

func isInternal(err error) bool {
	return err != nil && strings.Contains(strings.SplitN(err.Error(), "\n", 2)[0], "internal error")
}

// FuzzPlan holds that no query, however odd, makes the planner or EXPLAIN fail in its own terms.
func FuzzPlan(f *testing.F) {
	for _, query := range seedQueries(f) {
		f.Add(query)
	}
	s := seedSession(f)
	f.Fuzz(func(t *testing.T, query string) {
		if namesFile.MatchString(query) {
			t.Skip()
		}
		if _, err := sqltest.Run(t.Context(), s, "EXPLAIN (FORMAT JSON) "+query); isInternal(err) {
			t.Fatal(err)
		}
	})
}

// oddValues are what a name or a literal may be replaced with.
var oddValues = []string{
	"NULL", "0", "-1", "9223372036854775807", "-9223372036854775808", "1e308", "0.5", "''", "'é'", "true", "[]", "[NULL]", "[[id]]",
	"id", "name", "pay", "hired", "dept", "e.id", "DATE '9999-12-31'", "INTERVAL 1 DAY", "(id, dept)", "random()", "'nan'::DOUBLE",
	"count(*)", "max(id)", "rank() OVER (ORDER BY id)", "unnest([id, 2])", "grouping(dept)", "COLUMNS('d')",
	"(SELECT id)", "(SELECT max(floor) FROM dept x WHERE x.dept < id)", "EXISTS (FROM dept x WHERE x.floor = id)", "id IN (SELECT floor FROM dept)",
}

// spliced changes a query by whole tokens, which leaves far more of them valid than a change of bytes does.
func spliced(random *rand.Rand, seeds [][]string) string {
	tokens := slices.Clone(seeds[random.IntN(len(seeds))])
	for range 1 + random.IntN(2) {
		other := seeds[random.IntN(len(seeds))]
		at, from := 1+random.IntN(len(tokens)-1), random.IntN(len(other))
		switch operand := tokens[at] == strings.ToLower(tokens[at]) && !strings.ContainsAny(tokens[at], "(),[]"); {
		case operand && random.IntN(4) > 0:
			tokens[at] = oddValues[random.IntN(len(oddValues))]
		case random.IntN(2) == 0:
			tokens[at] = other[from]
		default:
			tokens = append(tokens[:at], other[from:]...)
		}
	}
	return strings.Join(tokens, " ")
}

// TestSplicedQueries holds the same of the queries as they run.
func TestSplicedQueries(t *testing.T) {
	t.Parallel()
	var seeds [][]string
	for _, query := range seedQueries(t) {
		seeds = append(seeds, sqlToken.FindAllString(query, -1))
	}
	s, random, ran := seedSession(t), rand.New(rand.NewPCG(7, uint64(*splices))), 0
	for range *splices {
		query := spliced(random, seeds)
		if namesFile.MatchString(query) {
			continue
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second) // a series may have no end
		_, err := sqltest.Run(ctx, s, query)
		if cancel(); err == nil {
			ran++
		} else if isInternal(err) {
			t.Errorf("%s\n%v", query, err)
		}
	}
	if ran < *splices/20 {
		t.Errorf("only %d queries ran", ran)
	}
}
