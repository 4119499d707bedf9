//go:build unix

// Command bench generates skewed files, times mrq beside DuckDB on them, and checks that the answers
// agree. It prints the tables of docs/performance.md. Run it from the project's root:
//
//	go run ./internal/dev/bench [-scale 1] [-runs 3] [-duckdb path] [-parquet] [query ...]
//
// With -nested it times grouping by a field of nested objects instead, in JSON Lines and in Parquet.
// With -spark MASTER it times the Spark engine beside Spark SQL instead, for docs/cluster.md.
// With -warehouse it times two days of testdata/examples/warehouse beside Spark SQL, on -spark MASTER or locally.
// With -orc CODEC it times mrq on ORC beside mrq on Parquet, and with -python a scan beside pyarrow too.
// With -peers PYTHON it times mrq beside Polars, DataFusion and ClickHouse, on Parquet or with -orc on ORC.
// With -without heap or -without snappy it times mrq beside builds that lack the optimisations of that package.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

type bench struct {
	dir, mrq, duckdb, master   string
	without, setting, peers    string
	orcCodec, python, from     string
	runs                       int
	parquet, nested, warehouse bool
}

func main() {
	log.SetFlags(0)
	scale := flag.Float64("scale", 1, "1 is about 1.2 GB of text")
	dir := flag.String("dir", os.TempDir(), "where the files are made, and kept for the next run")
	b := bench{}
	flag.IntVar(&b.runs, "runs", 3, "of each query, of which the median counts")
	flag.StringVar(&b.duckdb, "duckdb", "duckdb", "DuckDB's command line")
	flag.StringVar(&b.master, "spark", "", "a Spark master, on which to race Spark SQL instead")
	flag.BoolVar(&b.parquet, "parquet", false, "race DuckDB on Parquet files, which it writes")
	flag.BoolVar(&b.nested, "nested", false, "race DuckDB on nested objects instead")
	flag.BoolVar(&b.warehouse, "warehouse", false, "race spark-sql on a warehouse instead; scale 1 is 1M orders a day")
	flag.StringVar(&b.orcCodec, "orc", "",
		"a codec, such as snappy: race ORC against Parquet, both so compressed, instead")
	flag.StringVar(&b.python, "python", "", "with -orc, a Python that has pyarrow, against which to race a scan")
	flag.StringVar(&b.from, "from", "",
		"with -orc, a folder of *.parquet and queries/*.sql, in place of the generated ones")
	flag.StringVar(&b.peers, "peers", "", "a Python that has polars, datafusion and chdb: race those instead")
	flag.StringVar(&b.without, "without", "", "heap or snappy: race builds that lack its optimisations instead")
	flag.StringVar(&b.setting, "set", "", "a setting for every run of mrq, as name=value")
	flag.Parse()
	b.dir = filepath.Join(*dir, fmt.Sprintf("mrq-bench-%g", *scale))
	if b.from != "" {
		b.dir = filepath.Join(*dir, "mrq-bench-"+filepath.Base(b.from))
	}
	b.mrq = filepath.Join(b.dir, "mrq")
	if err := b.run(*scale, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (b bench) run(scale float64, only []string) error {
	if b.nested {
		return b.raceOnNested(scale)
	}
	if b.warehouse {
		return b.raceOnWarehouse(scale)
	}
	if b.from != "" {
		return b.runFrom(only)
	}
	if err := generate(b.dir, scale, tables); err != nil {
		return err
	}
	if b.parquet {
		if err := b.copyToParquet(); err != nil {
			return err
		}
	}
	chosen := queries
	if len(only) > 0 {
		chosen = slices.DeleteFunc(slices.Concat(queries, namedQueries),
			func(q query) bool { return !slices.Contains(only, q.name) })
	}
	if err := buildMrq(b.mrq); err != nil {
		return err
	}
	if b.peers != "" {
		return b.raceWithPeers(chosen)
	}
	if b.orcCodec != "" {
		return b.raceORC(generatedWorkload(chosen))
	}
	if b.without != "" {
		return b.ablate(b.without, append(chosen, shortQuery))
	}
	if b.master != "" {
		return b.raceOnSpark(chosen)
	}
	fmt.Print("| query | mrq | DuckDB | speed-up | mrq's peak | DuckDB's peak |\n| --- | --: | --: | --: | --: | --: |\n")
	var logs float64
	for _, q := range chosen {
		costs, err := b.race(q, b.mrqCommand(q), b.duckdbCommand(q))
		if err != nil {
			return err
		}
		speedup := costs[1].seconds / costs[0].seconds
		logs += math.Log(speedup)
		fmt.Printf("| `%s` | %.2f s | %.2f s | %.1f | %d MB | %d MB |\n", q.name, costs[0].seconds, costs[1].seconds,
			speedup, costs[0].peakMB, costs[1].peakMB)
	}
	fmt.Printf("\nGeometric mean of the speed-ups: %.1f\n\n", math.Exp(logs/float64(len(chosen))))
	fmt.Print("| query | as planned | with | time | ratio |\n| --- | --: | --- | --: | --: |\n")
	for _, q := range chosen {
		for _, setting := range q.contrasts {
			costs, err := b.race(q, b.mrqCommand(q), b.mrqCommand(q, "--set", setting))
			if err != nil {
				return err
			}
			fmt.Printf("| `%s` | %.2f s | `%s` | %.2f s | %.1f |\n", q.name, costs[0].seconds, setting,
				costs[1].seconds, costs[1].seconds/costs[0].seconds)
		}
	}
	return nil
}

// command is a program that writes its answer as CSV to the given path, or else to standard output.
type command func(answer string) []string

func (b bench) mrqCommand(q query, flags ...string) command {
	declare := mrqTable
	if b.parquet {
		declare = mrqParquet
	}
	return b.mrqRunning(declarations(declare)+q.sql, flags...)
}

func (b bench) mrqRunning(script string, flags ...string) command {
	if b.setting != "" {
		flags = append([]string{"--set", b.setting}, flags...)
	}
	return func(string) []string {
		return append([]string{b.mrq, "--format", "csv", "-e", script}, flags...)
	}
}

func (b bench) duckdbCommand(q query) command {
	declare := duckdbTable
	if b.parquet {
		declare = duckdbParquet
	}
	return func(answer string) []string {
		return b.duckdbRunning(fmt.Sprintf("%s COPY (%s) TO '%s' (HEADER)", declarations(declare), q.sql, answer))
	}
}

func (b bench) duckdbRunning(script string) []string {
	return []string{b.duckdb, "-bail", "-cmd", "SET autoinstall_known_extensions = false", "-c", script}
}

type cost struct {
	seconds, cpuSeconds float64
	peakMB              int
}

// race has commands take turns, and returns the median costs of each if their answers agree.
func (b bench) race(q query, commands ...command) (medians []cost, _ error) {
	costs := make([][]cost, len(commands))
	digests := make([]uint64, len(commands))
	for run := range b.runs {
		for i, c := range commands {
			measured, err := b.measure(c)
			if err == nil && run == 0 {
				digests[i], err = digest(q.ordered(), filepath.Join(b.dir, answerFile))
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", q.name, err)
			}
			costs[i] = append(costs[i], measured)
		}
	}
	if slices.Min(digests) != slices.Max(digests) {
		return nil, fmt.Errorf("%s: the answers differ", q.name)
	}
	for _, each := range costs {
		medians = append(medians, cost{
			seconds:    median(each, func(c cost) float64 { return c.seconds }),
			cpuSeconds: median(each, func(c cost) float64 { return c.cpuSeconds }),
			peakMB:     median(each, func(c cost) int { return c.peakMB }),
		})
	}
	return medians, nil
}

func median[T int | float64](costs []cost, measure func(cost) T) T {
	var values []T
	for _, c := range costs {
		values = append(values, measure(c))
	}
	slices.Sort(values)
	return values[len(values)/2]
}

const answerFile = "answer.csv"

func (b bench) measure(c command) (cost, error) {
	out, err := os.Create(filepath.Join(b.dir, answerFile))
	if err != nil {
		return cost{}, err
	}
	args := c(answerFile)
	process := exec.Command(args[0], args[1:]...)
	process.Dir, process.Stdout, process.Stderr = b.dir, out, os.Stderr
	start := time.Now()
	if err := errors.Join(process.Run(), out.Close()); err != nil {
		return cost{}, err
	}
	peak := int(process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10)
	if runtime.GOOS == "darwin" {
		peak >>= 10 // it counts bytes, not kilobytes
	}
	cpu := process.ProcessState.UserTime() + process.ProcessState.SystemTime()
	return cost{time.Since(start).Seconds(), cpu.Seconds(), peak}, nil
}
