package parser

import (
	"slices"

	"github.com/alecthomas/participle/v2/lexer"
)

const (
	writeAnew      = "mrq never changes a file in place, so write the rows you want with COPY (SELECT ...) TO 'file'"
	noTransactions = "each statement stands alone, and its output appears whole or not at all"
	noUsers        = "access is that of the files themselves"
	noAttaching    = "mrq opens no other database, so name a file in FROM or use CREATE EXTERNAL TABLE"
	noFunctions    = "only built-in functions and macros can be called"
	noProcedures   = "put the statements in a script and run it with mrq -f"
)

// unsupportedStatements gives, by a statement's first word, the nearest thing that works.
var unsupportedStatements = map[string]string{
	"UPDATE": writeAnew, "DELETE": writeAnew, "MERGE": writeAnew, "UPSERT": writeAnew,
	"BEGIN": noTransactions, "START": noTransactions, "COMMIT": noTransactions, "ROLLBACK": noTransactions,
	"GRANT": noUsers, "REVOKE": noUsers,
	"ATTACH": noAttaching, "DETACH": noAttaching,
	"CALL": noProcedures, "PREPARE": noProcedures, "EXECUTE": noProcedures,
	"ANALYZE": "mrq samples its input for every query, and keeps no statistics",
	"PRAGMA":  "use SET",
}

// unsupportedObjects gives the nearest thing that works to what CREATE cannot make.
var unsupportedObjects = map[string]string{
	"FUNCTION": noFunctions, "PROCEDURE": noProcedures,
	"INDEX": "a filter skips the partitions and row groups that it can", "SEQUENCE": "use row_number()",
}

// objectKind returns the word that says what a CREATE or a DROP is of.
func (p *parser) objectKind() lexer.Token {
	kind := 1
	for slices.Contains([]string{"OR", "REPLACE", "TEMP", "TEMPORARY", "UNIQUE"}, p.ahead(kind).Value) {
		kind++
	}
	return p.ahead(kind)
}

// refuseOtherObjects fails at a CREATE of one of the unsupportedObjects.
func (p *parser) refuseOtherObjects() {
	if token := p.objectKind(); unsupportedObjects[token.Value] != "" {
		p.fail(at(token.Pos), "CREATE %s is not supported; %s", token.Value, unsupportedObjects[token.Value])
	}
}

const onlyTimestampsHaveZones = "use a TIME, or a TIMESTAMPTZ"

// unsupportedTypes gives the nearest thing that works to a type.
var unsupportedTypes = map[string]string{
	"TIMETZ":    onlyTimestampsHaveZones,
	"UNIONTYPE": "declare a STRUCT with a field for each alternative",
}

// unsupportedClauses gives the refusal for a word that the grammar stops at.
var unsupportedClauses = map[string]string{
	"POSITIONAL": "POSITIONAL JOIN is not supported; join on row_number()",
	"REPEATABLE": "a sample takes no seed; for the same rows each time, filter on hash(key) % 100",
	"COLLATE":    "COLLATE is not supported; text compares by code point, and lower() ignores case",
	"INTO":       "SELECT ... INTO is not supported; use CREATE TABLE ... AS or COPY",
	"EXCLUDE":    "EXCLUDE is supported only after *, or a frame",
}

// unsupportedPairs gives the refusal for the word that the grammar stops at and the next.
var unsupportedPairs = map[[2]string]string{
	{"WITH", "TIES"}: "WITH TIES is not supported; use QUALIFY rank() OVER (ORDER BY ...) <= n",
}
