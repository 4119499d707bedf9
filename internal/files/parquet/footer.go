// Package parquet reads Parquet files, a row group at a time and only the columns needed, and writes them.
//
// parquet-go supplies the file's Thrift structures. Pages are decoded here, straight into vectors,
// with every length and index checked: a damaged file is an error, and never a crash.
//
// The writer is by hand too. Converting CSV to Parquet takes 1.2 times the CPU time with parquet-go's fastest writer,
// and 1.4 times with its column writers, though their files are 4% smaller (BenchmarkCSVToParquet).
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/format"

	"mrq/internal/files/internal/columnar"
	"mrq/internal/files/source"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	writerName     = "mrq"
	maxFooterBytes = 256 << 20
)

// Begins reports whether a file that begins with head is Parquet.
func Begins(head []byte) bool {
	return (bytes.HasPrefix(head, []byte(magic)) || bytes.HasPrefix(head, []byte(encryptedMagic))) &&
		bytes.IndexByte(head, 0) >= 0
}

// footer is a file's schema, and where its row groups are.
type footer struct {
	meta    fileMeta
	columns []*node
	leaves  []*node
	stamp   uint32 // a checksum, by which a file that has been replaced is known
	data    []byte // from which it was decoded
}

// These have only the fields of Parquet's own structures that reading needs. The rest are then
// skipped, which is quicker, and lets by a writer that left one of them incomplete.
type (
	fileMeta struct {
		Schema    []format.SchemaElement `thrift:"2,required"`
		RowGroups []groupMeta            `thrift:"4,required"`
		Marks     []markMeta             `thrift:"5,optional"`
		CreatedBy string                 `thrift:"6,optional"`
	}
	markMeta struct {
		Key   string `thrift:"1,optional"`
		Value string `thrift:"2,optional"`
	}
	groupMeta struct {
		Columns       []chunkMeta `thrift:"1,required"`
		TotalByteSize int64       `thrift:"2,required"`
		NumRows       int64       `thrift:"3,required"`
	}
	chunkMeta struct {
		FilePath string     `thrift:"1,optional"`
		MetaData columnMeta `thrift:"3,optional"`
	}
	columnMeta struct {
		Type                  format.Type             `thrift:"1,required"`
		Codec                 format.CompressionCodec `thrift:"4,required"`
		NumValues             int64                   `thrift:"5,required"`
		TotalUncompressedSize int64                   `thrift:"6,optional"`
		TotalCompressedSize   int64                   `thrift:"7,optional"`
		DataPageOffset        int64                   `thrift:"9,required"`
		DictionaryPageOffset  int64                   `thrift:"11,optional"`
		Statistics            format.Statistics       `thrift:"12,optional"`
	}
)

// start is the offset of a chunk's first page.
func (m *columnMeta) start() int64 {
	if at := m.DictionaryPageOffset; at > 0 && (at < m.DataPageOffset || m.DataPageOffset == 0) {
		return at
	}
	return m.DataPageOffset
}

func damaged(what string, args ...any) error {
	return fmt.Errorf("the Parquet data is damaged: "+what, args...)
}

var footers = columnar.NewFooters("Parquet", parseFooter)

// Stamp implements columnar.Footer.
func (f *footer) Stamp() (checksum uint32, size int) { return f.stamp, len(f.data) }

// Groups implements columnar.Footer. Their sizes are uncompressed.
func (f *footer) Groups() (groups []source.RowGroup) {
	for index, group := range f.meta.RowGroups {
		if group.NumRows > 0 {
			size, middle := max(group.TotalByteSize, 1), middleOf(&group)
			groups = append(groups, source.RowGroup{Index: index, Rows: group.NumRows, Size: size, Middle: middle})
		}
	}
	return groups
}

func middleOf(group *groupMeta) int64 {
	if len(group.Columns) == 0 {
		return 0
	}
	first, last := &group.Columns[0].MetaData, &group.Columns[len(group.Columns)-1].MetaData
	return (first.start() + last.start() + last.TotalCompressedSize) / 2
}

func parseFooter(file io.ReaderAt, size int64, last *footer) (*footer, error) {
	var head [4]byte
	var tail [8]byte
	if size >= int64(len(head)+len(tail)) {
		err := columnar.ReadAt(file, tail[:], size-8)
		// The start only tells what is wrong with a bad end, and in a remote file it costs a request.
		if head = [4]byte(tail[4:]); err == nil && string(head[:]) != magic {
			err = columnar.ReadAt(file, head[:], 0)
		}
		if err != nil {
			return nil, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == encryptedMagic:
		return nil, errors.New("the file is encrypted Parquet, which mrq doesn't read")
	case string(head[:]) != magic:
		return nil, errors.New("the file is not Parquet")
	case string(tail[4:]) != magic:
		return nil, errors.New("the Parquet footer is missing: the file is truncated, or still being written")
	case length > size-12 || length > maxFooterBytes:
		return nil, damaged("its footer is said to be %d bytes", length)
	}
	data := make([]byte, length)
	if err := columnar.ReadAt(file, data, size-8-length); err != nil {
		return nil, err
	}
	foot := &footer{stamp: crc32.ChecksumIEEE(data), data: data}
	if last != nil && bytes.Equal(last.data, data) {
		return last, nil
	}
	if _, err := unmarshal(data, &foot.meta); err != nil {
		return nil, damaged("its footer can't be decoded")
	}
	if err := foot.buildSchema(); err != nil {
		return nil, err
	}
	for _, group := range foot.meta.RowGroups {
		if len(group.Columns) != len(foot.leaves) || group.NumRows < 0 || group.NumRows > 1<<40 {
			return nil, damaged("a row group doesn't match the schema")
		}
	}
	return foot, nil
}
