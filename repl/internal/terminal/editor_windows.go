package terminal

import (
	"os"

	"github.com/peterh/liner"
	"golang.org/x/sys/windows"
)

// newEditor returns no keyboard, since liner reads the console's events here, and not its bytes.
func newEditor() (*liner.State, *keyboard, error) { return liner.NewLiner(), nil, nil }

// enableEscapes asks a console to obey escape sequences, and reports whether it will.
func enableEscapes(console *os.File) bool {
	var mode uint32
	handle := windows.Handle(console.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
