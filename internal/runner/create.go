package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mrq/internal/catalog"
	"mrq/internal/catalog/embedded"
	"mrq/internal/catalog/store"
	"mrq/internal/data/types"
	"mrq/internal/files/format"
	"mrq/internal/files/storage"
	"mrq/internal/sql/ast"
)

// creation is a table or view that a statement is making.
type creation struct {
	*store.Table
	keeper   *catalog.Keeper
	database *store.Database // nil in memory
	replaced *catalog.Table  // nil if the name is free
	isTemp   bool
}

// beginCreation returns nil if the name is taken, and the statement is to do nothing.
func (s *Runner) beginCreation(ctx context.Context, statement ast.Creation) (_ *creation, err error) {
	name := statement.Name
	c := &creation{
		Table:  &store.Table{Name: s.catalog.Qualify(name.Text), Kind: store.Managed},
		keeper: s.catalog.KeeperFor(statement.Temp), isTemp: statement.Temp,
	}
	if c.keeper.Kind == catalog.Memory {
		c.Session = store.Session{Label: name.Text, Dirs: s.dirs()}
	} else if c.database, err = s.existingDatabase(ctx, ast.Name{Pos: name.Pos, Text: c.Name.Database}); err != nil {
		return nil, err
	}
	switch c.replaced, err = s.catalog.GetFrom(ctx, c.keeper, c.Name); {
	case err != nil:
		return nil, at(name.Pos, err)
	case c.replaced == nil || statement.OrReplace:
		return c, nil
	case statement.IfNotExists:
		return nil, nil
	}
	return nil, ast.Errorf(name.Pos, "table %s already exists; use CREATE OR REPLACE, or DROP it first", name.Text)
}

func (c *creation) claim() catalog.Claim {
	if c.replaced != nil {
		return c.replaced.ExclusiveClaim()
	}
	return catalog.Claim{Keeper: c.keeper, Name: c.Name}
}

// replacesFolder reports whether the table's folder is that of the one that it replaces, and goes with that.
func (c *creation) replacesFolder() bool {
	return c.replaced != nil && c.replaced.OwnsFiles() && c.replaced.Location == c.Location
}

// commitCreation adds the table, in place of any that has its name. It calls fill, if that is not nil, just before.
func (s *Runner) commitCreation(ctx context.Context, c *creation, fill func(*storage.Change) error) error {
	return s.catalog.Commit(ctx, []catalog.Claim{c.claim()}, func(files *storage.Change) error {
		if c.replaced != nil {
			if err := s.forget(ctx, c.replaced, false); err != nil {
				return err
			}
		}
		if fill != nil {
			return fill(files)
		}
		return s.catalog.Create(ctx, c.keeper, c.Table)
	})
}

func (s *Runner) create(ctx context.Context, statement *ast.CreateTable) error {
	c, err := s.beginCreation(ctx, statement.Creation)
	if c == nil {
		return err
	}
	if statement.Like.Text != "" {
		err = s.declareLike(ctx, c, statement)
	} else {
		err = s.declare(c, statement)
	}
	if err == nil {
		err = s.locate(ctx, c, statement.Clauses)
	}
	if err == nil {
		err = s.checkAdoption(ctx, c, statement.Location != "")
	}
	if err == nil {
		_, err = s.settle(ctx, c)
	}
	if err == nil {
		err = s.commitCreation(ctx, c, nil)
	}
	return at(statement.Name.Pos, err)
}

// isHiveTable reports whether a table has one of Hive's clauses, or has Hive's defaults for want of any OPTIONS.
func (s *Runner) isHiveTable(statement *ast.CreateTable) bool {
	return statement.Storage != nil || statement.PartitionedBy != nil || statement.Location == "" ||
		s.speaksHive() && statement.Columns != nil && statement.Options == nil
}

// declare fills in what a statement says of its table, but for the location.
func (s *Runner) declare(c *creation, statement *ast.CreateTable) (err error) {
	c.Session.StandIn = c.keeper.Kind == catalog.Memory && statement.Location == ""
	if s.isHiveTable(statement) {
		if err := s.setFormat(c, statement.Storage, statement.External); err != nil {
			return err
		}
	}
	for _, option := range ast.OfFiles(statement.Options) {
		recorded := store.Option{Name: option.Name, Value: option.Value}
		for _, column := range option.Columns {
			recorded.Columns = append(recorded.Columns, catalog.Declared(column))
		}
		c.Options = append(c.Options, recorded)
	}
	all, err := s.withColumns(c.Table, nil, slices.Concat(statement.Columns, statement.PartitionedBy))
	if err != nil {
		return err
	}
	if statement.Columns != nil {
		c.Columns = slices.Clip(all[:len(statement.Columns)])
	}
	if statement.PartitionedBy != nil {
		c.PartitionKeys = all[len(statement.Columns):]
	}
	if statement.Unenforced {
		s.notify("the constraints of " + statement.Name.Text + " are not enforced")
	}
	return c.setClauses(statement.Clauses)
}

