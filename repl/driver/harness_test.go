package driver_test

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// querier is a pool, or one connection of it.
type querier interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

func open(t *testing.T, settings string) *sql.DB {
	t.Helper()
	db, err := sql.Open("mrq", "temp_dir="+url.QueryEscape(t.TempDir())+"&"+settings)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func connect(t *testing.T, db *sql.DB) *sql.Conn {
	t.Helper()
	conn, err := db.Conn(t.Context())
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exec(t *testing.T, db querier, statement string, values ...any) {
	t.Helper()
	_, err := db.ExecContext(t.Context(), statement, values...)
	check(t, err)
}

// answer spells a query's rows as "a,b;c,d", or its error.
func answer(ctx context.Context, db querier, query string, values ...any) string {
	rows, err := db.QueryContext(ctx, query, values...)
	if err != nil {
		return "error: " + err.Error()
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	var lines []string
	for err == nil && rows.Next() {
		cells, places := make([]any, len(columns)), make([]any, len(columns))
		for i := range cells {
			places[i] = &cells[i]
		}
		err = rows.Scan(places...)
		lines = append(lines, fmt.Sprintf(strings.Repeat(",%v", len(cells))[1:], cells...))
	}
	if err != nil || rows.Err() != nil {
		return fmt.Sprint("error: ", err, rows.Err())
	}
	return strings.Join(lines, ";")
}

// expect takes a want that begins "error: " for a part of an error's text.
func expect(t *testing.T, db querier, want, query string, values ...any) {
	t.Helper()
	got := answer(t.Context(), db, query, values...)
	part, wantsError := strings.CutPrefix(want, "error: ")
	if got != want && (!wantsError || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
		t.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}

func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
