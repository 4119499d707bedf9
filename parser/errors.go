package parser

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/report/display"
	"mrq/internal/report/suggest"
	"mrq/parser/internal/scan"
)

// mismatch restates an error of participle's in SQL's words.
func (p *parser) mismatch(err error) {
	var wrong *participle.UnexpectedTokenError
	if !errors.As(err, &wrong) {
		p.unexpected(p.peek(), "")
		return
	}
	nameless := *wrong
	nameless.Unexpected = lexer.Token{}
	_, grammar, _ := strings.Cut(nameless.Message(), "(expected ")
	p.unexpected(wrong.Unexpected, expectation(grammar))
}

// phrases says what a rule or a type of token is, by its name in participle's EBNF.
var phrases = map[string]string{
	"HeadingRule": "an expression", "TypedRule": "a column's name and type", "AxisRule": "an expression",
	"NameRule": "a name", "SettingRule": "a name", "LabelRule": "a name", "DottedRule": "a name", "AliasRule": "a name",
	"CteRule": "a name", "NamedWindowRule": "a name", "ColumnList": `"("`,
	"ScriptColumnRule": "a name", "ScriptArgRule": "an expression",
	"TermRule": "SELECT", "SourceRule": "a table", "OptionRule": "an option", "OptionsRule": `"("`,
	"PropertiesRule": `"("`, "PartitionRule": "PARTITION", "PartitionKeyRule": "a name", "ListRule": "SELECT",
	"ValueRule": "a value", "AtomRule": "a value", "StringRule": "a string in quotes",
	"PropertyRule": "a string in quotes",
	"NamesRule":    `"("`, "ValueRows": `"("`, "WindowRule": `"("`, "<number>": "a number",
}

// firstTerm matches the start of EBNF: one term, or a choice of terms that is not optional.
var firstTerm = sync.OnceValue(func() *regexp.Regexp {
	const term = `(?:"[^"]+"|<\w+>|\w+)`
	return regexp.MustCompile(`^(` + term + `|\(` + term + `(?: \| ` + term + `)*\))(?:[ +]|\)$)`)
})

// expectation says what grammar, in participle's EBNF, begins with; or "" if that is not simply said.
func expectation(grammar string) string {
	match := firstTerm().FindStringSubmatch(grammar)
	if match == nil {
		return ""
	}
	var choices []string
	for term := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(match[1], "("), ")"), " | ") {
		phrase := phrases[term]
		if term[0] == '"' {
			phrase = spell(strings.Trim(term, `"`))
		}
		if phrase == "" {
			return ""
		}
		choices = append(choices, phrase)
	}
	return oneOf(choices)
}

func oneOf(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return choices[0]
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}

// spell writes a keyword bare and a symbol in quotes.
func spell(value string) string {
	if 'A' <= value[0] && value[0] <= 'Z' {
		return value
	}
	return `"` + value + `"`
}

// unexpected fails at token. What was expected there may be left unsaid.
func (p *parser) unexpected(token lexer.Token, expected string) {
	if p.err != nil {
		return
	}
	if token.Value == scan.TrailingComma {
		p.fail(at(token.Pos), "syntax error: nothing follows this comma")
		return
	}
	here := slices.IndexFunc(p.tokens, func(t lexer.Token) bool { return t.Pos == token.Pos }) - p.cursor.Cursor()
	previous, following := p.ahead(here-1), p.ahead(here+1)
	refusal, refused := unsupportedPairs[[2]string{token.Value, following.Value}]
	if !refused {
		refusal, refused = unsupportedClauses[token.Value]
	}
	switch keyword := misspelt(previous); {
	case previous.Value == "*" && (token.Value == "LIKE" || token.Value == "ILIKE" || token.Value == "SIMILAR"):
		p.fail(at(token.Pos), "* %s is not supported; use COLUMNS('regular expression')", token.Value)
	case token.Value == "*" && (previous.Value == "~" || previous.Value == "!~"):
		p.fail(at(previous.Pos), "%s* is not supported; use regexp_matches(s, pattern, 'i')", previous.Value)
	case (token.Value == "-" || token.Value == "/") && expected == "" && p.followsTableName(here):
		p.fail(at(token.Pos), "syntax error: unexpected %s; a path goes in quotes, as in FROM 'data/my-file.csv'",
			p.describe(token))
	case refused:
		p.fail(at(token.Pos), "%s", refusal)
	case previous.Value == "TIME" && token.Type == scan.String:
		p.fail(at(previous.Pos), "TIME is not supported; keep a time of day as TEXT, or use TIMESTAMP")
	case previous.Value == "TOP" && token.Type == scan.Number:
		p.fail(at(previous.Pos), "SELECT TOP is not supported; use LIMIT")
	case keyword != "" && !token.EOF():
		// A misspelt keyword passes for an alias, and trips the token after it.
		p.fail(at(previous.Pos), "syntax error: unexpected %s; did you mean %s?", p.describe(previous), keyword)
	case expected == "":
		p.fail(at(token.Pos), "syntax error: unexpected %s%s", p.describe(token), advice(token, following, expected))
	default:
		p.fail(at(token.Pos), "syntax error: expected %s but found %s%s",
			expected, p.describe(token), advice(token, following, expected))
	}
}

