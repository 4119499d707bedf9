package terminal

import (
	"bytes"
	"fmt"
	"io"
	"sync/atomic"
)

// A terminal that has been asked to puts a paste in brackets.
const (
	bracketPastes, stopBracketing = "\x1b[?2004h", "\x1b[?2004l"
	pasteBegins, pasteEnds        = "\x1b[200~", "\x1b[201~"
)

// pasteMark goes before a tab that was pasted. It is a noncharacter, which no text should hold.
const pasteMark = "\uFDD0"

// keyboard stands between the terminal and liner, which can't tell a pasted tab from the Tab key.
// It marks the pasted ones. It also hands over only a line at a time, so that the rest of a paste
// can be dropped. A nil keyboard does nothing.
type keyboard struct {
	from    io.Reader
	to      io.WriteCloser
	wanted  chan struct{}
	dropped atomic.Bool

	held    []byte // read, and not yet handed over
	pasting bool
}

func newKeyboard(from io.Reader, to io.WriteCloser) *keyboard {
	k := &keyboard{from: from, to: to, wanted: make(chan struct{}, 1)}
	go k.serve()
	return k
}

func (k *keyboard) requestLine() {
	if k == nil {
		return
	}
	select {
	case k.wanted <- struct{}{}:
	default:
	}
}

func (k *keyboard) drop() {
	if k != nil {
		k.dropped.Store(true)
	}
}

func (k *keyboard) close() {
	if k != nil {
		close(k.wanted)
		fmt.Print(stopBracketing)
	}
}

// serve ends liner's input when the terminal's does.
func (k *keyboard) serve() {
	defer func() { _ = k.to.Close() }()
	buffer := make([]byte, 1<<16)
	for range k.wanted {
		if k.dropped.Swap(false) {
			k.held, k.pasting = nil, false
		}
		for ended := false; !ended; {
			var keys []byte
			if keys, ended = k.take(); len(keys) == 0 {
				n, err := k.from.Read(buffer)
				if err != nil {
					return
				}
				k.held = append(k.held, buffer[:n]...)
				continue
			}
			if ended && len(k.wanted) > 0 {
				<-k.wanted // made after a Ctrl-D, and met by this same line
			}
			if _, err := k.to.Write(keys); err != nil {
				return
			}
		}
	}
}

// take returns the held keys up to one that ends the line, and whether there was one.
func (k *keyboard) take() (keys []byte, ended bool) {
	const ctrlC = 3
	skip := func(prefix string) (found bool) {
		k.held, found = bytes.CutPrefix(k.held, []byte(prefix))
		return found
	}
	for len(k.held) > 0 && !ended {
		switch {
		case skip(pasteBegins):
			k.pasting = true
		case skip(pasteEnds):
			k.pasting = false
		case k.pasting && len(k.held) < len(pasteEnds) && bytes.HasPrefix([]byte(pasteEnds), k.held):
			return keys, false // the rest of the bracket is on its way
		case skip("\r\n"):
			keys, ended = append(keys, '\r'), true
		default:
			key := k.held[0]
			// Without brackets, a paste shows in that more text came in the same instant.
			if k.held = k.held[1:]; key == '\t' && (k.pasting || len(bytes.TrimLeft(k.held, "\t")) > 0) {
				keys = append(keys, pasteMark...)
			}
			keys, ended = append(keys, key), key == '\r' || key == '\n' || key == ctrlC
		}
	}
	return keys, ended
}
