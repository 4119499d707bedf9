// Package regex matches RE2 patterns. The standard library decides what a pattern means; the plain
// patterns that most queries use are then matched by a scan of tables, which allocates nothing.
package regex

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"mrq/internal/display"
)

// Regex is a compiled pattern. It keeps a buffer, so it serves one goroutine.
type Regex struct {
	general *regexp.Regexp
	plain   *sequence // nil unless the pattern is one
	found   []int
}

// Compile compiles a pattern, set between two pieces of RE2 syntax.
func Compile(pattern, before, after string) (*Regex, error) {
	_, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, explained(pattern, err)
	}
	r := &Regex{}
	if r.general, err = regexp.Compile(before + pattern + after); err != nil {
		return nil, explained(pattern, err)
	}
	if tree, err := syntax.Parse(r.general.String(), syntax.Perl); err == nil {
		r.plain = sequenceOf(tree)
	}
	return r, nil
}

func explained(pattern string, err error) error {
	fault, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	const widest = 100
	reason := string(fault.Code) + ": " + display.Head(fault.Expr, widest)
	for _, sign := range []string{"(?=", "(?!", "(?<=", "(?<!", `\1`, `\2`} {
		if strings.HasPrefix(fault.Expr, sign) {
			reason = "RE2 has no lookahead, lookbehind or backreference; extract a group instead"
		}
	}
	return fmt.Errorf("bad regular expression '%s': %s", display.Head(pattern, widest), reason)
}

// Width is the number of offsets in one match: the start and end of the whole, then of each group.
func (r *Regex) Width() int { return 2 * (r.general.NumSubexp() + 1) }

// Matches reports whether the pattern occurs in text.
func (r *Regex) Matches(text []byte) bool {
	if r.scan(text, 1) {
		return len(r.found) > 0
	}
	return r.general.Match(text)
}

// Find returns the offsets of the first limit matches, or of all if limit is negative, one match
// after another. A group that took no part has -1. They are valid until the next call.
func (r *Regex) Find(text []byte, limit int) []int {
	if r.scan(text, limit) {
		return r.found
	}
	if limit == 1 {
		return r.general.FindSubmatchIndex(text)
	}
	r.found = r.found[:0]
	for _, match := range r.general.FindAllSubmatchIndex(text, limit) {
		r.found = append(r.found, match...)
	}
	return r.found
}

func (r *Regex) scan(text []byte, limit int) (done bool) {
	if r.plain != nil {
		r.found, done = r.plain.find(r.found[:0], text, limit)
	}
	return done
}
