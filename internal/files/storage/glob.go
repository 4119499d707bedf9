package storage

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A glob is a list of patterns, one for each level. A folder that it matches brings all that it holds.

func isPattern(s string) bool { return strings.ContainsAny(s, "*?[") }

func checkPatterns(patterns []string) error {
	// Each ** multiplies the ways in which a path can match.
	const mostDescents = 4
	descents := 0
	for _, pattern := range patterns {
		if pattern == "**" {
			descents++
			if descents > mostDescents {
				return fmt.Errorf("a glob can have ** at most %d times", mostDescents)
			}
		}
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%s is not a file, nor a valid pattern", pattern)
		}
	}
	return nil
}

// hidden follows Hadoop, whose _SUCCESS, _temporary and .crc files are no part of a job's output.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=") ||
		strings.HasPrefix(name, "~$")
}

// matchesName has a hidden name match only a pattern that begins as it does.
func matchesName(pattern, name string) bool {
	matches, _ := path.Match(pattern, name)
	return matches && (!hidden(name) || name[0] == pattern[0])
}

// matchesPath reports whether a glob has the file that some names lead to.
func matchesPath(patterns, names []string) bool {
	switch {
	case len(patterns) == 0:
		return !slices.ContainsFunc(names, hidden)
	case len(names) == 0:
		return slices.Equal(patterns, []string{"**"})
	case patterns[0] == "":
		return matchesPath(patterns[1:], names)
	case patterns[0] == "**":
		return matchesPath(patterns[1:], names) || !hidden(names[0]) && matchesPath(patterns, names[1:])
	}
	return matchesName(patterns[0], names[0]) && matchesPath(patterns[1:], names[1:])
}

// mayLeadToMatch reports whether a glob may have files below the folder that some names lead to.
func mayLeadToMatch(patterns, names []string) bool {
	switch {
	case len(names) == 0:
		return true
	case len(patterns) == 0:
		return !slices.ContainsFunc(names, hidden)
	case patterns[0] == "":
		return mayLeadToMatch(patterns[1:], names)
	case patterns[0] == "**":
		return mayLeadToMatch(patterns[1:], names) || !hidden(names[0]) && mayLeadToMatch(patterns, names[1:])
	}
	return matchesName(patterns[0], names[0]) && mayLeadToMatch(patterns[1:], names[1:])
}

// byLevel orders files as a walk of their folders does, in which a/b comes before a.csv.
func byLevel(a, b Entry) int {
	return strings.Compare(strings.ReplaceAll(a.Path, "/", "\x00"), strings.ReplaceAll(b.Path, "/", "\x00"))
}

// inOrder returns each match of a glob once.
func inOrder(matches []Entry) ([]Entry, error) {
	if len(matches) == 0 {
		return nil, fs.ErrNotExist
	}
	slices.SortFunc(matches, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(matches, func(a, b Entry) bool { return a.Path == b.Path }), nil
}
