package orc

import (
	"errors"
	"fmt"
	"strings"

	"mrq/internal/data/types"
	"mrq/internal/data/vector"
	"mrq/internal/files/internal/columnar"
	"mrq/internal/files/internal/scan"
	"mrq/internal/files/source"
)

// locate returns the nodes from a file's root to the one that holds a table's stored column or part. If the file has
// no field for some step of a part's path, they end before that step, and isFound is false.
func (f *footer) locate(t *source.Table, file *source.File, column int) (line []*node, isFound bool) {
	whole, path := t.Locate(column)
	line, rest := descend(f.column(file.Field(whole)), path)
	return line, len(rest) == 0
}

// projection builds the readers that give one of a table's columns as its type, from only the nodes that it needs.
type projection struct {
	footer *footer
	format source.ColumnFormat
	losses losses

	root    *reader
	cursors []*cursor
	mayFail bool  // a value may prove not to be of the wanted type
	refusal error // why the column can't be read
}

// losses are the ways in which a column's values were not read just as they are stored.
type losses struct{ cutNanoseconds, roundedDecimals bool }

func project(f *footer, t *source.Table, file *source.File, column int) *projection {
	p := &projection{footer: f, format: t.ColumnFormats[column]}
	want := t.Columns[column]
	line, isFound := f.locate(t, file, column)
	last := line[len(line)-1]
	if !isFound {
		if last.kind != structKind {
			p.mismatch(last, "a struct")
		}
		p.root = absent(want.Type)
		return p
	}
	p.root = p.reader(last, want.Type, want.Width)
	var above []*cursor
	for _, n := range line[:len(line)-1] {
		above = append(above, &cursor{node: n})
	}
	p.cursors, p.root.line = append(p.cursors, above...), append(above, p.root.line...)
	return p
}

func absent(t types.Type) *reader { return &reader{absent: vector.NewConstant(types.NullOf(t))} }

func (p *projection) mismatch(n *node, want string) {
	if p.refusal == nil && n.refusal != "" {
		p.refusal = errors.New(n.refusal)
	} else if p.refusal == nil {
		p.refusal = fmt.Errorf("the file has %s where the table has %s", n.natural.WithArticle(), want)
	}
}

func (p *projection) reader(n *node, want types.Type, width types.Width) *reader {
	if n.refusal != "" || want.IsNested() && want.Kind != n.natural.Kind {
		p.mismatch(n, want.WithArticle())
		return absent(want)
	}
	c := &cursor{node: n}
	r := &reader{line: []*cursor{c}}
	p.cursors = append(p.cursors, c)
	if n.decodesAs(want) {
		c.decoder = p.decoder(n, want, width)
		r.values = c.decoder
		return r
	}
	p.mayFail = p.mayFail || want.Layout() != types.Bytes
	stored := n.natural
	if stored == types.CalendarInterval {
		stored = types.Text
	}
	c.decoder = p.decoder(n, stored, types.Width{})
	r.values = &castDecoder{c.decoder, columnar.NewCast(want, width, p.format)}
	return r
}

// decodesAs reports whether n's decoder can give a type itself, with no cast.
func (n *node) decodesAs(want types.Type) bool {
	switch n.natural.Kind {
	case types.KindText, types.KindJSON, types.KindBlob:
		return want.Layout() == types.Bytes
	case types.KindFloat:
		return want.IsFloating()
	case types.KindCalendarInterval:
		return want.Layout() == types.Bytes
	case types.KindTimestamp, types.KindTimestampTZ:
		return want.Kind == types.KindTimestamp || want.Kind == types.KindTimestampTZ && n.kind == instantKind
	}
	return want.Kind == n.natural.Kind
}

func (p *projection) decoder(n *node, want types.Type, width types.Width) decoder {
	out := vector.New(want)
	switch n.kind {
	case booleanKind:
		return &booleanDecoder{out: out}
	case floatKind:
		return &floatDecoder{out: out, size: 4}
	case doubleKind:
		return &floatDecoder{out: out, size: 8}
	case stringKind, varcharKind, charKind, binaryKind:
		// A CHAR is stored with its padding, and held without.
		width.Padded = width.Padded || n.kind == charKind && want == types.Text
		return &textDecoder{out: out, width: width}
	case timestampKind, instantKind:
		return &timestampDecoder{out: out, losses: &p.losses}
	case decimalKind:
		p.mayFail = p.mayFail || want != n.natural
		return &decimalDecoder{out: out, losses: &p.losses}
	case listKind, mapKind:
		list := &listDecoder{group: group{out: out}}
		for i, child := range want.Fields() {
			list.children = append(list.children, p.reader(n.children[i], child.Type, width.Child(want, i)))
		}
		return list
	case structKind:
		return &structDecoder{group{out: out, children: p.fieldReaders(n, want, width)}}
	}
	return &integerDecoder{out: out, isHybrid: p.footer.isHybrid && n.kind == dateKind}
}

// fieldReaders matches the fields of a struct by name. No two of a node's differ only in their letter case.
func (p *projection) fieldReaders(n *node, want types.Type, width types.Width) (readers []*reader) {
	positions := scan.Positions(types.FieldNames(n.fields))
	for i, field := range want.Fields() {
		if at, ok := positions[strings.ToLower(field.Name)]; ok {
			readers = append(readers, p.reader(n.children[at], field.Type, width.Child(want, i)))
		} else {
			readers = append(readers, absent(field.Type))
		}
	}
	return readers
}

// castDecoder gives values as the table's type, where the file's is another.
type castDecoder struct {
	decoder
	cast *columnar.Cast
}

func (d *castDecoder) read(n int) (*vector.Vector, error) {
	stored, err := d.decoder.read(n)
	if err != nil {
		return nil, err
	}
	return d.cast.Apply(stored)
}
