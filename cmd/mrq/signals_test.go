//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// endless streams a trillion rows, so only something outside can end it.
const endless = "SELECT a.n, b.n, c.n FROM numbers a, numbers b, numbers c;"

// command returns mrq, ready to run in a new folder that holds the table numbers and is its home.
func command(t *testing.T, arguments ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "mrq", arguments...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "TERM=xterm", "NO_COLOR=1"}
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "numbers.csv"), []byte("n\n"+strings.Repeat("7\n", 10_000)), 0o644))
	return cmd
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startAndRead starts cmd and waits for its first line on the pipe that open makes.
func startAndRead(t *testing.T, cmd *exec.Cmd, open func() (io.ReadCloser, error)) io.ReadCloser {
	t.Helper()
	pipe, err := open()
	must(t, err)
	must(t, cmd.Start())
	_, err = bufio.NewReader(pipe).ReadString('\n')
	must(t, err)
	return pipe
}

func TestAClosedPipeEndsTheRunQuietly(t *testing.T) {
	for _, format := range []string{"csv", "table"} {
		cmd := command(t, "--format", format, "-e", endless)
		var messages strings.Builder
		cmd.Stderr = &messages
		must(t, startAndRead(t, cmd, cmd.StdoutPipe).Close())
		if err := cmd.Wait(); err != nil || messages.Len() > 0 {
			t.Errorf("%s: %v, with the messages %q", format, err, messages.String())
		}
	}
}

func TestASignalEndsTheRunAndLeavesNoFile(t *testing.T) {
	for signal, want := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		// The notice of the first statement shows that the output file is open.
		cmd := command(t, "-o", "out.tsv", "-e", "SELECT * FROM 'words.txt'; SELECT sum(a.n * b.n * c.n) FROM numbers a, numbers b, numbers c")
		must(t, os.WriteFile(filepath.Join(cmd.Dir, "words.txt"), []byte("a\tb\nc\td\n"), 0o644))
		startAndRead(t, cmd, cmd.StderrPipe)
		must(t, cmd.Process.Signal(signal))
		if got := statusOf(cmd.Wait()); got != want {
			t.Errorf("%v: exit status %d, want %d", signal, got, want)
		}
		if files, err := os.ReadDir(cmd.Dir); err != nil || len(files) != 2 {
			t.Errorf("%v left %v, %v", signal, files, err)
		}
	}
}
