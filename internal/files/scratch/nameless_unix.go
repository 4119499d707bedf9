//go:build !windows

package scratch

import "os"

// NamelessFile returns a temporary file that goes when the process does, however that ends.
func NamelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "mrq-*")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
