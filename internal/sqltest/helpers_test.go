package sqltest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"mrq/internal/sqltest"
	"mrq/repl/session"
)

// root is found before any test changes the working folder.
var root, _ = filepath.Abs("../..")

func fromRoot(path string) string { return filepath.Join(root, path) }

func newSession(t testing.TB, settings string) *session.Session {
	t.Helper()
	s, err := sqltest.NewSession(settings)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// lines returns the lines of text that are not empty.
func lines(text string) (list []string) {
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			list = append(list, line)
		}
	}
	return list
}
