package parser

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"mrq/internal/files/source"
	"mrq/internal/sql/ast"
	"mrq/parser/internal/scan"
)

type createRule struct {
	Pos         lexer.Position
	OrReplace   bool          `parser:"'CREATE' (@'OR' 'REPLACE')?"`
	Temp        bool          `parser:"@('TEMP' | 'TEMPORARY')?"`
	External    bool          `parser:"@'EXTERNAL'?"`
	Kind        string        `parser:"@('TABLE' | 'VIEW')"`
	IfNotExists bool          `parser:"((?= 'IF' 'NOT') @'IF' 'NOT' 'EXISTS')?"`
	Name        dottedRule    `parser:"@@"`
	Like        *dottedRule   `parser:"( 'LIKE' @@"`
	Columns     columnList    `parser:"| @@ )?"`
	Location    *stringRule   `parser:"( 'LOCATION' @@"`
	Options     []optionsRule `parser:"| 'OPTIONS' @@"`
	Partitions  columnList    `parser:"| 'PARTITIONED' ('BY' | 'ON') @@"`
	Storage     []storageRule `parser:"| @@"`
	Buckets     *bucketsRule  `parser:"| @@"`
	Skew        *skewRule     `parser:"| @@"`
	Comment     *stringRule   `parser:"| 'COMMENT' @@ )*"`
}

func (r createRule) build(p *parser) ast.Statement {
	creation := ast.Creation{
		Pos: at(r.Pos), Name: r.Name.build(p), OrReplace: r.OrReplace, IfNotExists: r.IfNotExists, Temp: r.Temp,
	}
	columns, _ := r.Columns.(declaredColumns)
	partitions, _ := r.Partitions.(declaredColumns)
	clauses := ast.Clauses{
		External: r.External, Location: r.Location.build(p), PartitionedBy: partitions.list, Storage: p.storage(r.Storage),
		Comment: r.Comment.build(p), Buckets: r.Buckets.build(p), Skew: r.Skew.build(p),
	}
	if r.Location != nil && clauses.Location == "" {
		p.fail(at(r.Location.Token.Pos), "LOCATION needs a file, a folder or a glob")
	}
	if r.Like == nil && p.accept("AS") {
		return r.createAs(p, &ast.CreateAs{Creation: creation, View: r.Kind == "VIEW", Clauses: clauses}, columns)
	}
	create := &ast.CreateTable{
		Creation: creation, Columns: columns.typed(p), Clauses: clauses,
		Unenforced: columns.isConstrained || partitions.isConstrained,
	}
	partitions.typed(p)
	for _, options := range r.Options {
		create.Options = append(create.Options, options.build(p)...)
	}
	switch {
	case r.Kind == "VIEW":
		p.unexpected(p.peek(), "AS")
	case r.Like != nil && (r.Options != nil || r.Partitions != nil):
		p.fail(creation.Pos, "CREATE TABLE ... LIKE takes no OPTIONS or PARTITIONED BY")
	case r.Like != nil:
		create.Like = r.Like.build(p)
	case r.Location == nil &&
		(r.Columns == nil && clauses.Storage == nil || !p.source.Hive && (r.External || r.Options != nil)):
		p.unexpected(p.peek(), "LOCATION 'path' or AS SELECT")
	case r.Location == nil && !p.source.Hive && clauses.Storage == nil:
		create.Storage = &ast.Storage{Class: source.ParquetSerde, Implied: true} // which keeps every value
	}
	return create
}

// createAs reads the query after AS.
func (r createRule) createAs(p *parser, create *ast.CreateAs, columns declaredColumns) ast.Statement {
	switch {
	case create.View && (r.Location != nil || r.Options != nil || r.Partitions != nil):
		p.fail(create.Pos, "CREATE VIEW takes no LOCATION, OPTIONS or partitions")
	case r.Options != nil:
		p.fail(create.Pos, "CREATE TABLE ... AS takes no OPTIONS; use STORED AS, or write the files with COPY")
	}
	create.Columns = columns.untyped(p)
	partitions, _ := r.Partitions.(declaredColumns)
	partitions.untyped(p)
	if !create.View {
		create.Query = p.query()
		return create
	}
	p.viewQuery(create)
	for _, column := range columns.list {
		create.Written.Comments = append(create.Written.Comments, column.Comment)
	}
	return create
}

// viewQuery reads the query of a view, and keeps its text, which is what a catalog stores.
func (p *parser) viewQuery(view *ast.CreateAs) {
	start := p.peek().Pos
	view.Query, view.Written = p.query(), &ast.Written{Pos: at(start)}
	if p.err != nil {
		return
	}
	p.refusePlaceholders("a view")
	view.Written.Text = p.source.Script[start.Offset:scan.End(p.ahead(-1))]
	for _, table := range p.tables {
		if table.Path || !slices.Contains(p.withNames, strings.ToLower(table.Name)) {
			view.Written.Tables = append(view.Written.Tables, table)
		}
	}
}

func (p *parser) noteTable(table *ast.TableName) *ast.TableName {
	p.tables = append(p.tables, table)
	return table
}

type dropRule struct {
	Pos      lexer.Position
	Kind     string     `parser:"'DROP' @('TABLE' | 'VIEW')"`
	IfExists bool       `parser:"((?= 'IF' 'EXISTS') @'IF' 'EXISTS')?"`
	Name     dottedRule `parser:"@@"`
	Purge    bool       `parser:"@'PURGE'?"`
}

func (r dropRule) build(p *parser) ast.Statement {
	return &ast.Drop{Pos: at(r.Pos), Name: r.Name.build(p), View: r.Kind == "VIEW", IfExists: r.IfExists, Purge: r.Purge}
}

func (p *parser) namesDatabase() bool {
	return p.ahead(1).Value == "DATABASE" || p.ahead(1).Value == "SCHEMA"
}

type useRule struct {
	Pos  lexer.Position
	Name dottedRule `parser:"'USE' @@"`
}

func (r useRule) build(p *parser) ast.Statement {
	return &ast.Use{Pos: at(r.Pos), Database: r.Name.build(p)}
}

type createDatabaseRule struct {
	Pos         lexer.Position
	IfNotExists bool            `parser:"'CREATE' ('DATABASE' | 'SCHEMA') ((?= 'IF' 'NOT') @'IF' 'NOT' 'EXISTS')?"`
	Name        dottedRule      `parser:"@@"`
	Comment     *stringRule     `parser:"( 'COMMENT' @@"`
	Location    *stringRule     `parser:"| ('LOCATION' | 'MANAGEDLOCATION') @@"`
	Properties  *propertiesRule `parser:"| 'WITH' ('DBPROPERTIES' | 'PROPERTIES') @@ )*"`
}

func (r createDatabaseRule) build(p *parser) ast.Statement {
	return &ast.CreateDatabase{
		Pos: at(r.Pos), Name: r.Name.build(p), IfNotExists: r.IfNotExists, Location: r.Location.build(p),
		Comment: r.Comment.build(p), Properties: r.Properties.build(p),
	}
}

type dropDatabaseRule struct {
	Pos      lexer.Position
	IfExists bool       `parser:"'DROP' ('DATABASE' | 'SCHEMA') ((?= 'IF' 'EXISTS') @'IF' 'EXISTS')?"`
	Name     dottedRule `parser:"@@"`
	Cascade  bool       `parser:"(@'CASCADE' | 'RESTRICT')?"`
}

func (r dropDatabaseRule) build(p *parser) ast.Statement {
	return &ast.DropDatabase{Pos: at(r.Pos), Name: r.Name.build(p), IfExists: r.IfExists, Cascade: r.Cascade}
}
