//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

const (
	ctrlC = "\x03"
	ctrlD = "\x04"
	up    = "\x1b[A"
	ready = "mrq> "
)

// person sits at a pseudo-terminal on which mrq runs.
type person struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	output chan string
	unread string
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
	for hung := time.After(time.Minute); !strings.Contains(p.unread, text); {
		select {
		case more, open := <-p.output:
			if p.unread += more; !open {
				p.t.Fatalf("mrq ended without showing %q, after:\n%s", text, p.unread)
			}
		case <-hung:
			p.t.Fatalf("mrq never showed %q, after:\n%s", text, p.unread)
		}
	}
	_, p.unread, _ = strings.Cut(p.unread, text)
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
	p.types("SELECT 'begun' || '!'; SELECT sum(a.n * b.n * c.n) FROM numbers a, numbers b, numbers c;\r", "1 row in")
	p.types(ctrlC, "cancelled", ready)
	p.types("SELECT 'a\tb' AS pasted;\r", `│ a\tb`, ready)
	p.leaves(ctrlD)
}

func TestDotCommands(t *testing.T) {
	cmd := command(t)
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "a b.sql"), []byte("CREATE EXTERNAL TABLE sevens LOCATION 'numbers.csv'"), 0o644))
	p := sitAt(t, cmd)
	p.types(".help\r", ".maxrows N", ready)
	p.types(".read 'a b.sql'\r.tables\r", "sevens", ready)
	p.types("SELECT n FROM sevens;\r", "⋮", "40 of 10,000 rows shown", ready)
	p.types(".maxrows 2\rSELECT n FROM sevens;\r", "2 of 10,000 rows shown", ready)
	p.types(".tiemr off\r", "did you mean .timer?", ready)
	p.types(".timer off\r.mode jsonl\rSELECT 1 AS a;\r", "{\"a\":1}\r\n"+ready)
	p.leaves(".quit\r")
}

func TestHistoryBringsBackAWholeStatementAfterARestart(t *testing.T) {
	first, second := command(t), command(t)
	second.Env = first.Env
	p := sitAt(t, first)
	p.types("SELECT 40 -- a comment\r+ 2 AS n;\r", "│ 42 │", ready)
	p.leaves(ctrlD)
	p = sitAt(t, second)
	p.types(up+"\r", "│ 42 │", ready)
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
