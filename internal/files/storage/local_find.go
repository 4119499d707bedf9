package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Resolve returns the path that location has when it is looked for in dir.
func Resolve(dir, location string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(location), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if IsRemote(location) {
		return qualified(location)
	}
	if filepath.IsAbs(location) || dir == "" || dir == "." {
		return location
	}
	return filepath.Join(dir, location)
}

func (local) find(ctx context.Context, dir, location string) ([]Entry, error) {
	path, f := Resolve(dir, location), finder{ctx: ctx}
	info, err := os.Stat(path)
	switch {
	case err == nil && !info.IsDir() && !info.Mode().IsRegular():
		return findPipe(ctx, path, info)
	case err == nil:
		err = f.visit(path, nil, nil)
		return allowGrowth(f.found), err
	case !isPattern(location):
		return nil, describe("read", path, err)
	}
	parts := strings.Split(filepath.ToSlash(location), "/")
	fixed := slices.IndexFunc(parts, isPattern)
	if err := checkPatterns(parts[fixed:]); err != nil {
		return nil, err
	}
	root := Resolve(dir, strings.Join(append(parts[:fixed:fixed], "."), "/"))
	if err := f.visit(filepath.Clean(root), nil, parts[fixed:]); err != nil {
		return nil, err
	}
	matches, err := inOrder(f.found)
	return allowGrowth(matches), err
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
		f.found = append(f.found, Entry{
			Path: path, Size: info.Size(), Version: stampOf(info).String(), Folders: below[:max(len(below)-1, 0)],
		})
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
		if !matchesName(pattern, name) {
			continue
		}
		if err := f.visit(filepath.Join(path, name), append(slices.Clip(below), name), rest); err != nil {
			return err
		}
	}
	return nil
}

// List returns what a local folder holds, but for hidden files; nothing if it can't be read.
func List(dir string) []Child {
	children, _ := local{}.children(context.Background(), filepath.Clean(dir))
	return slices.DeleteFunc(children, func(c Child) bool { return c.Name[0] == '.' })
}

func (local) children(_ context.Context, dir string) (children []Child, _ error) {
	dir = Resolve("", dir)
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		child := Child{Name: entry.Name(), Folder: entry.IsDir()}
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(filepath.Join(dir, child.Name))
			child.Folder = err == nil && info.IsDir()
		}
		children = append(children, child)
	}
	return children, err
}

func (local) stat(_ context.Context, path string) (Kind, error) {
	path = Resolve("", path)
	info, err := os.Stat(path)
	if err != nil { // which reading or writing will report
		return Nothing, nil
	}
	if info.IsDir() {
		return AFolder, nil
	}
	if target, err := followLinks(path); err == nil && !isDescriptor(target) && info.Mode().IsRegular() {
		return AFile, nil
	}
	return Nothing, nil
}
