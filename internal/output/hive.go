package output

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"mrq/internal/types"
	"mrq/internal/vector"
)

// HiveText is how Hive spells delimited rows, in which nothing is quoted.
type HiveText struct {
	Delimiter, ItemDelimiter string
	Escape                   string // "" if there is none
	Null                     string
	HeaderLines              int // that a reader will skip; they get the names of the columns
}

type hiveSink struct {
	HiveText
	out         io.Writer
	columns     []types.Column
	separators  []string // between fields, then between the elements of arrays, by depth
	text, value []byte
}

// newHiveSink returns a Sink of Hive's text. Where Hive would write a value that can't be read back,
// because it holds a delimiter or a line end, this fails.
func newHiveSink(w io.Writer, columns []types.Column, how HiveText) Sink {
	s := &hiveSink{HiveText: how, out: w, columns: columns, separators: []string{how.Delimiter, how.ItemDelimiter}}
	for c := '\x03'; c <= '\x08'; c++ {
		s.separators = append(s.separators, string(c))
	}
	s.text = []byte(strings.Repeat(strings.Join(uniqueNames(columns), how.Delimiter)+"\n", how.HeaderLines))
	return s
}

func (s *hiveSink) Add(b *vector.Batch) error {
	for row := range b.Rows {
		for i, column := range b.Cols {
			if i > 0 {
				s.text = append(s.text, s.Delimiter...)
			}
			if err := s.append(column, row, 0); err != nil {
				return fmt.Errorf("column %s cannot be written as Hive's text: %w; replace that, or use STORED AS PARQUET", s.columns[i].Name, err)
			}
		}
		s.text = append(s.text, '\n')
	}
	return s.Close()
}

// Close writes what is pending.
func (s *hiveSink) Close() error {
	_, err := s.out.Write(s.text)
	s.text = s.text[:0]
	return err
}

func (s *hiveSink) append(v *vector.Vector, row, depth int) error {
	switch {
	case v.IsNull(row):
		s.text = append(s.text, s.Null...)
		return nil
	case v.Type.Kind != types.KindArray:
		s.value = v.AppendText(s.value[:0], row)
		return s.appendEscaped(s.value, depth)
	case depth+1 == len(s.separators):
		return fmt.Errorf("it has arrays more than %d deep", depth)
	}
	for e := v.Spans[row].Start(); e < v.Spans[row].End(); e++ {
		if e > v.Spans[row].Start() {
			s.text = append(s.text, s.separators[depth+1]...)
		}
		if err := s.append(v.Elems, e, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *hiveSink) appendEscaped(value []byte, depth int) error {
	if bytes.IndexByte(value, '\n') >= 0 || bytes.IndexByte(value, '\r') >= 0 {
		return fmt.Errorf("%.40q holds a line end", value)
	}
	for level, separator := range s.separators[:depth+1] {
		if (s.Escape == "" || level > 0) && bytes.Contains(value, []byte(separator)) {
			return fmt.Errorf("%.40q holds the delimiter %q", value, separator)
		}
	}
	if s.Escape == "" {
		s.text = append(s.text, value...)
		return nil
	}
	for _, c := range value {
		if c == s.Escape[0] || c == s.Delimiter[0] {
			s.text = append(s.text, s.Escape[0])
		}
		s.text = append(s.text, c)
	}
	return nil
}
