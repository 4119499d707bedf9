package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxScriptBytes stops an endless pipe, or a data file given by mistake, from taking all memory.
const maxScriptBytes = 256 << 20

// RunFile runs the script at path, or on standard input if path is "-". Tables that are not in the
// working folder are looked for beside the script.
func (sh *Shell) RunFile(ctx context.Context, path string) error {
	script, err := interruptible(ctx, func() (string, error) { return readScript(path) })
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read the script %s: %w", path, cause.Err)
	} else if err != nil {
		return err
	}
	if path != "-" {
		sh.session.SetScriptDir(filepath.Dir(path))
		defer sh.session.SetScriptDir("")
	}
	return sh.Run(ctx, script)
}

func readScript(path string) (_ string, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return "", err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
	}
	// Windows' tools often save text as UTF-16, with a byte order mark.
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	script, err := io.ReadAll(io.LimitReader(decoded, maxScriptBytes+1))
	if len(script) > maxScriptBytes {
		return "", fmt.Errorf("the script is over %d MB; to query a file, name it in FROM", maxScriptBytes>>20)
	}
	return string(script), err
}

// interruptible returns what read does, unless ctx ends first. A read of a terminal or a pipe cannot
// be cancelled, so it is then left waiting.
func interruptible(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
