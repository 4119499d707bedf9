package function_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"mrq/internal/sql/aggregate"
	"mrq/internal/sql/function"
	"mrq/repl/session"
)

var update = flag.Bool("update", false, "rewrite the function reference")

const (
	referencePath = "../../../docs/functions.md"
	introduction  = `# Functions

Names ignore case. A scalar function gives NULL if an argument is NULL, unless its line says otherwise.
Text is counted in characters, times are in UTC, and patterns are [RE2](https://github.com/google/re2/wiki/Syntax) unless they are said to be Java's.
[Hive's dialect](hive.md) changes the meaning of a few names. Window functions are in [the SQL reference](sql.md).

This page is made from the registries in ` + "`internal/sql/function` and `internal/sql/aggregate`" +
		`, and every example on it is
run, by ` + "`go test ./internal/sql/function -update`" + `.
`
	leftOut = `
## Left out

These are the functions of DuckDB that mrq lacks, by family.

| family | such as | why, or what to use |
| --- | --- | --- |
| a database's own state | nextval, txid_current, current_setting, stats, the pg_ and has_ functions | mrq keeps no database |
| types that mrq lacks | enum_, union_, variant_ and st_ functions; bitstring, get_bit; md5_number; the _ns times and TIMETZ | use TEXT, a struct, JSON or BIGINT |
| collations and graphemes | the icu_ functions, create_sort_key, length_grapheme | text is compared by bytes, and counted in characters |
| negated and case-blind calls of LIKE | not_like_escape, ilike_escape | use the operator |
| structs as lists | struct_values, struct_contains, struct_position, remap_struct | name the fields |
| rare aggregates | approx_top_k, histogram_exact, fill, json_group_structure | use GROUP BY, or first with an ORDER BY |
| others | array_cross_product, equi_width_bins, era, unbin, uuidv7, setseed, getenv | |
`
	aggregatesNote = `An aggregate passes over NULLs unless its line says otherwise, and takes DISTINCT, FILTER (WHERE ...) and OVER.
One that has an order takes it from its own ORDER BY, or else from that of a subquery which is all of FROM; with neither,
the order is open. The exact quantiles, mad, mode, entropy, and those that make text or arrays keep the values of a group, and spill them.
In the examples, x is 1, 2, 2 and NULL.

`
)

type entry struct {
	name, usage, help, example, result string
	aliases                            []string
}

type section struct {
	title, note string
	from        string // what the examples select from
	entries     []entry
}

func sections() (all []section) {
	for _, group := range function.All() {
		s := section{title: group.Title}
		for _, f := range group.Functions {
			s.entries = append(s.entries, entry{f.Name, f.Usage, f.Help, f.Example, f.Result, f.Aliases})
		}
		all = append(all, s)
	}
	s := section{title: "Aggregates", note: aggregatesNote, from: " FROM unnest([1, 2, 2, NULL]) AS t(x)"}
	for _, f := range aggregate.All {
		s.entries = append(s.entries, entry{f.Name, f.Usage, f.Help, f.Example, f.Result, f.Aliases})
	}
	return append(all, s)
}

// answer spells a result, with commas between its columns and semicolons between its rows.
func answer(t *testing.T, query string) string {
	var rows []string
	for row, err := range session.New().Query(t.Context(), query) {
		if err != nil {
			return err.Error()
		}
		texts, places := make([]*string, len(row.Columns())), make([]any, len(row.Columns()))
		for i := range texts {
			places[i] = &texts[i]
		}
		if err := row.Scan(places...); err != nil {
			return err.Error()
		}
		var cells []string
		for _, text := range texts {
			cells = append(cells, *cmp.Or(text, new("NULL")))
		}
		rows = append(rows, strings.Join(cells, ", "))
	}
	return strings.Join(rows, "; ")
}

func TestExamples(t *testing.T) {
	for _, s := range sections() {
		for _, e := range s.entries {
			if got := answer(t, "SELECT "+e.example+s.from); got != e.result {
				t.Errorf("%s is %s, want %s", e.example, got, e.result)
			}
		}
	}
}

func TestNoNameIsTakenTwice(t *testing.T) {
	taken := map[string]string{}
	for _, s := range sections() {
		for _, e := range s.entries {
			for _, name := range append([]string{e.name}, e.aliases...) {
				if other, ok := taken[name]; ok {
					t.Errorf("%s names both %s and %s", name, other, e.name)
				}
				taken[name] = e.name
			}
		}
	}
}

func reference() string {
	prose := strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "$", `\$`, "~", `\~`)
	page := introduction
	for _, s := range sections() {
		page += fmt.Sprintf("\n## %s\n\n%s| use | meaning | example | result |\n| --- | --- | --- | --- |\n",
			s.title, s.note)
		for _, e := range s.entries {
			help := prose.Replace(e.help)
			if e.aliases != nil {
				help += " Also named `" + strings.Join(e.aliases, "`, `") + "`."
			}
			cells := []string{"`" + e.usage + "`", help, "`" + e.example + "`", "`" + e.result + "`"}
			for _, cell := range cells {
				page += "| " + strings.ReplaceAll(cell, "|", `\|`) + " "
			}
			page += "|\n"
		}
	}
	return page + leftOut
}

func TestReferenceIsCurrent(t *testing.T) {
	if *update {
		if err := os.WriteFile(referencePath, []byte(reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(referencePath); err != nil || string(page) != reference() {
		t.Errorf("docs/functions.md is out of date (%v); run this test with -update", err)
	}
}
