package parser

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/ast"
	"mrq/internal/display"
)

// storageRule is one of Hive's clauses about files.
type storageRule struct {
	Pos        lexer.Position
	Delimiters []delimiterRule `parser:"  'ROW' 'FORMAT' ( 'DELIMITED' @@*"`
	SerDe      *stringRule     `parser:"                 | 'SERDE' @@ )"`
	Input      *stringRule     `parser:"| 'STORED' 'AS' ( 'INPUTFORMAT' @@ 'OUTPUTFORMAT' String"`
	Format     *nameRule       `parser:"                | @@ )"`
	Properties *propertiesRule `parser:"| ('WITH' 'SERDEPROPERTIES' | 'TBLPROPERTIES') @@"`
}

type delimiterRule struct {
	Of    string     `parser:"( (@'FIELDS' | @'COLLECTION' 'ITEMS' | @'MAP' 'KEYS' | @'LINES') 'TERMINATED' 'BY' | @'ESCAPED' 'BY' | @'NULL' 'DEFINED' 'AS' )"`
	Value stringRule `parser:"@@"`
}

// delimiterProperties gives the property that each part of ROW FORMAT DELIMITED stands for.
var delimiterProperties = map[string]string{
	"FIELDS": "field.delim", "COLLECTION": "collection.delim", "MAP": "mapkey.delim", "LINES": "line.delim",
	"ESCAPED": "escape.delim", "NULL": "serialization.null.format",
}

type propertiesRule struct {
	Pairs []propertyRule `parser:"'(' @@ (',' @@)* ')'"`
}

type propertyRule struct {
	Name  stringRule `parser:"@@ '='"`
	Value stringRule `parser:"@@"`
}

// storageFormats is keyed by the word after STORED AS, or by the last part of a Java class's name.
var storageFormats = map[string]ast.StorageFormat{
	"textfile": ast.StoredAsText, "textinputformat": ast.StoredAsText,
	"lazysimpleserde": ast.StoredAsText, "multidelimitserde": ast.StoredAsText,
	"opencsvserde": ast.StoredAsCSV,
	"jsonfile":     ast.StoredAsJSON, "jsonserde": ast.StoredAsJSON,
	"parquet": ast.StoredAsParquet, "parquethiveserde": ast.StoredAsParquet, "mapredparquetinputformat": ast.StoredAsParquet,
}

// storage folds clauses into one description, or returns nil if there are none.
func (p *parser) storage(clauses []storageRule) *ast.Storage {
	if clauses == nil {
		return nil
	}
	storage := &ast.Storage{Pos: at(clauses[0].Pos)}
	for _, clause := range clauses {
		for _, delimiter := range clause.Delimiters {
			p.setProperty(storage, delimiterProperties[delimiter.Of], delimiter.Value)
		}
		if class := cmp.Or(clause.SerDe, clause.Input); class != nil {
			p.setFormat(storage, p.name(class.Token))
		}
		if clause.Format != nil {
			p.setFormat(storage, clause.Format.build(p))
		}
		if clause.Properties != nil {
			for _, pair := range clause.Properties.Pairs {
				p.setProperty(storage, pair.Name.build(p), pair.Value)
			}
		}
	}
	return storage
}

func (p *parser) setFormat(storage *ast.Storage, name ast.Name) {
	short := name.Text[strings.LastIndexByte(name.Text, '.')+1:]
	format, ok := storageFormats[strings.ToLower(short)]
	if !ok {
		p.fail(name.Pos, "%s is not supported; mrq reads TEXTFILE, PARQUET, JSONFILE and OpenCSVSerde", display.Head(short, widestToken))
	}
	// TEXTFILE goes with the CSV and JSON SerDes too, and must not undo them.
	if format != ast.StoredAsText {
		storage.Format = format
	}
}

// setProperty passes over those that don't change how files are read, such as comment.
func (p *parser) setProperty(storage *ast.Storage, name string, literal stringRule) {
	value, pos := literal.build(p), at(literal.Token.Pos)
	if unescaped, err := strconv.Unquote(`"` + value + `"`); err == nil && !p.source.Hive {
		value = unescaped // '\t' means a tab here in either dialect
	}
	switch strings.ToLower(name) {
	case "field.delim", "separatorchar":
		storage.Delimiter = value
	case "collection.delim", "colelction.delim": // Hive 2 misspells it
		storage.ItemDelimiter = value
	case "quotechar":
		storage.Quote = value
	case "escape.delim", "escapechar":
		storage.Escape = value
	case "serialization.null.format":
		storage.Null = &value
	case "line.delim":
		if value != "\n" {
			p.fail(pos, `lines can be terminated only by '\n'`)
		}
	case "skip.header.line.count":
		lines, err := strconv.ParseUint(value, 10, 31)
		if storage.SkipLines = int(lines); err != nil {
			p.fail(pos, "%s takes a whole number", name)
		}
	case "skip.footer.line.count":
		if value != "0" {
			p.fail(pos, "%s is not supported; leave the footer out with WHERE", name)
		}
	case "serialization.encoding":
		if !strings.EqualFold(strings.ReplaceAll(value, "-", ""), "UTF8") {
			p.fail(pos, "%s is not supported; use OPTIONS (encoding = ...)", name)
		}
	}
}

// bucketsRule is read and dropped: buckets change how Hive lays rows out, not what they are.
type bucketsRule struct {
	Keys  namesRule   `parser:"'CLUSTERED' 'BY' @@"`
	Order []orderRule `parser:"('SORTED' 'BY' '(' @@ (',' @@)* ')')? 'INTO' Number 'BUCKETS'"`
}