// followsTableName reports whether the token at an offset from the cursor comes just after FROM t or JOIN t.
func (p *parser) followsTableName(place int) bool {
	before := p.ahead(place - 2).Value
	return before == "FROM" || before == "JOIN"
}

// widestToken is the most columns of a token that a message repeats.
const widestToken = 40

func (p *parser) describe(token lexer.Token) string {
	text := display.Head(p.source.Script[token.Pos.Offset:scan.End(token)], widestToken)
	switch token.Type {
	case lexer.EOF:
		return "end of statement"
	case scan.Reserved:
		return token.Value
	case scan.Symbol, scan.QueryOpen, scan.Word, scan.Keyword:
		return `"` + text + `"`
	}
	return text
}

func advice(token, following lexer.Token, expected string) string {
	usedAsColumn := expected == "an expression" && slices.Contains([]string{"FROM", ",", ")", "="}, following.Value)
	switch keyword := misspelt(token); {
	case keyword != "":
		return "; did you mean " + keyword + "?"
	case token.Type == scan.Reserved && (expected == "a name" || usedAsColumn):
		return "; a reserved word needs quotes to be a name"
	case token.Type == scan.Word && expected == `")"`:
		return `; is a comma missing, or the "quotes" around a name with spaces?`
	case scan.IsPlaceholder(token) && expected != "an expression":
		return "; a placeholder can stand only for a value in an expression"
	case (token.Value == "$" || token.Value == ":" || scan.IsPlaceholder(token)) && expected == "an expression":
		return "; a variable is written ${name}, and given by --hivevar name=value"
	case token.Value == "SELECT" && expected == "":
		return "; is a semicolon missing before it?"
	case strings.ContainsAny(token.Value, "‘’“”，；（）") && token.Type == scan.Symbol:
		return "; SQL's punctuation is ASCII"
	}
	return ""
}

var clauseWords = []string{
	"FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "JOIN", "UNION", "QUALIFY", "BETWEEN",
}

// misspelt returns the keyword that token is one typing error away from, or "".
func misspelt(token lexer.Token) string {
	if token.Type != scan.Word || token.Value == "ORDERS" || token.Value == "GROUPS" {
		return ""
	}
	for _, keyword := range clauseWords {
		if oneEditApart(token.Value, keyword) {
			return keyword
		}
	}
	return ""
}

// oneEditApart reports whether a letter added, dropped or changed, or a swap of two, makes a into b.
func oneEditApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) == 1
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
	return swapped || a[1:] == b || a == b[1:] || a[1:] == b[1:]
}

// unknownStatement fails at the first word of something that mrq doesn't run.
func (p *parser) unknownStatement() {
	first := p.peek()
	if instead, ok := unsupportedStatements[first.Value]; ok {
		p.fail(at(first.Pos), "%s is not supported; %s", first.Value, instead)
		return
	}
	hint := ""
	if first.Type == scan.Word {
		hint = suggest.Hint(first.Value, statementWords)
	}
	p.fail(at(first.Pos), "syntax error: expected a statement but found %s%s", p.describe(first), hint)
}
