package output

import (
	"io"

	"mrq/internal/types"
)

// Layout is how rows are written to a file. It is plain data, so that a task in another process can follow it.
type Layout struct {
	Format      Format
	Spelling    Spelling
	Compression string    // of Parquet
	Hive        *HiveText // if set, it stands for all the above
}

// NewSink returns a Sink that writes to w.
func (l Layout) NewSink(w io.Writer, columns []types.Column) Sink {
	switch {
	case l.Hive != nil:
		return NewHiveText(w, columns, *l.Hive)
	case l.Format == Parquet:
		return NewParquet(w, columns, l.Compression)
	}
	return AsSink(l.NewWriter(w, columns))
}

// NewWriter returns a Writer, for a Format that is text.
func (l Layout) NewWriter(w io.Writer, columns []types.Column) Writer {
	return NewWriter(w, l.Format, columns, func(s *Spelling) { *s = l.Spelling })
}
