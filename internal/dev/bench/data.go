//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mrq/internal/data/hashing"
)

// table is a tab-separated file with no header.
type table struct {
	name    string
	columns []string // each a name and a type
	rows    int      // at scale 1
	fixed   bool     // the same size at every scale
	row     func(g generator, i int) string
}

var tables = []table{
	{"pd", []string{"pid TEXT", "pname TEXT"}, 10_000, true, func(g generator, i int) string {
		return fmt.Sprintf("%05d\t%s-%s", i+1, g.oneOf("小米", "华为", "格力", "Acme"), word(i))
	}},
	// A guest account has 35% of the orders, and 10% have no user.
	{"orders", []string{"order_id BIGINT", "pid TEXT", "user_id BIGINT", "amount BIGINT", "price DECIMAL(9,2)",
		"ordered DATE", "channel TEXT"},
		10_000_000, false, func(g generator, i int) string {
			user := "1"
			if lot := g.Float64(); lot > 0.9 {
				user = ""
			} else if lot > 0.35 {
				user = fmt.Sprint(1 + g.IntN(g.scaled(users)))
			}
			return fmt.Sprintf("%d\t%05d\t%s\t%d\t%d.%02d\t%s\t%s", 1_000_000+i, g.zipf(10_000), user, 1+g.IntN(20),
				g.IntN(1000), g.IntN(100), epoch.AddDate(0, 0, g.IntN(730)).Format(time.DateOnly), g.oneOf("web", "app",
					"store", "partner"))
		}},
	{"users", []string{"user_id BIGINT", "name TEXT", "city TEXT"}, users, false, func(g generator, i int) string {
		const stride = 1_000_003 // a prime, so the ids are all there but in no order
		return fmt.Sprintf("%d\t%s %s\tcity%d", 1+i*stride%g.scaled(users), word(g.IntN(50_000)), word(g.IntN(200_000)),
			g.zipf(2000))
	}},
	// One site has 60% of the traffic, and most visitors come once or twice.
	{"events", []string{"event_id BIGINT", "site TEXT", "visitor TEXT", "ts TIMESTAMP", "path TEXT", "status BIGINT",
		"bytes BIGINT"},
		8_000_000, false, func(g generator, i int) string {
			site := "www"
			if g.Float64() > 0.6 {
				site = fmt.Sprint("site", g.IntN(5000))
			}
			return fmt.Sprintf("%d\t%s\t%016x\t%s\t/%s/%s\t%s\t%d", i, site,
				hashing.Remix(uint64(g.IntN(g.scaled(6_000_000))), 0),
				epoch.Add(time.Duration(3*i)*time.Second).Format(time.DateTime), word(g.zipf(300)),
				word(g.IntN(100_000)),
				g.oneOf("200", "200", "200", "200", "304", "404", "500"), g.IntN(5_000_000))
		}},
	// Twelve words a line, 40% of them "a".
	{"words", []string{"line TEXT"}, 3_000_000, false, func(g generator, _ int) string {
		line := make([]string, 12)
		for i := range line {
			line[i] = "a"
			if g.Float64() > 0.4 {
				line[i] = word(g.zipf(200_000))
			}
		}
		return strings.Join(line, " ")
	}},
	// Each edge joins two of 32 neighbouring nodes, as the links between one person's accounts might.
	{"edges", []string{"a BIGINT", "b BIGINT"}, 1_000_000, false, func(g generator, _ int) string {
		const neighbours = 32
		a := g.IntN(g.scaled(1_000_000))
		return fmt.Sprintf("%d\t%d", a, a-a%neighbours+g.IntN(neighbours))
	}},
}

const users = 3_000_000

var epoch = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

type generator struct {
	*rand.Rand
	scale float64
}

func (g generator) scaled(n int) int               { return max(int(float64(n)*g.scale), 1) }
func (g generator) zipf(n int) int                 { return int(math.Pow(float64(n+1), g.Float64())) }
func (g generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// word makes up the nth word, of three to nine letters.
func word(n int) string {
	letters, hash := make([]byte, 3+n%7), hashing.Remix(uint64(n), 1)
	for i := range letters {
		letters[i], hash = 'a'+byte(hash%26), hash/26
	}
	return string(letters)
}

// generate writes the files that dir doesn't have yet.
func generate(dir string, scale float64, tables []table) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for seed, t := range tables {
		path := filepath.Join(dir, t.name+".txt")
		if _, err := os.Stat(path); err == nil {
			continue
		}
		file, err := os.Create(path + ".part")
		if err != nil {
			return err
		}
		g, out, rows := generator{rand.New(rand.NewPCG(uint64(seed), 0)), scale}, bufio.NewWriter(file), t.rows
		if !t.fixed {
			rows = g.scaled(rows)
		}
		for i := 0; i < rows && err == nil; i++ {
			_, err = out.WriteString(t.row(g, i) + "\n")
		}
		if err := errors.Join(err, out.Flush(), file.Close()); err != nil {
			return err
		}
		if err := os.Rename(file.Name(), path); err != nil {
			return err
		}
	}
	return nil
}

func declarations(declare func(table) string) (script string) {
	for _, t := range tables {
		script += declare(t)
	}
	return script
}

func mrqTable(t table) string {
	return fmt.Sprintf(`CREATE EXTERNAL TABLE %s (%s) LOCATION '%[1]s.txt' OPTIONS (delimiter = '\t', header = false);`,
		t.name, strings.Join(t.columns, ", "))
}

// duckdbTable turns DuckDB's sniffing off, so that it runs at its best.
func duckdbTable(t table) string {
	columns := make([]string, len(t.columns))
	for i, column := range t.columns {
		columns[i] = strings.Replace(column, " ", ": '", 1) + "'"
	}
	return fmt.Sprintf(`CREATE VIEW %s AS FROM read_csv('%[1]s.txt', auto_detect = false, delim = '\t', header = false, columns = {%s});`,
		t.name, strings.Join(columns, ", "))
}
