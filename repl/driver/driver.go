// Package driver is mrq's driver for [database/sql]. Importing it registers the name "mrq":
//
//	import _ "mrq/repl/driver"
//
//	db, err := sql.Open("mrq", "dialect=hive&memory_limit=1GB")
//	rows, err := db.Query("SELECT name FROM 'people.csv' WHERE city = ? AND age > ?", city, age)
//
// The data source name is settings, as a URL's query. Placeholders are ?, $1 or $name, and take the values that
// [mrq/repl/session.Statement.Bind] lists.
//
// The connections of one [database/sql.DB] see the same tables and views, which last until it is closed unless the
// settings name a warehouse or a metastore. SET, USE, macros and TEMP tables belong to one connection. There are no
// transactions: each statement commits by itself.
package driver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
)

func init() { sql.Register("mrq", mrqDriver{}) }

type mrqDriver struct{}

var _ driver.DriverContext = mrqDriver{}

// OpenConnector is what sql.Open calls, once for each pool.
func (mrqDriver) OpenConnector(name string) (driver.Connector, error) {
	return NewConnector(Config{Settings: name})
}

// Open returns a connection that belongs to no pool, and so has tables of its own.
func (mrqDriver) Open(name string) (driver.Conn, error) {
	c, err := newConnector(Config{Settings: name})
	if err != nil {
		return nil, err
	}
	conn, err := c.Connect(context.Background())
	return conn, errors.Join(err, c.Close())
}
