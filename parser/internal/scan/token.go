// Package scan cuts SQL into tokens for participle, one statement at a time.
package scan

import (
	"io"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// The types of token. A token's value is its text, but with a word's ASCII letters in upper case.
// Quotes stay on, so that a string can never be taken for the keyword or symbol that it spells.
const (
	Word      lexer.TokenType = iota // a name anywhere
	Keyword                          // a name, except as an alias with no AS: it may begin a clause
	Reserved                         // a name only after AS or a dot
	Quoted                           // a name in quotes
	String                           // a string literal
	Number                           // a digit and all that clings to it, such as 1.5e3 or 64MB
	Symbol                           // an operator, a punctuation mark, a placeholder or a stray character
	QueryOpen                        // a "(" that encloses exactly a query
	Script                           // a TRANSFORM, MAP or REDUCE that begins the select list of a script
	Argument                         // of a dfs command, with any quotes that it has
)

// Definition names the types of token for a participle grammar.
type Definition struct{}

// Symbols implements lexer.Definition.
func (Definition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Word": Word, "Keyword": Keyword, "Reserved": Reserved, "Quoted": Quoted,
		"String": String, "Number": Number, "Symbol": Symbol, "QueryOpen": QueryOpen, "Script": Script,
	}
}

// Lex implements lexer.Definition.
func (Definition) Lex(_ string, r io.Reader) (lexer.Lexer, error) {
	script, err := io.ReadAll(r)
	return &Lexer{Script: string(script)}, err
}

const (
	reservedWords = `ALL AND AS CASE DISTINCT ELSE EXCEPT FALSE FROM GROUP HAVING IN INTERSECT IS JOIN LIMIT
		NOT NULL ON OR ORDER SELECT THEN TRUE UNION USING WHEN WHERE WITH`
	keywords = `ANTI ASOF BETWEEN CLUSTER COLLATE CROSS DISTRIBUTE FETCH FULL ILIKE INNER INSERT INTO LATERAL
		LEFT LIKE MINUS NATURAL OFFSET OUTER PIVOT POSITIONAL QUALIFY RIGHT SEMI SORT TABLESAMPLE UNPIVOT WINDOW`
)

var wordTypes = func() map[string]lexer.TokenType {
	byWord := map[string]lexer.TokenType{}
	for word := range strings.FieldsSeq(reservedWords) {
		byWord[word] = Reserved
	}
	for word := range strings.FieldsSeq(keywords) {
		byWord[word] = Keyword
	}
	return byWord
}()

// IsName reports whether t can name a column or a table.
func IsName(t lexer.Token) bool { return t.Type == Word || t.Type == Keyword || t.Type == Quoted }

// IsWord reports whether t is a word with no quotes, reserved or not.
func IsWord(t lexer.Token) bool { return t.Type == Word || t.Type == Keyword || t.Type == Reserved }

// IsPlaceholder reports whether t is ?, or the likes of $1 or $name.
func IsPlaceholder(t lexer.Token) bool {
	return t.Type == Symbol && (t.Value == "?" || len(t.Value) > 1 && t.Value[0] == '$')
}

// End returns the offset just past t.
func End(t lexer.Token) int { return t.Pos.Offset + len(t.Value) }
