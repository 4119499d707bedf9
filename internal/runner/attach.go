package runner

import (
	"context"
	"errors"
	"strings"

	"mrq/internal/catalog"
	"mrq/internal/data/types"
	"mrq/internal/sql/ast"
	"mrq/parser"
)

// attachment is the settings that say which lasting catalog is in use.
type attachment struct{ warehouse, metastore string }

// isCatalogSetting reports whether a setting is one of an attachment's.
func isCatalogSetting(name string) bool {
	return strings.EqualFold(name, "warehouse") || strings.EqualFold(name, "metastore")
}

// isTransient reports whether a keeper's tables, and the files that they own, go when the program is done with them.
func (s *Runner) isTransient(keeper *catalog.Keeper) bool {
	return keeper.Kind == catalog.Memory || keeper.Kind == catalog.Warehouse && s.attached.warehouse == s.shared
}

// Connect opens the catalog that the settings name, which would otherwise wait for the first statement.
func (s *Runner) Connect(ctx context.Context) error {
	if err := s.checkIdle(ctx); err != nil {
		return err
	}
	return s.begin(ctx)
}

// begin starts a statement, on the catalog that the settings now name.
func (s *Runner) begin(ctx context.Context) (err error) {
	s.catalog.Begin()
	wanted := attachment{s.settings.WarehouseFolder(), s.settings.Metastore}
	if wanted == (attachment{}) {
		wanted.warehouse = s.shared
	}
	var keeper *catalog.Keeper
	switch {
	case wanted == s.attached:
		return nil
	case wanted.warehouse != "" && wanted.metastore != "":
		return errors.New("warehouse and metastore are both set, and only one can keep the catalog; RESET the other")
	case wanted.warehouse != "":
		keeper, err = catalog.OpenWarehouse(ctx, wanted.warehouse, func(notice string) { s.notify(notice) })
	case wanted.metastore != "":
		keeper, err = catalog.OpenMetastore(ctx, wanted.metastore)
	}
	if err != nil {
		return err
	}
	s.attached = wanted
	return s.catalog.Attach(keeper)
}

// assign is SET and RESET. It opens a catalog at once, so that a wrong one is reported where it was named.
func (s *Runner) assign(ctx context.Context, name ast.Name, value, written string) error {
	before := s.settings
	err := s.set(name.Text, value, written)
	if err != nil || !isCatalogSetting(name.Text) {
		return at(name.Pos, err)
	}
	if err := s.begin(ctx); err != nil {
		s.settings = before
		return at(name.Pos, err)
	}
	if s.speaksHive() { // where any name that SET is given is a variable too
		s.variables[hiveconf+name.Text] = written
	}
	return nil
}

// recordParser is the catalog's parser. Its errors have no place, since their text is not in the script.
type recordParser struct{}

func (recordParser) Type(text string) (types.Type, types.Width, error) {
	statement, _, err := parser.Parse("CREATE TABLE t (c "+text+")", 0, parser.Hive)
	if err != nil {
		return types.Null, types.Width{}, errors.New(err.Error())
	}
	if table, ok := statement.(*ast.CreateTable); ok && len(table.Columns) == 1 {
		return table.Columns[0].Type, table.Columns[0].Width, nil
	}
	return types.Null, types.Width{}, errors.New("it is not one type")
}

func (recordParser) Query(text string, isStandard bool) (*ast.Query, error) {
	dialect := parser.Hive
	if isStandard {
		dialect = parser.Standard
	}
	statement, _, err := parser.Parse(text, 0, dialect)
	if err != nil {
		return nil, errors.New(err.Error())
	}
	if query, ok := statement.(*ast.Query); ok {
		return query, nil
	}
	return nil, errors.New("it is not a query")
}
