// Package wire is what mrq, its Spark driver and its workers say to each other.
//
// Every stream is a series of frames: a length in four bytes, big-endian, and that many bytes.
// Descriptions are JSON, and rows are records. Python and Spark look inside neither.
package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"

	"mrq/internal/vector"
)

// WriteFrame writes one frame that holds all the pieces.
func WriteFrame(w io.Writer, pieces ...[]byte) error {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	_, err := w.Write(binary.BigEndian.AppendUint32(nil, uint32(size)))
	for i := 0; err == nil && i < len(pieces); i++ {
		_, err = w.Write(pieces[i])
	}
	return err
}

// ReadFrame reads one frame, into buffer if it fits.
func ReadFrame(r io.Reader, buffer []byte) ([]byte, error) {
	var size [4]byte
	if _, err := io.ReadFull(r, size[:]); err != nil {
		return nil, err
	}
	buffer = vector.Sized(buffer, int(binary.BigEndian.Uint32(size[:])))
	_, err := io.ReadFull(r, buffer)
	return buffer, err
}

// Decode refuses fields that it doesn't know: to ignore one from another version could change an answer.
func Decode[T any](text []byte) (value T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&value)
	return value, err
}
