// Package suggest finds the name that a mistyped one was probably meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestName bounds the quadratic comparison; no typing slip is hunted in anything longer.
const longestName = 200

// Nearest returns the candidate closest to name, ignoring case, or "" if none is close.
func Nearest(name string, candidates []string) string {
	if len(name) > longestName {
		return ""
	}
	name = strings.ToLower(name)
	best, bestDistance := "", min(len([]rune(name)), len([]rune(name))/3+3)
	for _, candidate := range candidates {
		if len(candidate) > longestName {
			continue
		}
		if d := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// Hint returns "; did you mean x?" for the nearest candidate, or "" if none is close.
func Hint(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