// setClauses takes those that have no bearing on how the files are read.
func (c *creation) setClauses(clauses ast.Clauses) error {
	if clauses.Comment != "" {
		c.Properties = c.Properties.With("comment", clauses.Comment)
	}
	if clauses.Buckets != nil {
		if err := setBuckets(c.Table, clauses.Buckets); err != nil {
			return err
		}
	}
	if clauses.Skew != nil {
		return setSkew(c.Table, clauses.Skew)
	}
	return nil
}

// declareLike copies the definition of another table, without its files or its comment.
func (s *Runner) declareLike(ctx context.Context, c *creation, statement *ast.CreateTable) error {
	c.Session.StandIn = c.keeper.Kind == catalog.Memory && statement.Location == ""
	model, err := s.catalog.Resolve(ctx, statement.Like.Text, "")
	if err != nil {
		return err
	}
	if model != nil && model.Format != nil && model.Columns != nil {
		copied := model.Clone()
		c.Columns, c.PartitionKeys, c.Format = copied.Columns, copied.PartitionKeys, copied.Format
		c.Options, c.Buckets, c.Skew = copied.Options, copied.Buckets, copied.Skew
		c.Properties = catalog.PropertiesOfFormat(model.Properties)
	} else {
		c.Columns, err = s.columnsOf(ctx, &ast.TableName{Pos: statement.Like.Pos, Name: statement.Like.Text})
		if err != nil {
			return err
		}
	}
	stated := cmp.Or(statement.Storage, &ast.Storage{})
	if c.Format == nil || stated.Class != "" || stated.Container != "" ||
		slices.ContainsFunc(stated.Properties, func(p ast.Property) bool { return !p.OfTable }) {
		c.Options, c.Properties = nil, nil
		err = s.setFormat(c, s.orDefaultStorage(statement.Storage), statement.External)
	} else {
		c.Properties = withProperties(c.Properties, stated.Properties)
	}
	return cmp.Or(err, c.setClauses(statement.Clauses))
}

func (s *Runner) columnsOf(ctx context.Context, item ast.Table) (declared []store.Column, _ error) {
	pos := item.Position()
	all := &ast.Select{Pos: pos, Items: []ast.Item{{Expr: &ast.Star{Pos: pos}}}, From: item}
	rows := &ast.Derived{Pos: pos, Query: &ast.Query{Pos: pos, Body: all, Hive: s.speaksHive()}}
	columns, _, err := s.newResolver().describe(ctx, rows)
	for _, column := range columns {
		declared = append(declared, catalog.Declared(column))
	}
	return declared, err
}

// locate gives the table its folder.
func (s *Runner) locate(ctx context.Context, c *creation, clauses ast.Clauses) (err error) {
	if clauses.External && !c.Session.StandIn || isTrue(c.Properties["EXTERNAL"]) {
		c.Kind = store.External
	}
	c.Properties = c.Properties.Without("EXTERNAL")
	switch {
	case c.Session.StandIn:
		c.Kind = store.Managed
		if !c.isTemp {
			s.notify("table " + c.Session.Label + " lasts until mrq exits; with a LOCATION or a warehouse, its files are kept")
		}
		c.Location, err = s.scratchFolder()
		return err
	case clauses.Location == "":
		c.Location = embedded.DefaultLocation(c.database, c.Name.Table)
		return storage.Check(c.Location)
	case c.keeper.Kind == catalog.Memory:
		c.Location = storage.WithoutFileScheme(clauses.Location)
	default:
		if c.Location, err = s.absoluteLocation(ctx, clauses.Location); err != nil {
			return err
		}
	}
	c.KeepsFiles = c.Kind == store.Managed && c.keeper.Kind != catalog.Metastore
	return s.prepareLocation(ctx, c.Table)
}

