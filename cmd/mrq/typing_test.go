//go:build unix

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"
)

const orders = "order_id,amount,unit price\n1,20,3\n2,22,4\n"

func TestTabCompletesEachKindOfWord(t *testing.T) {
	p := sitAt(t, withFiles(t, "orders.csv", orders, "six.sql", "SELECT 6 AS six"))
	// A tab with more keys behind it counts as pasted, so each is sent alone and waited for.
	for _, steps := range [][]string{
		{"sel\t", "select", " coale\t", "coalesce(", "amo\t", "amount", ", 21) fr\t", "from", " ord\t", "orders", ";\r", " 22 │"},
		{"FROM 'or\t", "'orders.csv'", " WHERE unit\t", "`unit price`", " = 4;\r", "1 row"},
		{"SET join_s\t", "join_strategy", " = sk\t", "skew", "; SHOW join_strategy;\r", "│ skew"},
		{".rea\t", ".read", " si\t", "six.sql", "\r", "│   6 │"},
		{"FROM orders o WHERE o.\t", "order_id      amount        `unit price`", ctrlC, "^C"},
	} {
		for i := 0; i < len(steps); i += 2 {
			p.types(steps[i], steps[i+1])
		}
		p.sees("\n" + asksForBrackets + ready)
	}
	p.neverSaw("error")
	p.leaves(ctrlD)
}

func TestAPastedScriptRunsAsWritten(t *testing.T) {
	p := sitAt(t, withFiles(t, "orders.csv", orders))
	p.pastes("-- it's a report;\nSELECT\n\tsum(amount)\t\tAS a,\n\t'x\ty' AS b\nFROM\torders;\n\n.mode csv\nSELECT 7 AS c",
		`│ 42 │ x\ty │`, "SELECT 7 AS c")
	p.types(";\r", "c\r\n7\r\n", ready)

	p.pastes("SELECT count(*) AS n FROM orders WHERE amount IN ("+strings.Repeat("0,\t", 50_000)+"22)", "⟦paste 1, 150 kB⟧")
	p.types(" OR order_id = 1;\r", "n\r\n2\r\n", ready)
	p.neverSaw("error", "0,")
	p.leaves(ctrlD)
}

func TestCancellingDropsTheRestOfAPaste(t *testing.T) {
	p := sitAt(t, command(t))
	p.pastes("SELECT 1; "+slow+"\nSELECT 'never';\n", "1 row in")
	p.types(ctrlC, "cancelled", ready)
	p.types("SELECT 6 * 7 AS n;\r", "│ 42 │", ready)
	p.neverSaw("never")
	p.leaves(ctrlD)
}

func TestTheEditorTakesBackATerminalThatAShellHasReset(t *testing.T) {
	master, fresh, err := pty.Open()
	must(t, err)
	usual, err := term.GetState(int(fresh.Fd()))
	must(t, errors.Join(err, fresh.Close(), master.Close()))

	p := sitAt(t, command(t))
	p.types("SELECT 1; "+slow+"\r", "1 row in")
	must(t, term.Restore(int(p.tty.Fd()), usual))
	p.types(ctrlC, "cancelled", ready)
	p.types("summ\t", "summarize") // which a terminal that waits for whole lines would not show
	p.types(ctrlC, "^C", ready)
	p.leaves(ctrlD)
}

func TestOutputGathersWholeResults(t *testing.T) {
	cmd := withFiles(t, "orders.csv", orders)
	p := sitAt(t, cmd)
	p.types(".output out.csv\r", "as csv", ready)
	p.types("SELECT amount * 9223372036854775807 AS a FROM orders;\r", "error: ", ready)
	p.types("SELECT sum(amount) AS a FROM orders;\r.output\rSELECT a + 1 AS b FROM 'out.csv';\r", "│ 43 │", ready)
	p.types(".output last.jsonl\rSELECT 1 AS a;\r", " s\r\n", ready)
	p.leaves(ctrlD)
	if text, err := os.ReadFile(filepath.Join(cmd.Dir, "last.jsonl")); string(text) != "{\"a\":1}\n" {
		t.Errorf("leaving the prompt left %q, %v", text, err)
	}
}
