package orc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"
	"weak"

	"mrq/internal/files/internal/columnar"
)

const magic = "ORC"

// Limits, well above real use, that keep a damaged file from taking all memory.
const (
	maxMetadataBytes = 256 << 20 // of a footer, a stripe's footer or a row index, uncompressed
	maxChunkBytes    = 64 << 20
	maxNodes         = 1 << 20
	maxDepth         = 100
	maxStripes       = 1 << 20
	maxStripeRows    = 1<<31 - 1
	// These are of one node in one batch, and of one dictionary.
	maxValues    = 1 << 26
	maxTextBytes = 1 << 30
)

// Begins reports whether a file that begins with head is ORC. It needs a control character too, since a text can
// begin with ORC.
func Begins(head []byte) bool {
	return bytes.HasPrefix(head, []byte(magic)) && slices.ContainsFunc(head, func(c byte) bool { return c < '\t' })
}

// The programs that write ORC each have a number. That of mrq is far from those that Apache has given out.
const (
	javaWriter = 0
	cppWriter  = 1
	mrqWriter  = 'm'<<16 | 'r'<<8 | 'q'
)

// The calendars that a footer can name.
const (
	unstatedCalendar = iota
	hybridCalendar
	prolepticCalendar
)

// footer is what the end of a file says of all of it. Tasks share it.
type footer struct {
	compression
	nodes   []*node // by id; the first is the root
	stripes []stripeInfo
	rows    int64
	stride  int64 // the rows of a row group; 0 if there is no row index

	writer, writerVersion int
	isHybrid              bool // dates before 1582 are in the Julian calendar
	hasIntegerDecimals    bool // as in the draft of ORC 2, a narrow DECIMAL is stored as any integer is

	statistics [][]byte // of each node, undecoded
	metadata   extent   // where the stripes' statistics are

	checksum uint32
	size     int

	mu     sync.Mutex
	opened []weak.Pointer[stripe] // see stripe
}

// extent is the bytes [start, end) of a file.
type extent struct{ start, end int64 }

func (e extent) size() int64 { return e.end - e.start }

// stripeInfo is a stripe's entry in the file's footer.
type stripeInfo struct {
	streams, directory extent
	rows               int64
}

// Stamp implements columnar.Footer.
func (f *footer) Stamp() (checksum uint32, size int) { return f.checksum, f.size }

var footers = columnar.NewFooters("ORC", parseFooter)

func damaged(what string, args ...any) error {
	return fmt.Errorf("the ORC data is damaged: "+what, args...)
}

// tailBytes is read at once from the end of a file, and holds most footers.
const tailBytes = 16 << 10

