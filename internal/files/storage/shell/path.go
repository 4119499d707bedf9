package shell

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"mrq/internal/files/storage"
	"mrq/internal/files/storage/internal/hadoop"
)

// item is a path on HDFS.
type item struct {
	cluster *hadoop.Cluster
	root    string // the cluster's URL, with no slash
	path    string
	status  *hadoop.Status // nil if nothing is there, or that is not yet known
}

func (i item) String() string { return i.root + i.path }

func (i item) child(name string) item {
	return item{cluster: i.cluster, root: i.root, path: path.Join(i.path, name)}
}

func (i item) isFolder() bool { return i.status != nil && i.status.IsFolder }

func (i item) fail(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", i, err)
}

var errMissing = errors.New("no such file or folder")

func (i item) stat(ctx context.Context) (_ item, err error) {
	i.status, err = i.cluster.Stat(ctx, i.path)
	return i, i.fail(err)
}

// checkParent refuses a path whose folder is not there.
func (i item) checkParent(ctx context.Context) error {
	parent, err := i.child("..").stat(ctx)
	if err == nil && !parent.isFolder() {
		err = parent.fail(errors.New("no such folder"))
	}
	return err
}

func (i item) children(ctx context.Context) (children []item, _ error) {
	listing, err := i.cluster.List(ctx, i.path)
	for _, status := range listing {
		if status.Name != "" { // or else a file itself was listed
			child := i.child(status.Name)
			child.status = status
			children = append(children, child)
		}
	}
	return children, i.fail(err)
}

// resolve returns what an argument stands for, without looking at it.
func (in *invocation) resolve(ctx context.Context, written string) (i item, err error) {
	if err := storage.Check(written); err != nil {
		return i, err
	}
	host, isQualified := "", storage.IsRemote(written)
	rest, isHDFS := strings.CutPrefix(storage.Resolve("", written), "hdfs://")
	switch {
	case isHDFS:
		host, i.path, _ = strings.Cut(rest, "/")
	case isQualified || strings.HasPrefix(written, "file:"):
		return i, fmt.Errorf("%s is not on HDFS", written)
	default:
		i.path = written
	}
	if host == "" {
		if host, err = hadoop.DefaultHost(); err != nil {
			return i, err
		}
	}
	if i.cluster, err = hadoop.Named(host); err != nil {
		return i, err
	}
	folder := "/"
	if !isQualified && !path.IsAbs(written) {
		if folder, err = i.cluster.Home(ctx); err != nil {
			return i, err
		}
	}
	i.root, i.path = "hdfs://"+host, path.Join(folder, i.path)
	if !isQualified {
		in.Qualified(written, i.String())
	}
	return i, nil
}

// expand returns what is at each of the paths, which may be globs. Unless mayLack, each must have something.
func (in *invocation) expand(ctx context.Context, paths []string, mayLack bool) (all []item, _ error) {
	for _, written := range paths {
		pattern, err := in.resolve(ctx, written)
		if err != nil {
			return nil, err
		}
		before := len(all)
		for _, choice := range choices(pattern.path) {
			root := item{cluster: pattern.cluster, root: pattern.root, path: "/"}
			matches, err := root.glob(ctx, strings.Split(path.Clean(choice), "/")[1:])
			if err != nil {
				return nil, err
			}
			all = append(all, matches...)
		}
		if len(all) == before && !mayLack {
			return nil, pattern.fail(errMissing)
		}
	}
	return all, nil
}

// choices spells out each {a,b} of a glob.
func choices(glob string) []string {
	var commas []int
	depth, open := 0, 0
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				open = i
			}
		case c == ',' && depth == 1:
			commas = append(commas, i)
		case c == '}' && depth > 1:
			depth--
		case c == '}' && depth == 1:
			var all []string
			from := open + 1
			for _, to := range append(commas, i) {
				all = append(all, choices(glob[:open]+glob[from:to]+glob[i+1:])...)
				from = to + 1
			}
			return all
		}
	}
	return []string{glob}
}

// glob follows Hadoop's rules and not those of a table: a wildcard matches hidden names too, and only one level.
func (i item) glob(ctx context.Context, patterns []string) (matches []item, err error) {
	for ; len(patterns) > 0 && !strings.ContainsAny(patterns[0], `*?[\`); patterns = patterns[1:] {
		i = i.child(patterns[0])
	}
	if len(patterns) == 0 {
		if i.status == nil {
			i, err = i.stat(ctx)
		}
		if i.status == nil {
			return nil, err
		}
		return []item{i}, nil
	}
	pattern := strings.ReplaceAll(patterns[0], "[!", "[^")
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, fmt.Errorf("%s is not a valid pattern", patterns[0])
	}
	children, err := i.children(ctx)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, child := range children {
		if isMatch, _ := path.Match(pattern, child.status.Name); !isMatch {
			continue
		}
		below, err := child.glob(ctx, patterns[1:])
		if err != nil {
			return nil, err
		}
		matches = append(matches, below...)
	}
	return matches, nil
}
