package scratch

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// NamelessFile returns a temporary file that goes when the process does, however that ends.
func NamelessFile() (*os.File, error) {
	return os.OpenFile(filepath.Join(os.TempDir(), "mrq-"+rand.Text()),
		os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
