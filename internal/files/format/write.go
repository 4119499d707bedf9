package format

import (
	"fmt"
	"io"
	"slices"

	"mrq/internal/data/charset"
	"mrq/internal/data/types"
	"mrq/internal/files/codec"
	"mrq/internal/files/encode"
	"mrq/internal/files/storage"
)

// findWriter returns the zero Writer if none matches.
func findWriter(match func(Writer) bool) Writer {
	for _, f := range formats {
		if i := slices.IndexFunc(f.writers, match); i >= 0 {
			w := f.writers[i]
			w.BinaryName = f.binaryName
			return w
		}
	}
	return Writer{}
}

// WriterNamed returns the writer with a name, or the zero Writer.
func WriterNamed(name string) Writer {
	return findWriter(func(w Writer) bool { return w.Name == name })
}

// IsBinary reports whether w has only a Sink, which writes one result to a file.
func (w Writer) IsBinary() bool { return w.BinaryName != "" }

// WriterNames lists the writers that a user can name.
func WriterNames() (names []string) {
	for _, f := range formats {
		for _, w := range f.writers {
			if f.serdes == nil && f.container == "" {
				names = append(names, w.Name)
			}
		}
	}
	return names
}

// TextWriterNames lists those of WriterNames that are not binary.
func TextWriterNames() []string {
	return slices.DeleteFunc(WriterNames(), func(name string) bool { return WriterNamed(name).IsBinary() })
}

// WriterOfPath returns the name of the writer that path's extension means, or "" if it means none. It is an
// error for the extension to promise a format that mrq doesn't write.
func WriterOfPath(path string) (string, error) {
	if err := storage.Check(path); err != nil {
		return "", err
	}
	extension := codec.Extension(path)
	if reason := unwritable(extension); reason != "" {
		return "", fmt.Errorf("%s: %s", path, reason)
	}
	w := findWriter(func(w Writer) bool { return slices.Contains(w.extensions, extension) })
	if compressed, _ := codec.OfPath(path); compressed != nil && w.Compressions != nil {
		return "", fmt.Errorf("%s: %s is compressed inside, so its name takes no further extension", path, w.BinaryName)
	}
	return w.Name, nil
}

// NewWriter returns a writer whose rows are encoded by tasks, in one of TextWriterNames. There must be a column.
func NewWriter(w io.Writer, columns []types.Column, o encode.Options) encode.Writer {
	document := WriterNamed(o.Format).document(columns, o)
	if o.Piece {
		document.Header, document.Footer, document.Empty = "", "", ""
	}
	return encode.NewWriter(w, document)
}

// NewSink returns a writer of batches, in any format.
func NewSink(w io.Writer, columns []types.Column, o encode.Options) encode.Sink {
	if o.Serde != nil && o.Serde.Encoding != "" {
		w = charset.NewWriter(w, o.Serde.Encoding)
	}
	if sink := WriterNamed(o.Format).sink; sink != nil {
		return sink(w, columns, o)
	}
	return encode.AsSink(NewWriter(w, columns, o))
}
