package driver

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"mrq/internal/runner"
)

// Config describes a pool. Beside the data source name, it has what only a program may decide.
type Config struct {
	// Settings is a data source name, such as "dialect=hive&memory_limit=1GB".
	Settings string
	// OnNotice, unless it is nil, is told what a user should know, such as of skipped rows. Several connections may
	// call it at once.
	OnNotice func(notice string)
	// AllowScripts lets TRANSFORM run commands. Allow it only where the SQL is as trusted as the program itself.
	AllowScripts bool
}

// NewConnector checks the settings, and returns a connector for [database/sql.OpenDB].
func NewConnector(config Config) (driver.Connector, error) {
	c, err := newConnector(config)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// connector makes the connections of one pool. It and each of them hold the pool's tables, since a connection that is
// in use outlives the pool's Close.
type connector struct {
	config   Config
	settings []setting
	tables   runner.SharedCatalog
	release  func() error // of the connector's own hold
}

var _ io.Closer = (*connector)(nil)

type setting struct{ name, value string }

func newConnector(config Config) (*connector, error) {
	settings, err := parseSettings(config.Settings)
	if err != nil {
		return nil, fmt.Errorf("mrq: in the data source name: %w", err)
	}
	c := &connector{config: config, settings: settings}
	trial := runner.New()
	trial.OnNotice(config.OnNotice)
	if err := errors.Join(c.configure(trial), trial.Close()); err != nil {
		return nil, fmt.Errorf("mrq: in the data source name: %w", err)
	}
	c.tables.Hold()
	c.release = sync.OnceValue(c.tables.Release)
	return c, nil
}

// parseSettings puts the dialect last. Hive's takes any name for a variable's, and so would hide a misspelt setting.
func parseSettings(name string) ([]setting, error) {
	query, err := url.ParseQuery(name)
	if err != nil {
		return nil, err
	}
	var settings, dialect []setting
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch values := query[name]; {
		case len(values) > 1:
			return nil, fmt.Errorf("%s is given more than once", name)
		case strings.Contains(name, "/") || values[0] == "" && !strings.Contains(name, ":"):
			return nil, fmt.Errorf("%s is not name=value; give settings, as in dialect=hive&memory_limit=1GB", name)
		case strings.EqualFold(name, "dialect"):
			dialect = append(dialect, setting{name, values[0]})
		default:
			settings = append(settings, setting{name, values[0]})
		}
	}
	return append(settings, dialect...), nil
}

func (c *connector) configure(r *runner.Runner) error {
	for _, s := range c.settings {
		if err := r.Set(s.name, s.value); err != nil {
			return err
		}
	}
	r.AllowScripts(c.config.AllowScripts)
	return nil
}

// Connect also opens the catalog, so that Ping reports a wrong one.
func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	c.tables.Hold()
	opened := &conn{runner: runner.New(), release: sync.OnceValue(c.tables.Release)}
	err := c.configure(opened.runner)
	opened.runner.OnNotice(c.config.OnNotice) // only now, since newConnector gave the notices of the settings
	if err == nil {
		err = c.tables.Join(opened.runner)
	}
	if err == nil {
		err = opened.runner.Connect(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

func (*connector) Driver() driver.Driver { return mrqDriver{} }

func (c *connector) Close() error { return c.release() }