func parseFooter(file io.ReaderAt, size int64, _ *footer) (*footer, error) {
	tail := make([]byte, min(size, tailBytes))
	if err := columnar.ReadAt(file, tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	f := new(footer)
	where, err := f.parsePostscript(file, size, tail)
	if err != nil {
		return nil, err
	}
	if before := size - int64(len(tail)); where.start >= before {
		file, where = bytes.NewReader(tail), extent{where.start - before, where.end - before}
	}
	data, err := f.readWhole(file, where)
	if err != nil {
		return nil, err
	}
	f.checksum, f.size = crc32.ChecksumIEEE(data), len(data)
	return f, f.parse(data)
}

// parsePostscript returns where the footer is.
func (f *footer) parsePostscript(file io.ReaderAt, size int64, tail []byte) (where extent, _ error) {
	var m message
	if last := len(tail) - 1; last > 0 && int(tail[last]) <= last {
		m.rest, where.end = tail[last-int(tail[last]):last], size-1-int64(tail[last])
	}
	var footerBytes, metadataBytes, chunkBytes int64
	var version []uint64
	kind, isMarked := 0, false
	for m.next() {
		switch m.number {
		case postscriptFooterLength:
			footerBytes = m.count()
		case postscriptCompression:
			kind = m.small()
		case postscriptChunkSize:
			chunkBytes = m.count()
		case postscriptVersion:
			version = m.appendRepeated(version)
		case postscriptMetadataLength:
			metadataBytes = m.count()
		case postscriptWriterVersion:
			f.writerVersion = m.small()
		case postscriptMagic:
			isMarked = string(m.bytes) == magic
		}
	}
	where.start = where.end - footerBytes
	f.metadata = extent{where.start - metadataBytes, where.start}
	isSound := !m.broken && footerBytes > 0 && f.metadata.start >= 0
	// Hive 0.11 marked only the start of a file. Any other is spared that read, which in a remote file is a request.
	if !isMarked {
		head := make([]byte, min(size, int64(len(magic))))
		if err := columnar.ReadAt(file, head, 0); err != nil {
			return where, err
		}
		if string(head) != magic {
			return where, errors.New("the file is not ORC")
		}
	}
	switch {
	case !isSound && isMarked:
		return where, damaged("its footer is said to be longer than the file")
	case !isSound || !isMarked && len(version) > 0 && !slices.Equal(version, []uint64{0, 11}):
		return where, errors.New("the ORC footer is missing: the file is truncated, or still being written")
	case slices.Equal(version, []uint64{1, 9999}):
		f.hasIntegerDecimals = true
	case len(version) >= 2 && (version[0] != 0 || version[1] > 12):
		return where, fmt.Errorf("the file is of ORC version %d.%d; mrq reads 0.11 and 0.12", version[0], version[1])
	}
	var err error
	f.compression, err = compressionOf(kind, chunkBytes)
	return where, err
}

func (f *footer) parse(data []byte) error {
	calendar, isEncrypted := unstatedCalendar, false
	var nodes [][]byte
	m := message{rest: data}
	for m.next() {
		switch m.number {
		case footerStripe:
			f.stripes = append(f.stripes, parseStripeInfo(&m))
		case footerType:
			nodes = append(nodes, m.bytes)
		case footerRows:
			f.rows = m.count()
		case footerStatistics:
			f.statistics = append(f.statistics, m.bytes)
		case footerStride:
			f.stride = m.count()
		case footerWriter:
			f.writer = m.small()
		case footerEncryption:
			m.each(func(m *message) { isEncrypted = isEncrypted || m.number == encryptionVariant })
		case footerCalendar:
			calendar = m.small()
		}
		if max(len(nodes), len(f.statistics)) > maxNodes || len(f.stripes) > maxStripes {
			return fmt.Errorf("the file has more stripes, or columns and fields, than the limit of %d", maxNodes)
		}
	}
	switch {
	case m.broken:
		return damaged("its footer can't be decoded")
	case isEncrypted:
		return errors.New("the file is ORC with encrypted columns, which mrq doesn't read")
	}
	// Java's writer used the hybrid calendar before it began to say which. The others never did.
	f.isHybrid = calendar == hybridCalendar || calendar == unstatedCalendar && f.writer == javaWriter
	f.opened = make([]weak.Pointer[stripe], len(f.stripes))
	if err := f.buildSchema(nodes); err != nil {
		return err
	}
	return f.checkStripes()
}

func parseStripeInfo(m *message) (s stripeInfo) {
	var index, data, directory int64
	m.each(func(m *message) {
		switch m.number {
		case stripeOffset:
			s.streams.start = m.count()
		case stripeIndexLength:
			index = m.count()
		case stripeDataLength:
			data = m.count()
		case stripeFooterLength:
			directory = m.count()
		case stripeRows:
			s.rows = m.count()
		}
	})
	s.streams.end = s.streams.start + index + data
	s.directory = extent{s.streams.end, s.streams.end + directory}
	return s
}

func (f *footer) checkStripes() error {
	var end, rows int64
	for _, s := range f.stripes {
		if s.streams.start < end || s.directory.end > f.metadata.start || s.rows > maxStripeRows {
			return damaged("a stripe is out of its place, or has over %d rows", maxStripeRows)
		}
		end, rows = s.directory.end, rows+s.rows
	}
	if f.rows = cmp.Or(f.rows, rows); rows != f.rows {
		return damaged("its stripes have %d rows, but its footer says %d", rows, f.rows)
	}
	return nil
}
