// Package display makes arbitrary text safe to show on a terminal, and measures it in columns.
package display

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

const ellipsis = "…"

// Escape spells out whatever could drive a terminal or reorder a line: control characters,
// direction overrides and bytes that are not UTF-8.
func Escape(s string) string {
	if !strings.ContainsFunc(s, IsUnsafe) && utf8.ValidString(s) {
		return s
	}
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if IsUnsafe(r) || r == utf8.RuneError && size == 1 {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// IsUnsafe reports whether Escape spells r out.
func IsUnsafe(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Width returns the columns that s takes.
func Width(s string) int { return displaywidth.String(s) }

// Head returns s, or as much of its start as fits in width columns with an ellipsis.
func Head(s string, width int) string { return displaywidth.TruncateString(s, width, ellipsis) }

// Tail returns s, or as much of its end as fits in width columns with an ellipsis.
func Tail(s string, width int) string {
	excess := Width(s) - width
	if excess <= 0 {
		return s
	}
	excess += Width(ellipsis)
	for clusters := displaywidth.StringGraphemes(s); excess > 0 && clusters.Next(); {
		excess -= clusters.Width()
		s = s[len(clusters.Value()):]
	}
	return ellipsis + s
}
