//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/creack/pty"
)

const (
	ctrlC = "\x03"
	ctrlD = "\x04"
	ctrlR = "\x12"
	up    = "\x1b[A"
	ready = "mrq> "

	asksForBrackets = "\x1b[?2004h" // around pastes; it comes before each prompt
	slow            = "SELECT sum(a.n * b.n * c.n) FROM numbers a, numbers b, numbers c;"
)

// person sits at a pseudo-terminal on which mrq runs.
type person struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	output chan string
	unread string
	seen   string // all before unread
}

func sitAt(t *testing.T, cmd *exec.Cmd) *person {
	t.Helper()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	must(t, err)
	t.Cleanup(func() { must(t, tty.Close()) })
	p := &person{t: t, cmd: cmd, tty: tty, output: make(chan string, 1024)}
	go func() {
		defer close(p.output)
		buffer := make([]byte, 4096)
		for n, err := tty.Read(buffer); err == nil; n, err = tty.Read(buffer) {
			p.output <- string(buffer[:n])
		}
	}()
	p.sees(ready)
	return p
}

// types sends keys, and then waits for each of texts in turn.
func (p *person) types(keys string, texts ...string) {
	p.t.Helper()
	_, err := p.tty.WriteString(keys)
	must(p.t, err)
	for _, text := range texts {
		p.sees(text)
	}
}

func (p *person) sees(text string) {
	p.t.Helper()
	for hung := time.After(20 * time.Second); !strings.Contains(p.unread, text); {
		select {
		case more, open := <-p.output:
			if p.unread += more; !open {
				p.t.Fatalf("mrq ended without showing %q, after:\n%s", text, p.unread)
			}
		case <-hung:
			p.t.Fatalf("mrq never showed %q, after:\n%s", text, p.unread)
		}
	}
	before, after, _ := strings.Cut(p.unread, text)
	p.seen, p.unread = p.seen+before+text, after
}

// pastes sends text as a terminal does, and then waits for each of texts in turn.
func (p *person) pastes(text string, texts ...string) {
	p.t.Helper()
	p.types("\x1b[200~"+strings.ReplaceAll(text, "\n", "\r")+"\x1b[201~", texts...)
}

func (p *person) neverSaw(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.seen, text) {
			p.t.Errorf("mrq showed %q, in:\n%q", text, p.seen)
		}
	}
}

// withFiles returns mrq, in a folder that also holds some files: a name, a content, and so on.
func withFiles(t *testing.T, files ...string) *exec.Cmd {
	t.Helper()
	cmd := command(t)
	for file := range slices.Chunk(files, 2) {
		must(t, os.WriteFile(filepath.Join(cmd.Dir, file[0]), []byte(file[1]), 0o644))
	}
	return cmd
}

func (p *person) leaves(keys string) {
	p.t.Helper()
	p.types(keys)
	must(p.t, p.cmd.Wait())
}

func TestThePromptOutlivesErrorsAndInterrupts(t *testing.T) {
	p := sitAt(t, command(t))
	p.types("SELECT ';' AS a,\r", "  -> ")
	p.types("\t6 * 7 AS b;\r", "│ ; │ 42 │", "1 row in", ready)
	p.types("SELECT nothing;\r", "error: ", "^", ready)
	p.types("SELECT 'abandoned\r", "  -> ")
	p.types("more", "more")
	p.types(ctrlC, "^C", ready)
	p.types("SELECT 1; "+slow+"\r", "1 row in")
	p.types(ctrlC, "cancelled", ready)
	p.types("SELECT 'a\tb' AS pasted;\r", `│ a\tb`, ready)
	p.leaves(ctrlD)
}

func TestAStatementThatWillNotStopCanBeLeft(t *testing.T) {
	p := sitAt(t, command(t))
	p.types("SELECT 1; SELECT regexp_matches(repeat('ab', 9000000), '(a|b){1000}c');\r", "1 row in")
	p.sees(" s\x1b[K") // the status line, which shows that the second statement is under way
	p.types(ctrlC, "still stopping")
	p.types(ctrlC)
	if err := p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("mrq ended with %v", err)
	}
}

