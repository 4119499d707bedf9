package scan

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/sql/ast"
)

// Lexer reads the statement of Script that begins at Offset. Its only errors are for a quote or
// a comment that is never closed; whatever else is wrong is for the grammar to find.
type Lexer struct {
	Script string
	Offset int
	Hive   bool // backslashes escape in strings, and double quotes make a string

	// Terminated says, once Next has returned EOF, that a semicolon ended the statement.
	// Offset is then past it.
	Terminated bool

	last   lexer.Token
	inHint bool
	// hasBegun and inCommand are of the current statement, since one Lexer may read several.
	hasBegun, inCommand bool
}

// Next returns the next token. A semicolon is returned as EOF, placed just after the last token.
func (l *Lexer) Next() (lexer.Token, error) {
	if err := l.skipSpace(); err != nil {
		return lexer.Token{}, err
	}
	rest := l.Script[l.Offset:]
	if rest == "" || rest[0] == ';' {
		if l.Terminated = rest != ""; l.Terminated {
			l.Offset++
		}
		l.hasBegun, l.inCommand = false, false
		return lexer.EOFToken(lexer.Position{Offset: End(l.last)}), nil
	}
	kind, length := l.measure(rest)
	if length < 0 {
		what := map[lexer.TokenType]string{String: "string", Quoted: "quoted name", Argument: "argument"}[kind]
		return lexer.Token{}, ast.Errorf(ast.Pos(l.Offset), "syntax error: this %s has no closing quote", what)
	}
	token := lexer.Token{Type: kind, Value: rest[:length], Pos: lexer.Position{Offset: l.Offset}}
	if kind == Word {
		token.Value = upperASCII(token.Value)
		token.Type = wordTypes[token.Value]
	}
	l.Offset += length
	l.inCommand = l.inCommand || !l.hasBegun && beginsCommand(token.Value, rest[length:])
	l.last, l.hasBegun = token, true
	return token, nil
}

func (l *Lexer) skipSpace() error {
	for {
		rest := strings.TrimLeftFunc(l.Script[l.Offset:], isSpace)
		l.Offset = len(l.Script) - len(rest)
		switch {
		case l.inCommand && !strings.HasPrefix(rest, "--"):
			return nil
		case strings.HasPrefix(rest, "--"):
			l.Offset += span(rest, func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(rest, "/*") && !l.opensHint(rest):
			length := commentLength(rest)
			if length < 0 {
				return ast.Errorf(ast.Pos(l.Offset), "syntax error: this comment has no closing */")
			}
			l.Offset += length
		default:
			return nil
		}
	}
}

func (l *Lexer) opensHint(rest string) bool {
	return l.last.Value == "SELECT" && strings.HasPrefix(rest, "/*+")
}

// dollars quotes a string in which nothing is an escape.
const dollars = "$$"

var longSymbols = []string{
	"<=>", "->>", "<=", ">=", "<>", "!=", "==", "||", "//", "::", "<<", ">>", "->", "**", ":=", "=>", "!~", "^@",
}

// measure returns the type and length of the token that begins rest; -1 if its quote is unclosed.
func (l *Lexer) measure(rest string) (lexer.TokenType, int) {
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case l.inCommand:
		return Argument, argumentLength(rest)
	case first == ',' || first == '(' || first == ')':
		return Symbol, 1
	case first == '\'' || first == '"' && l.Hive:
		return String, quotedLength(rest, 0, l.Hive, !l.Hive)
	case first == '"' || first == '`':
		return Quoted, quotedLength(rest, 0, false, true)
	case (first == 'e' || first == 'E') && strings.HasPrefix(rest[1:], "'"):
		return String, quotedLength(rest, 1, true, true)
	case strings.HasPrefix(rest, dollars) && !l.Hive:
		if body, _, closed := strings.Cut(rest[len(dollars):], dollars); closed {
			return String, len(body) + 2*len(dollars)
		}
		return String, -1
	case first == '$' && !strings.HasPrefix(rest, dollars):
		return Symbol, span(rest, isWordPart)
	case isDigit(first) && l.Hive && isHiveName(rest[:span(rest, isWordPart)]):
		return Word, span(rest, isWordPart)
	case isDigit(first) || first == '.' && len(rest) > 1 && isDigit(rune(rest[1])) && !l.touchesName():
		return Number, numberLength(rest)
	case first == '_' || unicode.IsLetter(first):
		return Word, span(rest, isWordPart)
	case l.opensHint(rest):
		l.inHint = true
		return Symbol, len("/*+")
	case l.inHint && strings.HasPrefix(rest, "*/"):
		l.inHint = false
		return Symbol, len("*/")
	}
	for _, symbol := range longSymbols {
		if strings.HasPrefix(rest, symbol) {
			return Symbol, len(symbol)
		}
	}
	return Symbol, size
}

// touchesName keeps t.1 from reading as t and the number .1.
func (l *Lexer) touchesName() bool {
	return l.last.Value != "" && IsName(l.last) && End(l.last) == l.Offset
}

// quotedLength measures through the quote that closes s[open].
func quotedLength(s string, open int, backslashEscapes, doublingEscapes bool) int {
	for i := open + 1; i < len(s); i++ {
		switch {
		case s[i] == '\\' && backslashEscapes:
			i++
		case s[i] != s[open]:
		case doublingEscapes && i+1 < len(s) && s[i+1] == s[open]:
			i++
		default:
			return i + 1
		}
	}
	return -1
}

// commentLength measures a /* comment */, which may hold others.
func commentLength(s string) int {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			if depth == 0 {
				return i + 2
			}
			i++
		}
	}
	return -1
}

// hiveNumber matches digits with an exponent, a type's suffix, a size's unit, or bytes in hexadecimal.
var hiveNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^([\d_]+(e\d*)?([lsydf]|bd|[kmgt]?i?b|[kmgt])?|0x\w*)$`)
})

// isHiveName reports whether a word that begins with a digit is a name, as 7d_total is.
func isHiveName(word string) bool {
	return span(word, isDigit) < len(word) && !hiveNumber().MatchString(word)
}

func numberLength(s string) int {
	n := span(s, func(r rune) bool { return r == '.' || isWordPart(r) })
	signedExponent := n+1 < len(s) && (s[n-1] == 'e' || s[n-1] == 'E') && (s[n] == '+' || s[n] == '-')
	if signedExponent && isDigit(rune(s[n+1])) {
		n += 1 + span(s[n+1:], isWordPart)
	}
	return n
}

// span returns the length of the longest prefix of s whose characters all pass.
func span(s string, pass func(rune) bool) int { return len(s) - len(strings.TrimLeftFunc(s, pass)) }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

func isWordPart(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

// upperASCII keeps the length of s, which strings.ToUpper does not.
func upperASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, s)
}