// checkAdoption looks at the files that a table is declared over, where mrq may delete them.
func (s *Runner) checkAdoption(ctx context.Context, c *creation, isStated bool) error {
	if isStated && c.replaced != nil && c.replaced.OwnsFiles() {
		if _, isInside := storage.Inside(canonical(c.replaced.Location), canonical(c.Location)); isInside {
			return errors.New("the files at this LOCATION would be deleted with the table that is replaced; " +
				"to keep them, first ALTER TABLE ... SET TBLPROPERTIES ('EXTERNAL' = 'TRUE')")
		}
	}
	if c.keeper.Kind != catalog.Warehouse || !c.OwnsFiles() || c.replacesFolder() {
		return nil
	}
	kind, err := storage.Stat(ctx, c.Location)
	if kind != storage.Nothing {
		s.notify(fmt.Sprintf("%s is there already, so its files are the rows of %s, and DROP TABLE will delete them",
			c.Location, c.Name.Table))
	}
	return err
}

func isTrue(value string) bool { return strings.EqualFold(value, "true") }

// prepareLocation lets a table's stated folder be new, as Hive does.
func (s *Runner) prepareLocation(ctx context.Context, record *store.Table) error {
	if record.Format == nil || !s.speaksHive() || !storage.HasFolders(record.Location) ||
		strings.ContainsAny(record.Location, "*?[") {
		return nil
	}
	path, kind, err := storage.Search(ctx, record.Session.Dirs, record.Location)
	if kind != storage.Nothing || err != nil {
		return err
	}
	if err := storage.MakeFolder(ctx, path); err != nil {
		return err
	}
	s.notify(fmt.Sprintf("table %s is empty: there was no folder %s, so it has been made",
		cmp.Or(record.Session.Label, record.Name.Table), record.Location))
	return nil
}

// settle checks a new table, so that a wrong path or option is reported where it was written, and returns what it
// means. Notices wait for a query.
func (s *Runner) settle(ctx context.Context, c *creation) (*catalog.Table, error) {
	table := s.catalog.Derive(ctx, c.keeper, c.Table)
	if table.Unusable != nil {
		return nil, table.Unusable
	}
	if c.Format != nil && (table.Storage.AvroSchema != "" || c.Session.StandIn && c.Columns == nil) {
		c.Columns = declaredColumns(table.Files.Columns[:len(table.Files.Columns)-len(c.PartitionKeys)])
	}
	if c.Format != nil && c.Columns == nil &&
		(!table.Storage.Class.HasSchema() || c.PartitionKeys != nil || c.OwnsFiles()) {
		return nil, errors.New("a table with Hive's clauses needs a list of columns; with OPTIONS instead, they are inferred")
	}
	files := table.Files
	// Partitions may be very many, or in plain folders that ADD PARTITION is yet to name. The files of a table that is
	// replaced are about to go.
	if c.PartitionKeys != nil && (c.keeper.Kind != catalog.Memory || s.speaksHive()) || c.replacesFolder() {
		files = table.WithNoPartitions()
	}
	opened, err := format.Open(ctx, files, nil)
	if err != nil || c.keeper.Kind != catalog.Metastore {
		return table, err
	}
	if c.Format != nil && c.Columns == nil {
		c.Columns = declaredColumns(opened.Columns[:opened.Stored()])
		c.PartitionKeys = declaredColumns(opened.Columns[opened.Stored():])
		table = s.catalog.Derive(ctx, c.keeper, c.Table)
	}
	return table, checkForHive(table)
}

func declaredColumns(columns []types.Column) (declared []store.Column) {
	for _, column := range columns {
		declared = append(declared, catalog.Declared(column))
	}
	return declared
}

// checkForHive refuses what a metastore can't keep, or Hive and Spark would misread.
func checkForHive(table *catalog.Table) error {
	const instead = "; CREATE TEMP TABLE keeps a table out of the metastore"
	if table.Kind != store.View && (table.Format == nil || table.Options != nil) {
		return errors.New("a table in a metastore is described by ROW FORMAT and STORED AS, and has no OPTIONS" + instead)
	}
	for _, column := range table.Files.Columns {
		if column.Type.Contains(types.KindJSON) || column.Type.IsUnknownToHive() {
			return fmt.Errorf("column %s is %s, which Hive can't store; cast it to TEXT", column.Name,
				column.Type.WithArticle())
		}
	}
	if slices.ContainsFunc(table.Columns, func(c store.Column) bool { return c.Default != "" }) {
		return errors.New("DEFAULT is not supported in a metastore" + instead)
	}
	return nil
}