func TestEditRunsWhatTheEditorLeaves(t *testing.T) {
	cmd := withFiles(t, "editor.sh", `printf 'new word? '; read word; test -n "$word" && sed "s/nothing/$word/" "$1" >edited && cp edited "$1"`)
	cmd.Env = append(cmd.Env, "EDITOR=sh editor.sh", "PATH="+os.Getenv("PATH"))
	p := sitAt(t, cmd)
	p.types("SELECT nothing\r  * 7 AS a;\r", "unknown column", ready)
	p.types(".timer off\r.edit\r", "new word? ")
	p.types("\r", "nothing was run", ready)
	p.types("\\e\r", "new word? ")
	p.types("6\r", "SELECT 6", "│ 42 │", ready)
	p.types(up+"\r", "│ 42 │", ready)
	p.leaves(ctrlD)
}

func TestDotCommands(t *testing.T) {
	p := sitAt(t, withFiles(t, "a b.sql", "CREATE EXTERNAL TABLE sevens LOCATION 'numbers.csv'"))
	p.types(".help\r", ".maxrows N", ready)
	p.types(".schema\r", "numbers (\r\n  n BIGINT\r\n)", ready)
	p.types(".schema numbers\r", "│ n      │ BIGINT │", ready)
	p.types("SELECT 1\r.quit\r", "a statement is still open", "  -> ")
	p.types("more", "more") // once a key shows, the editor has Ctrl-C too
	p.types(ctrlC, "^C", ready)
	p.types(".read 'a b.sql'\r.tables\r", "sevens", ready)
	p.types("SELECT n FROM sevens;\r", "⋮", "40 of 10,000 rows shown", ready)
	p.types(".maxrows 2\rSELECT n FROM sevens;\r", "2 of 10,000 rows shown", ready)
	p.types("\\x\r", `unknown command \x`, ready)
	p.types(".tiemr off\r", "did you mean .timer?", ready)
	p.types(".timer off\r.mode jsonl\rSELECT 1 AS a;\r", "{\"a\":1}\r\n"+asksForBrackets+ready)
	p.leaves(".quit\r")
}

func TestExplainFitsTheTerminal(t *testing.T) {
	p := sitAt(t, command(t))
	p.types("EXPLAIN ANALYZE PIVOT (SELECT n % 3 AS a, n % 7 AS b, n FROM numbers)\r", "  -> ")
	p.types("ON a USING sum(n);\r", "Job 1")
	p.seen = ""
	p.sees("Planning ran jobs")
	if !strings.Contains(p.seen, "…") || !strings.Contains(p.seen, "10,000 actual") {
		t.Errorf("no step was clipped, or a figure was:\n%s", p.seen)
	}
	for line := range strings.SplitSeq(p.seen, "\r\n") {
		if utf8.RuneCountInString(line) > 80 {
			t.Errorf("this is too wide: %s", line)
		}
	}
	p.sees(ready)
	p.leaves(ctrlD)
}

func TestDescribeListsEveryColumn(t *testing.T) {
	p := sitAt(t, command(t))
	p.types(".maxrows 2\rDESCRIBE SELECT 1 AS a, 2 AS b, 3 AS c;\r", "│ a ", "│ b ", "│ c ", ready)
	p.leaves(ctrlD)
}

func TestHistoryBringsBackAWholeStatementAfterARestart(t *testing.T) {
	first, second := command(t), command(t)
	second.Env = first.Env
	p := sitAt(t, first)
	p.types("SELECT 40 -- a comment\r+ 2 AS n;\r", "│ 42 │", ready)
	p.leaves(ctrlD)
	p = sitAt(t, second)
	p.types(up+"\r", "│ 42 │", ready)
	p.types("SELECT 1;\r", "1 row", ready)
	p.types(ctrlR+"comment\r", "│ 42 │", ready)
	p.leaves(ctrlD)
}

func TestRedirectedResultsHoldNoPrompts(t *testing.T) {
	cmd := command(t)
	var results strings.Builder
	cmd.Stdout = &results
	p := sitAt(t, cmd)
	p.leaves("SELECT 1 AS a;\r.quit\r")
	if results.String() != "a\n1\n" {
		t.Errorf("the results are %q", results.String())
	}
}

func TestASignalEndsAnIdlePrompt(t *testing.T) {
	p := sitAt(t, command(t))
	must(t, p.cmd.Process.Signal(syscall.SIGTERM))
	if got := statusOf(p.cmd.Wait()); got != 143 {
		t.Errorf("exit status %d, want 143", got)
	}
}
