package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"
)

// Entry is a file that was found.
type Entry struct {
	Path    string
	Size    int64
	Version string   // changes with the contents, and is the same on every host; "" goes unchecked
	Folders []string // those between the folder that was named, or a glob's fixed start, and the file
}

// Resolve returns the path that location has when it is looked for in dir.
func Resolve(dir, location string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(location), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(location) || dir == "" || dir == "." {
		return location
	}
	return filepath.Join(dir, location)
}

func checkLocal(location string) error {
	if scheme, _, ok := strings.Cut(location, "://"); ok && !strings.ContainsAny(scheme, `/\.`) {
		return fmt.Errorf("%s: only local files are supported, not %s:// locations", location, scheme)
	}
	return nil
}

// Find lists, in order of name, the files of a file, folder or glob that is looked for in dir.
// If there is no such thing, the error is fs.ErrNotExist; an empty folder is no error.
func Find(ctx context.Context, dir, location string) ([]Entry, error) {
	if err := checkLocal(location); err != nil {
		return nil, err
	}
	path, f := Resolve(dir, location), finder{ctx: ctx}
	info, err := os.Stat(path)
	switch {
	case err == nil && !info.IsDir() && !info.Mode().IsRegular():
		return findPipe(ctx, path, info)
	case err == nil:
		err = f.visit(path, nil, nil)
		return f.found, err
	case !isPattern(location):
		return nil, describe("read", path, err)
	}
	parts := strings.Split(filepath.ToSlash(location), "/")
	fixed := slices.IndexFunc(parts, isPattern)
	root := Resolve(dir, strings.Join(append(parts[:fixed:fixed], "."), "/"))
	if err := f.visit(filepath.Clean(root), nil, parts[fixed:]); err != nil {
		return nil, err
	}
	if len(f.found) == 0 {
		return nil, fs.ErrNotExist
	}
	slices.SortFunc(f.found, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(f.found, func(a, b Entry) bool { return a.Path == b.Path }), nil
}

// FindStdin returns standard input as a file.
func FindStdin(ctx context.Context) ([]Entry, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return nil, errors.New("stdin is a terminal; pipe a file in, as in: cat x.csv | mrq -e 'SELECT * FROM stdin'")
	}
	size, err := drain(ctx, Stdin)
	return []Entry{{Path: Stdin, Size: size}}, err
}

func findPipe(ctx context.Context, path string, info fs.FileInfo) ([]Entry, error) {
	if path == os.DevNull {
		return []Entry{{Path: path}}, nil
	}
	if info.Mode()&fs.ModeDevice != 0 {
		return nil, fmt.Errorf("cannot read %s: it is a device, not a file or a pipe", path)
	}
	size, err := drain(ctx, path)
	return []Entry{{Path: path, Size: size}}, err
}

func isPattern(s string) bool { return strings.ContainsAny(s, "*?[") }

// hidden follows Hadoop, whose _SUCCESS, _temporary and .crc files are no part of a job's output.
func hidden(name string) bool {
	return name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=") || strings.HasPrefix(name, "~$")
}

type finder struct {
	ctx   context.Context
	found []Entry
}

// visit adds the files under path that match patterns, one for each level; with none left, all do.
func (f *finder) visit(path string, below, patterns []string) error {
	if err := f.ctx.Err(); err != nil {
		return err
	}
	info, err := os.Stat(path)
	switch {
	case len(patterns) > 0 && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)):
		return nil
	case err != nil:
		// Not wrapped: a dangling link must not pass for a table that isn't there.
		return errors.New(describe("read", path, err).Error())
	case info.IsDir():
		return f.descend(path, below, patterns)
	case info.Mode().IsRegular() && (len(patterns) == 0 || slices.Equal(patterns, []string{"**"})):
		f.found = append(f.found, Entry{Path: path, Size: info.Size(), Version: versionOf(info), Folders: below[:max(len(below)-1, 0)]})
	}
	return nil
}

func (f *finder) descend(path string, below, patterns []string) error {
	pattern, rest := "*", patterns
	if len(patterns) > 0 {
		pattern, rest = patterns[0], patterns[1:]
	}
	switch pattern {
	case "", ".", "..":
		return f.visit(filepath.Join(path, pattern), below, rest)
	case "**":
		if len(rest) > 0 {
			if err := f.descend(path, below, rest); err != nil {
				return err
			}
		}
		rest = patterns
	}
	children, err := os.ReadDir(path)
	if err != nil {
		return describe("read", path, err)
	}
	for _, child := range children {
		name := child.Name()
		matches, err := filepath.Match(pattern, name)
		if err != nil {
			return fmt.Errorf("%s is not a file, nor a valid pattern", pattern)
		}
		if !matches || hidden(name) && name[0] != pattern[0] {
			continue
		}
		if err := f.visit(filepath.Join(path, name), append(slices.Clip(below), name), rest); err != nil {
			return err
		}
	}
	return nil
}

// Child is a file or folder directly inside a folder.
type Child struct {
	Name   string
	Folder bool
}

// List returns what a folder holds, but for hidden files; nothing if it can't be read.
func List(dir string) []Child {
	entries, _ := os.ReadDir(filepath.Clean(dir))
	var children []Child
	for _, entry := range entries {
		child := Child{Name: entry.Name(), Folder: entry.IsDir()}
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(filepath.Join(dir, child.Name))
			child.Folder = err == nil && info.IsDir()
		}
		if child.Name[0] != '.' {
			children = append(children, child)
		}
	}
	return children
}
