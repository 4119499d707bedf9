package terminal

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/peterh/liner"
)

func TestHistoryKeepsTheLatestEntriesWholeAndPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte(strings.Repeat("SELECT 0;\n", 2*liner.HistoryLimit)), 0o644); err != nil {
		t.Fatal(err)
	}
	added := []string{"SELECT 1 -- one\n, 'a\nb';", "SELECT '" + strings.Repeat("x", 100_000) + "';"}
	for _, entry := range added {
		if err := History(path).Append(entry); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 {
		entries, err := History(path).Load()
		if err != nil || len(entries) != liner.HistoryLimit || !slices.Equal(entries[len(entries)-2:], added) {
			t.Fatalf("loaded %d entries, not ending in those added: %v", len(entries), err)
		}
	}
	text, err := os.ReadFile(path)
	if lines := strings.Count(string(text), "\n"); err != nil || lines != liner.HistoryLimit {
		t.Errorf("the file has %d lines: %v", lines, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != private && runtime.GOOS != "windows" {
		t.Errorf("the file is not private: %v", err)
	}
}
