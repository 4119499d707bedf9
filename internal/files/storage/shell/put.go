package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"mrq/internal/files/storage"
)

// upload is a local file or folder, and where it goes.
type upload struct {
	from     string
	to       item
	isFolder bool
}

func (in *invocation) put(ctx context.Context) error {
	last := len(in.paths) - 1
	sources, err := in.localPaths(in.paths[:last])
	if err != nil {
		return err
	}
	target, err := in.resolve(ctx, in.paths[last])
	if err == nil {
		target, err = target.stat(ctx)
	}
	switch {
	case err != nil || target.isFolder():
	case len(sources) > 1 || strings.HasSuffix(in.paths[last], "/") || in.paths[last] == ".":
		err = target.fail(errors.New("no such folder"))
	default:
		err = target.checkParent(ctx)
	}
	plan := uploads{mayReplace: in.flags["-f"], planned: map[string]bool{}}
	for i := 0; err == nil && i < len(sources); i++ {
		to := target
		if target.isFolder() {
			to = target.child(filepath.Base(sources[i]))
		}
		err = plan.add(ctx, sources[i], to)
	}
	for i := 0; err == nil && i < len(plan.list); i++ {
		err = plan.list[i].run(ctx)
	}
	return err
}

// localPaths finds each path or glob in the first folder that has it.
func (in *invocation) localPaths(written []string) (all []string, _ error) {
	for _, pattern := range written {
		if storage.IsRemote(storage.WithoutFileScheme(pattern)) {
			return nil, errors.New("only local files can be put; COPY and LOAD DATA take others")
		}
		before := len(all)
		for i := 0; i < len(in.Dirs) && len(all) == before; i++ {
			name, err := filepath.Abs(storage.Resolve(in.Dirs[i], storage.WithoutFileScheme(pattern)))
			if err != nil {
				return nil, err
			}
			if _, err := os.Stat(name); err == nil {
				all = append(all, name)
				break
			}
			for _, choice := range choices(name) {
				matches, _ := filepath.Glob(choice)
				all = append(all, matches...)
			}
		}
		if len(all) == before {
			return nil, fmt.Errorf("%s: %w", pattern, errMissing)
		}
	}
	return all, nil
}

// uploads is what one command is to do, with each folder before what it holds.
type uploads struct {
	mayReplace bool
	list       []upload
	planned    map[string]bool
}

func (u *uploads) add(ctx context.Context, from string, to item) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	switch to, err = to.stat(ctx); {
	case err != nil:
		return err
	case to.status != nil && to.isFolder() != info.IsDir():
		return to.fail(errors.New("a file and a folder can't replace each other"))
	case !info.IsDir() && !u.mayReplace && (to.status != nil || u.planned[to.path]):
		return to.fail(errors.New("it exists already, and only -f replaces it"))
	}
	u.list, u.planned[to.path] = append(u.list, upload{from, to, info.IsDir()}), true
	if !info.IsDir() {
		return nil
	}
	children, err := os.ReadDir(from)
	for i := 0; err == nil && i < len(children); i++ {
		err = u.add(ctx, filepath.Join(from, children[i].Name()), to.child(children[i].Name()))
	}
	return err
}

func (u upload) run(ctx context.Context) error {
	if u.isFolder {
		return storage.MakeFolder(ctx, u.to.String())
	}
	from, err := os.Open(u.from)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	to, err := storage.Create(ctx, u.to.String())
	if err != nil {
		return err
	}
	defer to.Abort()
	if _, err := io.Copy(to, from); err != nil {
		return err
	}
	return to.Commit()
}
