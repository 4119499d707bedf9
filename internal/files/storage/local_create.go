package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"mrq/internal/files/scratch"
)

type localOutput struct {
	file   *os.File
	path   string // as the user spelled it
	target string // with links followed; "" for a device or pipe, which is written in place
	draft  string // its hidden name until then; "" while it has none
	size   int64
	done   bool

	isTemporary bool            // it need not outlast a crash
	pieces      *scratch.Folder // see Assembler
}

// maxLinks is the longest chain of symbolic links that is followed, as in Linux.
const maxLinks = 40

// create keeps the permissions of a file that it replaces. A symbolic link is followed, and a device
// or pipe is written directly, as the shell's > does.
func (local) create(_ context.Context, path string) (Output, error) {
	resolved := Resolve("", path)
	scratch.Sweep(filepath.Dir(resolved), draftPattern)
	return createLocal(path, resolved)
}

func createLocal(shown, path string) (Output, error) {
	out := &localOutput{path: shown}
	if err := out.open(path); err != nil {
		out.Abort()
		return nil, describe("write", shown, err)
	}
	return out, nil
}

func (o *localOutput) open(path string) error {
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	old, err := os.Stat(target)
	exists := err == nil
	if isDescriptor(target) || exists && !old.Mode().IsRegular() {
		o.file, err = os.OpenFile(target, os.O_WRONLY|os.O_APPEND, 0)
		return err
	}
	mode := fs.FileMode(0o666)
	if exists {
		// A rename would get round the permissions of a read-only file.
		probe, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_ = probe.Close()
		mode = old.Mode().Perm()
	}
	if o.target, o.file = target, openUnnamed(filepath.Dir(target), mode); o.file == nil {
		o.draft = draftName(target)
		o.file, err = os.OpenFile(o.draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
	}
	if !exists {
		return nil
	}
	return o.file.Chmod(mode) // undoes the umask
}

// draftPattern names drafts. They are hidden, so that no table includes them.
var draftPattern = scratch.Pattern{Prefix: ".mrq-", Suffix: ".tmp"}

func isDraftName(name string) bool {
	return strings.HasPrefix(name, draftPattern.Prefix) && strings.HasSuffix(name, draftPattern.Suffix)
}

// draftName is beside target, so that a rename is atomic.
func draftName(target string) string {
	return filepath.Join(filepath.Dir(target), draftPattern.NewName())
}

// isDescriptor reports whether path stands for a file that is already open, as /dev/stdout does.
func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
}

// followLinks returns the file that writing to path would reach, which need not exist.
func followLinks(path string) (string, error) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		link, err := os.Readlink(path)
		if err != nil || isDescriptor(path) {
			return path, nil
		}
		path = link
		if !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
	return "", syscall.ELOOP
}

func (o *localOutput) Write(p []byte) (int, error) {
	n, err := o.file.Write(p)
	o.size += int64(n)
	if err != nil {
		err = describe("write", o.path, err)
	}
	return n, err
}

func (o *localOutput) Mark() (undo func() error) {
	size := o.size
	return func() error { return o.rewind(size) }
}

func (o *localOutput) rewind(size int64) error {
	if size == o.size {
		return nil
	}
	if o.target == "" {
		return describe("rewind", o.path, errors.ErrUnsupported)
	}
	_, err := o.file.Seek(size, io.SeekStart)
	if o.size, err = size, cmp.Or(err, o.file.Truncate(size)); err != nil {
		return describe("write", o.path, err)
	}
	return nil
}

// Commit puts the file in its place, once its bytes are on the disk.
func (o *localOutput) Commit() error {
	if o.done {
		return describe("write", o.path, fs.ErrClosed)
	}
	if err := o.publish(); err != nil {
		o.Abort()
		return describe("write", o.path, err)
	}
	o.done = true
	o.removePieces()
	return nil
}

func (o *localOutput) publish() error {
	if o.target == "" {
		return o.file.Close()
	}
	var err error
	if !o.isTemporary {
		err = o.file.Sync()
	}
	if err == nil && o.draft == "" {
		o.draft = draftName(o.target)
		err = nameUnnamed(o.file, o.draft)
	}
	if err = cmp.Or(err, o.file.Close()); err != nil {
		return err
	}
	return os.Rename(o.draft, o.target)
}

func (o *localOutput) Abort() {
	if o.done || o.file == nil {
		return
	}
	o.done = true
	o.removePieces()
	_ = o.file.Close()
	if o.draft != "" {
		_ = os.Remove(o.draft)
	}
}
