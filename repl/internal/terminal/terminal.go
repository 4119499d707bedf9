// Package terminal reads lines from a person, with editing and history.
package terminal

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/peterh/liner"
	"golang.org/x/term"
)

// ErrInterrupted is what ReadLine returns for Ctrl-C.
var ErrInterrupted = liner.ErrPromptAborted

// Terminal is standard input, where that is a terminal.
type Terminal struct {
	editor *liner.State  // nil if standard output is redirected, since liner draws there
	plain  *bufio.Reader // used in its place
}

// Open takes over the terminal until Close. The Tab key inserts what tab returns for the text
// before the cursor.
func Open(tab func(before string) string) *Terminal {
	if Width(os.Stdout) < 0 {
		return &Terminal{plain: bufio.NewReader(os.Stdin)}
	}
	editor := liner.NewLiner()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetWordCompleter(func(line string, pos int) (string, []string, string) {
		before := string([]rune(line)[:pos])
		return before, []string{tab(before)}, line[len(before):]
	})
	return &Terminal{editor: editor}
}

// Close puts the terminal back as it was.
func (t *Terminal) Close() error {
	if t.editor == nil {
		return nil
	}
	return t.editor.Close()
}

// ReadLine returns what is typed up to Enter, which is several lines if it came from the history.
// The error is io.EOF for Ctrl-D.
func (t *Terminal) ReadLine(prompt string) (string, error) {
	if t.editor != nil {
		line, err := t.editor.Prompt(prompt)
		return unfold(line), err
	}
	fmt.Fprint(os.Stderr, prompt)
	line, err := t.plain.ReadString('\n')
	return strings.TrimRight(line, "\r\n"), err
}

// Recall makes entry the next that the Up key brings back.
func (t *Terminal) Recall(entry string) {
	if t.editor != nil {
		t.editor.AppendHistory(fold(entry))
	}
}

// Width returns the columns of the terminal that w is: 0 if they are unknown, -1 if it is no terminal.
func Width(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return -1
	}
	width, _, _ := term.GetSize(int(file.Fd())) // zero on failure
	return width
}
