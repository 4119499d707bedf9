//go:build !unix

package worker

import "io"

func serveResident(io.Reader, io.Writer) (served bool, _ error) { return false, nil }
