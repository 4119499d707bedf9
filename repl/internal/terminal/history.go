package terminal

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/peterh/liner"
)

// newline stands for a line break in the editor and in the history file, which both have one line
// to an entry. A space would not do: it would change a string, and let a comment swallow what follows.
const newline = "␤"

func fold(entry string) string  { return strings.ReplaceAll(entry, "\n", newline) }
func unfold(line string) string { return strings.ReplaceAll(line, newline, "\n") }

// private keeps the history from other users, since statements quote data.
const private = 0o600

// History is the path of a file of past entries. Entries are appended one by one, so several
// prompts can share it and a crash loses nothing.
type History string

// Load returns the latest entries, oldest first, and trims the file if it has far more.
func (h History) Load() ([]string, error) {
	text, err := os.ReadFile(string(h))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	latest := lines[max(len(lines)-liner.HistoryLimit, 0):]
	if len(lines) > 2*len(latest) {
		err = os.WriteFile(string(h), []byte(strings.Join(latest, "\n")+"\n"), private)
	}
	for i, line := range latest {
		latest[i] = unfold(line)
	}
	return latest, err
}

// Append adds an entry.
func (h History) Append(entry string) (err error) {
	file, err := os.OpenFile(string(h), os.O_WRONLY|os.O_APPEND|os.O_CREATE, private)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Mode().Perm() != private {
		if err := file.Chmod(private); err != nil {
			return err
		}
	}
	_, err = file.WriteString(fold(entry) + "\n")
	return err
}
