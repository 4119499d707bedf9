package scan

import (
	"strings"
	"unicode/utf8"
)

// What follows dfs is not SQL. Inside a path neither /* nor -- begins a comment, and only spaces part its arguments.

// beginsCommand reports whether a statement's first word, and the text after that, begin a dfs command.
func beginsCommand(word, after string) bool {
	return word == "DFS" && strings.HasPrefix(strings.TrimLeftFunc(after, isSpace), "-")
}

// argumentLength measures up to a space or semicolon that is not in quotes; -1 if a quote is unclosed.
func argumentLength(s string) int {
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == ';' || isSpace(r):
			return i
		case r == '\'' || r == '"':
			if size = quotedLength(s[i:], 0, false, false); size < 0 {
				return -1
			}
		}
		i += size
	}
	return len(s)
}

// UnquoteArgument drops the quotes of an Argument, as a shell does. A backslash stays, for a glob to read.
func UnquoteArgument(argument string) string {
	var text strings.Builder
	for {
		i := strings.IndexAny(argument, `'"`)
		if i < 0 {
			return text.String() + argument
		}
		quoted, rest, _ := strings.Cut(argument[i+1:], argument[i:i+1])
		text.WriteString(argument[:i] + quoted)
		argument = rest
	}
}
