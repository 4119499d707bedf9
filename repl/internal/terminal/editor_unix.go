//go:build !windows

package terminal

import (
	"os"

	"github.com/peterh/liner"
)

// newEditor returns a liner that gets its keys through a keyboard. Liner takes no reader: it keeps what
// os.Stdin is when it is made, and sets the terminal's modes through descriptor 0.
func newEditor() (*liner.State, *keyboard, error) {
	filtered, feed, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	stdin := os.Stdin
	os.Stdin = filtered
	editor := liner.NewLiner()
	os.Stdin = stdin
	return editor, newKeyboard(stdin, feed), nil
}

func enableEscapes(*os.File) bool { return true }
