package complete

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// shop knows the columns of whichever of its tables a query names last.
type shop struct{ recent string }

func (shop) Tables() (names, folders []string) {
	return []string{"orders", "products", "my-log"}, []string{"parts"}
}

func (s shop) Recent() string { return s.recent }

func (shop) Fields(query string, path []string) []string {
	if !strings.Contains(query, "orders") {
		return nil
	}
	return map[string][]string{"buyer": {"name", "address"}, "buyer.address": {"zip"}}[strings.Join(path, ".")]
}

func (shop) Columns(query string) (columns []string) {
	last := -1
	for table, list := range map[string][]string{
		"orders": {"order_id", "pid", "amount"}, "products": {"pid", "pname", "unit price", "from"},
		"old.csv": {"amber"},
	} {
		if at := strings.LastIndex(query, table); at > last {
			last, columns = at, list
		}
	}
	return columns
}

func offered(text string, catalog Catalog) string {
	before, after, _ := strings.Cut(text, "|")
	return strings.Join(SQL(before, after, catalog).Words, " ")
}

func TestOnlyWhatFitsThePlaceIsOffered(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"data/a.csv", "it's.csv"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range [][2]string{
		{"SEL|", "SELECT"},
		{"SELECT 1; su|", "summarize"},
		{"SELECT * FROM p|", "products parts"},
		{"SELECT * FROM orders JOIN my|", "`my-log`"},
		{"WITH pp AS (SELECT 1) SELECT * FROM pp|", "pp"},
		{"SELECT * FROM orders gr|", "group by"},
		{"SELECT | FROM orders", "order_id pid amount"},
		{"SELECT p| FROM orders JOIN products USING (pid)", "pid pname"},
		{"SELECT p.| FROM orders o, products AS p", "pid pname `unit price` `from`"},
		{`FROM products WHERE "u|`, `"unit price"`},
		{"FROM orders o WHERE EXISTS (SELECT 1 FROM products WHERE pid = o.a|", "amount"},
		{"SELECT 1 FROM orders UNION SELECT pn| FROM products", "pname"},
		{"SELECT sum(amount) AS takings FROM orders ORDER BY tak|", "takings"},
		{"SELECT extract(year FROM orde|) FROM orders", "order_id"},
		{"PIVOT orders ON pi|", "pid pi("},
		{"SELECT dense|", "dense_rank("},
		{"SELECT CAST(1 AS DO|", "DOUBLE"},
		{"FROM read_csv('a.csv', he|", "header = "},
		{"FROM read_csv(['a.csv', 'b.csv'], skip = 1, deli|)", "delimiter = "},
		{"FROM read_parquet('a.parquet', he|", ""},
		{"CREATE EXTERNAL TABLE t LOCATION 'a' OPTIONS (he|", "header = "},
		{"SET mem|", "memory_limit"},
		{"SET join_strategy = |", "auto broadcast shuffle skew"},
		{"FROM 'd|", "data/"},
		{"FROM read_csv('data/|", "a.csv'"},
		{"FROM 'data/|' LIMIT 1", "a.csv"},
		{"COPY (SELECT 1) TO 'i|", "it''s.csv'"},
		{"SELECT 'd|", ""},
		{"SELECT $$ am| $$ FROM orders", ""},
		{"SELECT $$it's; $$, am| FROM orders", "amount"},
		{"SELECT 1 -- fr|", ""},
	} {
		if got := offered(c[0], shop{}); got != c[1] {
			t.Errorf("%s: offered %q, want %q", c[0], got, c[1])
		}
	}
}

func TestColumnsAreOfferedBeforeThereIsAFrom(t *testing.T) {
	for _, c := range [][3]string{
		{"", "SELECT am|", "amount"},
		{"DESCRIBE 'old.csv';", "SELECT am|", "amber"},
		{"FROM 'old.csv' -- remark", "SELECT pn|", "pname"},
		{"SELECT 1 FROM orders;", "SELECT |", "order_id pid amount"},
		{"", "SELECT pn| FROM orders", ""},
		{"", "SELECT buyer.| FROM orders", "name address"},
		{"", "SELECT o.buyer.address.| FROM orders o", "zip"},
		{"FROM orders;", "SELECT buyer.n|", "name"},
	} {
		if got := offered(c[1], shop{c[0]}); got != c[2] {
			t.Errorf("%s after %q: offered %q, want %q", c[1], c[0], got, c[2])
		}
	}
}

func TestAnyJumbleIsCompletedFromWhatWasTyped(t *testing.T) {
	pieces := append(strings.Fields("SELECT FROM WITH AS JOIN UNION SET CREATE BY OVER orders o p 小 ( ) ( ) , . ; "+
		"' \" ` * -- /* = 1"), " ", " ", " ", "\n")
	random := rand.New(rand.NewPCG(1, 2))
	jumble := func() (text string) {
		for range random.IntN(10) {
			text += pieces[random.IntN(len(pieces))] + strings.Repeat(" ", random.IntN(2))
		}
		return text
	}
	for range 3000 {
		before, after := jumble(), jumble()
		if choices := SQL(before, after, shop{jumble()}); !strings.HasSuffix(before, choices.Typed) {
			t.Errorf("%q|%q would replace %q", before, after, choices.Typed)
		}
	}
}
