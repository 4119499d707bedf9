//go:build unix

package storage

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPiecesAreAsPrivateAsTheirFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private.csv")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := Create(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer out.Abort()
	place, err := out.(Assembler).Stage()
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(string(place)); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the folder of the pieces is %v: %v", info, err)
	}
}
