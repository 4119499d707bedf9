package session_test

import (
	"os"
	"strings"
	"testing"

	"mrq/internal/progress"
)

func TestProgressMovesWithinATask(t *testing.T) {
	t.Chdir(t.TempDir())
	// There are more rows than a task may hold, so it waits for the loop.
	if err := os.WriteFile("t.csv", []byte("a,b\n"+strings.Repeat("1,"+strings.Repeat("x", 400)+"\n", 50_000)), 0o666); err != nil {
		t.Fatal(err)
	}
	s := open(t)
	if err := s.Exec(t.Context(), "SET split_size = '1GB'; SET memory_limit = '64MB'"); err != nil {
		t.Fatal(err)
	}
	meter, midway := new(progress.Meter), false
	for _, err := range s.Query(progress.With(t.Context(), meter), "FROM t") {
		if err != nil {
			t.Fatal(err)
		}
		phase := meter.Read()
		midway = midway || phase.Done > 0 && phase.Done < phase.Total
	}
	if end := meter.Read(); !midway || end.Done != end.Total {
		t.Errorf("moved midway is %v, and it ended at %d of %d", midway, end.Done, end.Total)
	}
}
