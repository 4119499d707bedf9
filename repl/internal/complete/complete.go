// Package complete says what may come at the cursor of a statement that is half typed.
//
// The parser is no help with text that is not yet SQL, so this goes by the neighbouring words. It
// offers only what fits the place: no keyword where a table goes, and no column after an operand.
package complete

import (
	"slices"
	"strings"
	"unicode/utf8"

	"mrq/internal/report/display"
	"mrq/internal/sql/ast"
)

// Catalog is what a session knows.
type Catalog interface {
	// Tables lists what FROM finds by name. A folder may be a table, but most are not.
	Tables() (names, folders []string)
	// Recent is the last SQL that ran.
	Recent() string
	// Columns returns the columns of a query; nil if it is wrong, or slow to find out.
	Columns(query string) []string
	// Fields returns the fields of the struct or JSON object at a path, which begins with a column of a query.
	Fields(query string, path []string) []string
}

// Choices is the words that could replace the text just before the cursor.
type Choices struct {
	Typed string
	Words []string
}

// Among returns the words that begin with typed, in any letter case.
func Among(typed string, words []string) Choices {
	words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !hasPrefix(word, typed) })
	slices.Sort(words)
	return Choices{typed, slices.Compact(words)}
}

func hasPrefix(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// Shared returns what all the words begin with, or the typed text if that is as long.
func (c Choices) Shared() string {
	if len(c.Words) == 0 {
		return c.Typed
	}
	shared := c.Words[0]
	for _, word := range c.Words {
		for !hasPrefix(word, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	if len(c.Words) > 1 && len(strings.TrimLeft(shared, "`")) <= len(c.Typed) {
		return c.Typed
	}
	return shared
}

// longest is the most text that is looked at, so that Tab is never slow.
const longest = 1 << 16

// SQL completes at the point between before and after.
func SQL(before, after string, catalog Catalog) Choices {
	if len(before)+len(after) > longest {
		return Choices{}
	}
	s := newStatement(before, after)
	typed := s.typed
	switch {
	case strings.HasPrefix(typed.text, "'") && strings.Count(typed.text, "'")%2 == 1 && s.takesPath():
		choices := Path(typed.text[1:], "'")
		if strings.HasPrefix(after, "'") {
			for i, word := range choices.Words {
				choices.Words[i] = strings.TrimSuffix(word, "'")
			}
		}
		return choices
	case typed.text != "" && !typed.isWord() && !typed.isQuoted():
		return Choices{}
	}

	names, keywords := s.candidates(catalog)
	choices := Choices{Typed: typed.text}
	for _, name := range names {
		if hasPrefix(name, typed.unquoted()) && display.Escape(name) == name && name != "" {
			choices.Words = append(choices.Words, quote(name, typed))
		}
	}
	// One letter would bring up dozens of functions, and bury the names.
	if !typed.isQuoted() && (choices.Words == nil || len(typed.text) > 1) {
		for _, word := range Among(typed.text, keywords).Words {
			if typed.text != strings.ToUpper(typed.text) {
				word = strings.ToLower(word)
			}
			choices.Words = append(choices.Words, word)
		}
	}
	choices.Words = unique(choices.Words)
	return choices
}

// unique keeps the order, and the first of words that differ only in case.
func unique(words []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(words, func(word string) bool {
		key := strings.ToLower(word)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// quote uses backticks where a name needs quotes and has none begun, since both dialects read those.
func quote(name string, typed token) string {
	mark := "`"
	if typed.isQuoted() {
		mark = typed.text[:1]
	} else if ast.Format(&ast.Column{Name: name}) == name && !structural[strings.ToUpper(name)] {
		return name
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

func (s *statement) takesPath() bool {
	i := s.cursor
	return s.beginsTable(i) || s.at(i-1).is("TO", "LOCATION", "DIRECTORY") ||
		s.at(i-1).is("(") && hasPrefix(s.at(i-2).text, "read_") || s.at(i-2).is("TEMP_DIR")
}

// candidates returns the user's own names that fit the place, and SQL's words that do.
func (s *statement) candidates(catalog Catalog) (names, keywords []string) {
	i, first := s.cursor, s.at(0)
	previous := s.at(i - 1)
	switch {
	case i == 0:
		return nil, statementWords
	case i == 1 && first.is("SET", "RESET"):
		return settingNames(), nil
	case i == 1 && first.is("SHOW"):
		return nil, append(settingNames(), "TABLES", "SETTINGS")
	case first.is("SET") && i == 3:
		return settingValues(s.at(1).text), nil
	case first.is("SET", "RESET", "SHOW"):
		return nil, nil
	case previous.is("."):
		return s.afterDot(catalog), nil
	case s.beginsOption():
		return nil, optionWords(s.at(s.levels()[0] - 2).text)
	case s.beginsTable(i):
		names, _ = s.with()
		keywords = tableFunctions
		if i == 1 && !first.is("FROM") {
			keywords = slices.Concat(keywords, queryWords)
		}
		return append(names, slices.Concat(catalog.Tables())...), keywords
	case followers[strings.ToUpper(previous.text)] != nil:
		return nil, followers[strings.ToUpper(previous.text)]
	case previous.is(":") || previous.is("AS") && s.inCall("CAST", "TRY_CAST"):
		return nil, typeWords
	case previous.is("AS") && first.is("CREATE") && s.clause(i).text == "":
		return nil, queryWords
	case previous.is("AS"):
		return nil, nil
	case s.inCall("OVER") && (previous.is("(") || s.followsOperand() || previous.is("BETWEEN", "AND")):
		return nil, windowWords
	case first.is("CREATE") && s.clause(i).text == "":
		return nil, declarationWords
	case first.is("CREATE") && s.clause(i).is("(") && s.at(i-2).is("(", ",") && previous.isName():
		return nil, typeWords
	case s.followsOperand() && s.typed.text == "":
		return nil, nil
	case s.followsOperand():
		return nil, clauseWords
	case s.typed.text == "":
		return s.columns(catalog), nil
	}
	keywords = slices.Clone(operandWords)
	if previous.is("(", "ALL") {
		keywords = append(keywords, "SELECT")
	}
	if previous.is("NOT") {
		keywords = append(keywords, "BETWEEN", "ILIKE", "IN", "LIKE")
	}
	for _, name := range functions() {
		keywords = append(keywords, name+"(")
	}
	return s.columns(catalog), keywords
}

// inCall reports whether the bracket around the cursor follows one of some words.
func (s *statement) inCall(words ...string) bool { return s.at(s.levels()[0] - 2).is(words...) }

// beginsOption reports whether the name of an option for reading files goes at the cursor.
func (s *statement) beginsOption() bool {
	bracket := s.levels()[0] - 1
	previous, called := s.at(s.cursor-1), s.at(bracket-1)
	inList := slices.ContainsFunc(s.tokens[max(bracket, 0):s.cursor], func(t token) bool { return t.is("[", "{") }) &&
		!s.at(s.cursor-2).is("]", "}") && !s.at(s.cursor-3).is("=")
	return called.is("OPTIONS") && previous.is("(", ",") || hasPrefix(called.text, "read_") && previous.is(",") && !inList
}

func (s *statement) followsOperand() bool {
	previous := s.at(s.cursor - 1)
	return previous.isName() || previous.isString() || isDigit(previous) || previous.is(")", "]") ||
		previous.is("*") && s.at(s.cursor-2).is("SELECT", "DISTINCT", ",", ".") ||
		previous.is("ALL") && s.at(s.cursor-2).is("BY")
}

// afterDot returns the columns of the table, or the fields of the value, that the names before the cursor stand for.
func (s *statement) afterDot(catalog Catalog) (names []string) {
	var path []string
	for i := s.cursor - 1; s.at(i).is(".") && s.at(i-1).text != ""; i -= 2 {
		path = slices.Insert(path, 0, s.at(i-1).unquoted())
	}
	inner, outer := s.items()
	if inner == nil {
		inner = recentItems(catalog)
	}
	for _, item := range append(inner, outer...) {
		switch {
		case len(path) == 0:
		case !strings.EqualFold(item.name, path[0]):
			names = append(names, catalog.Fields(item.table, path)...)
		case len(path) == 1:
			return catalog.Columns(item.table)
		default:
			return catalog.Fields(item.table, path[1:])
		}
	}
	return names
}

// columns returns all that the cursor can see.
func (s *statement) columns(catalog Catalog) (names []string) {
	inner, _ := s.items()
	if inner == nil {
		return s.likelyColumns(catalog)
	}
	for _, item := range inner {
		names = append(names, catalog.Columns(item.table)...)
	}
	if s.clause(s.cursor).is("BY", "HAVING", "QUALIFY") {
		for i := range s.cursor {
			if s.at(i-1).is("AS") && s.at(i).isName() && s.clause(i).is("SELECT") {
				names = append(names, s.at(i).unquoted())
			}
		}
	}
	return names
}

// likelyColumns serves a select list, which is typed before its FROM. It takes the tables of the last
// statement if any of their columns fits, and otherwise those that the session knows.
func (s *statement) likelyColumns(catalog Catalog) (names []string) {
	for _, item := range recentItems(catalog) {
		names = append(names, catalog.Columns(item.table)...)
	}
	if s.typed.text == "" || len(Among(s.typed.unquoted(), names).Words) > 0 {
		return names
	}
	tables, _ := catalog.Tables()
	for _, table := range tables[:min(len(tables), mostItems)] {
		names = append(names, catalog.Columns(quote(table, token{text: "`"}))...)
	}
	return names
}

// recentItems returns what the last statement had in FROM.
func recentItems(catalog Catalog) []item {
	last := strings.TrimRight(catalog.Recent(), "; \n")
	recent, _ := newStatement(last[:min(len(last), longest)]+"\n ", "").items()
	return recent
}
