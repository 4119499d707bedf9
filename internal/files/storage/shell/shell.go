// Package shell runs the commands of Hadoop's shell that Hive scripts use: -ls, -mkdir, -put and -rm.
//
// As in Hadoop, a path with no scheme is in the default file system, and a relative one is in the user's home there.
// So no command changes a local file. Each checks all of its arguments before it changes anything.
package shell

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Shell is what a command needs of its session.
type Shell struct {
	Dirs []string // where -put looks for local files
	// Qualified is told what a path with no scheme was taken for.
	Qualified func(written, location string)
}

// invocation is one command, as it was given.
type invocation struct {
	Shell
	flags map[string]bool
	paths []string
	rows  [][]string
}

type command struct {
	flags      []string
	leastPaths int
	usage      string // of the paths
	run        func(*invocation, context.Context) error
}

var commands = map[string]command{
	"-ls":    {[]string{"-R", "-d", "-h", "-C"}, 0, "[PATH ...]", (*invocation).list},
	"-mkdir": {[]string{"-p"}, 1, "PATH ...", (*invocation).makeFolders},
	"-put":   {[]string{"-f"}, 2, "LOCAL ... PATH", (*invocation).put},
	"-rm":    {[]string{"-f", "-r", "-R", "-skipTrash"}, 1, "PATH ...", (*invocation).remove},
}

// aliases has the other names of commands, and the flags that those imply.
var aliases = map[string][]string{"-rmr": {"-rm", "-r"}, "-lsr": {"-ls", "-R"}, "-copyFromLocal": {"-put"}}

// Run runs a command, whose name is the first word. The columns are nil unless it gives rows.
func (s Shell) Run(ctx context.Context, words []string) (columns []string, rows [][]string, _ error) {
	if meaning, ok := aliases[words[0]]; ok {
		words = slices.Concat(meaning, words[1:])
	}
	name := words[0]
	c, ok := commands[name]
	if !ok {
		return nil, nil, fmt.Errorf("dfs %s is not supported; mrq has %s", name,
			strings.Join(slices.Sorted(maps.Keys(commands)), ", "))
	}
	in := &invocation{Shell: s, flags: map[string]bool{}, paths: words[1:]}
	usage := fmt.Sprintf("it takes [%s] %s", strings.Join(c.flags, "] ["), c.usage)
	for ; len(in.paths) > 0 && strings.HasPrefix(in.paths[0], "-"); in.paths = in.paths[1:] {
		if !slices.Contains(c.flags, in.paths[0]) {
			return nil, nil, fmt.Errorf("dfs %s %s is not supported; %s", name, in.paths[0], usage)
		}
		in.flags[in.paths[0]] = true
	}
	if len(in.paths) < c.leastPaths || slices.Contains(in.paths, "") {
		return nil, nil, fmt.Errorf("dfs %s lacks a path; %s", name, usage)
	}
	if err := c.run(in, ctx); err != nil {
		return nil, nil, fmt.Errorf("dfs %s: %w", name, err)
	}
	if name == "-ls" {
		return in.columns(), in.rows, nil
	}
	return nil, nil, nil
}
