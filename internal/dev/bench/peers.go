//go:build unix

package main

import (
	_ "embed"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

//go:embed peers.py
var peersScript string

// peersOf lists the engines that read each format.
var peersOf = map[string][]string{"parquet": {"Polars", "DataFusion", "ClickHouse"}, "orc": {"ClickHouse"}}

// raceWithPeers times mrq beside the engines of a Python. One that refuses a query, or answers it otherwise, is not
// timed on it.
func (b bench) raceWithPeers(chosen []query) error {
	format, prepare := "parquet", b.copyToParquet
	if b.orcCodec != "" {
		format, prepare = "orc", b.copyToORC
	}
	if err := prepare(); err != nil {
		return err
	}
	declared := declarations(func(t table) string {
		return fmt.Sprintf("CREATE EXTERNAL TABLE %s LOCATION '%[1]s.%s';", t.name, format)
	})
	peers := peersOf[format]
	fmt.Printf("| query | mrq | %s |\n| --- | --: |%s\n", strings.Join(peers, " | "), strings.Repeat(" --: |", len(peers)))
	logs, timed := make([]float64, len(peers)), make([]float64, len(peers))
	for _, q := range chosen {
		costs, err := b.race(q, b.mrqRunning(declared+q.sql))
		if err != nil {
			return err
		}
		want, err := digest(q.ordered(), filepath.Join(b.dir, answerFile))
		if err != nil {
			return err
		}
		fmt.Printf("| `%s` | %.2f s |", q.name, costs[0].seconds)
		for i, peer := range peers {
			seconds, failure := b.timePeer(peer, q, format, want)
			if failure != "" {
				fmt.Printf(" %s |", failure)
				continue
			}
			fmt.Printf(" %.2f s |", seconds)
			logs[i], timed[i] = logs[i]+math.Log(seconds/costs[0].seconds), timed[i]+1
		}
		fmt.Println()
	}
	fmt.Print("| mean speed-up | |")
	for i := range peers {
		fmt.Printf(" %.1f |", math.Exp(logs[i]/timed[i]))
	}
	fmt.Println()
	return nil
}

// timePeer returns a peer's median time, or else a word for why it has none.
func (b bench) timePeer(peer string, q query, format string, want uint64) (seconds float64, failure string) {
	answer := filepath.Join(b.dir, "answer-of-peer.csv")
	args := []string{"-c", peersScript, peer, q.sql, answer}
	for _, t := range tables {
		if strings.Contains(q.sql, t.name) {
			args = append(args, filepath.Join(b.dir, t.name+"."+format))
		}
	}
	var costs []cost
	for range b.runs {
		printed, err := exec.Command(b.peers, args...).Output()
		if err == nil {
			seconds, err = strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
		}
		if err != nil {
			return 0, "refused"
		}
		costs = append(costs, cost{seconds: seconds})
	}
	if got, err := digest(q.ordered(), answer); err != nil || got != want {
		return 0, "differs"
	}
	return median(costs, func(c cost) float64 { return c.seconds }), ""
}

// copyToORC has mrq write each table as one file.
func (b bench) copyToORC() error {
	for _, t := range tables {
		write := fmt.Sprintf("COPY %s TO '%[1]s.orc' (COMPRESSION '%s')", t.name, b.orcCodec)
		if err := os.RemoveAll(filepath.Join(b.dir, t.name+".orc")); err != nil {
			return err
		}
		if _, err := b.measure(b.mrqRunning(mrqTable(t) + write)); err != nil {
			return err
		}
	}
	return nil
}
