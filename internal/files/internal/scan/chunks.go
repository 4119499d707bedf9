package scan

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"mrq/internal/files/source"
	"mrq/internal/files/storage"
	"mrq/internal/report/progress"
)

const (
	// chunkBytes keeps a chunk and its index in the second-level cache.
	chunkBytes = 256 << 10
	// overshoot is the bytes that are read past the end of a range, which usually hold the rest of its last row.
	overshoot = 1 << 10
	// Padding is the spare capacity after a chunk's text, so that its values can be loaded a word at a time.
	Padding = 64
)

var buffers = sync.Pool{New: func() any { return new([chunkBytes + Padding]byte) }}

// Chunk is text that begins at the start of a row, and may end in the middle of one.
type Chunk struct {
	Text   []byte // its reader may rewrite the rows that it takes
	Offset int64  // of Text in the file
	Stop   int    // rows that begin here or later are left alone; at most len(Text)
	Last   bool   // the file ends with Text, whose last byte is then a newline
}

// Padded returns c's text with the spare bytes after it.
func (c Chunk) Padded() []byte { return c.Text[:len(c.Text)+Padding] }

// Oversized reports whether c's buffer grew for a very long row, and so is not worth keeping.
func (c Chunk) Oversized() bool { return cap(c.Text) > 4*chunkBytes }

// Whole reports whether f must be read by one task, from its start.
func Whole(f *source.File) bool { return f.Streamed() || f.Document }

// Chunks calls take with the text from the row at r.Outcome.Began to the end of r's range, and sets
// r.Outcome.Ended. take returns the length of the whole rows that it took, and is offered the rest
// again, with more after it. Of the last chunk it must take something, or fail.
func (r *Request) Chunks(ctx context.Context, take func(Chunk) (int, error)) error {
	f, offset, end := r.File(), r.Outcome.Began, r.Range.End
	if Whole(f) && !r.Sampling {
		end = math.MaxInt64 - overshoot
	}
	r.Outcome.Ended = offset
	if offset >= end {
		return nil
	}
	t, err := openTextOn(ctx, f, offset, end+overshoot, r.Range.Cores)
	if err != nil {
		return err
	}
	defer t.close()
	t.keepEndMark = r.Table.Serde != nil // as Hive does
	pooled := buffers.Get().(*[chunkBytes + Padding]byte)
	defer buffers.Put(pooled)

	buffer, held, last := pooled[:], 0, false
	part, counted := progress.PartOf(ctx), offset
	for offset < end && (held > 0 || !last) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !last {
			if r.Sampling && r.Range.Guess && held >= chunkBytes {
				break // more likely a wrong guess than a row
			}
			if held >= MaxRowBytes {
				return r.errorAt(offset, TooLong)
			}
			// Doubling what is held keeps the work on a long row linear.
			size := max(int(min(chunkBytes, end-offset+overshoot)), min(2*held, MaxRowBytes))
			if size+Padding > len(buffer) {
				buffer = append(make([]byte, 0, size+Padding), buffer[:held]...)[:size+Padding]
			}
			var n int
			n, last, err = t.fill(buffer[held:size])
			if storage.IsReadError(err) {
				return err
			}
			if err != nil {
				return r.errorAt(offset+int64(held+n), err.Error())
			}
			held += n
			if last {
				buffer = endLastLine(f, buffer[:held])
				held, buffer = len(buffer), slices.Grow(buffer, Padding)
			}
		}
		if held == 0 {
			break
		}
		stop := int(min(end-offset, int64(held)))
		used, err := take(Chunk{Text: buffer[:held], Offset: offset, Stop: stop, Last: last})
		if err != nil {
			return err
		}
		offset, held = offset+int64(used), copy(buffer, buffer[used:held])
		reached := offset
		if f.Streamed() {
			reached = t.consumed()
		}
		part.Add(reached - counted)
		counted = reached
	}
	switch {
	case last && held == 0:
		r.Outcome.Ended = f.Size
	case f.Streamed():
		decoded := offset + int64(held) + t.drain()
		r.Outcome.Ended = min(int64(float64(t.consumed())*float64(offset)/float64(decoded)), f.Size-1)
	default:
		r.Outcome.Ended = offset
	}
	return nil
}

// endLastLine makes the last of f's text, if there is any, end in its newline.
func endLastLine(f *source.File, text []byte) []byte {
	if f.CR {
		text = bytes.TrimSuffix(text, []byte{'\n'})
	}
	if len(text) > 0 && text[len(text)-1] != f.Newline() {
		text = append(text, f.Newline())
	}
	return text
}

// Peek calls look with the bytes [from, to) of r's file, which is not streamed. It reads at most a chunk.
func (r *Request) Peek(ctx context.Context, from, to int64, look func([]byte)) error {
	t, err := openText(ctx, r.File(), from, min(to, from+chunkBytes))
	if err != nil {
		return err
	}
	defer t.close()
	pooled := buffers.Get().(*[chunkBytes + Padding]byte)
	defer buffers.Put(pooled)
	n, _, err := t.fill(pooled[:min(to-from, chunkBytes)])
	if err != nil {
		return InFile(r.File().Path, err)
	}
	look(pooled[:n])
	return nil
}

// BeginAtLine sets r.Outcome.Began, for a format in which every newline ends a row.
func (r *Request) BeginAtLine(ctx context.Context) error {
	f := r.File()
	r.Outcome.Began = r.Range.Start
	if !r.Range.Guess {
		return nil
	}
	at, found := r.Range.Start-1, false
	for step := int64(overshoot); !found && at < f.End(); step = min(2*step, chunkBytes) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if r.Sampling && at >= r.Range.End {
			break
		}
		to := min(at+step, f.End())
		err := r.Peek(ctx, at, to, func(text []byte) {
			if length := bytes.IndexByte(text, f.Newline()); length >= 0 {
				to, found = at+int64(length)+1, true
			}
		})
		if err != nil {
			return err
		}
		at = to
	}
	r.Outcome.Began = at
	return nil
}

// TextRanges cuts a text file into ranges of about size bytes.
func TextRanges(t *source.Table, file int, size int64) []source.Range {
	f := &t.Files[file]
	if Whole(f) {
		return []source.Range{{File: file, Start: f.Start, End: max(f.Size, f.Start+1)}}
	}
	var ranges []source.Range
	for start := f.Start; start < f.End(); {
		end := endOfBlocks(f, start, size)
		count := (end-start-1)/size + 1
		step := (end-start-1)/count + 1
		for at := start; at < end; at += step {
			ranges = append(ranges, source.Range{File: file, Start: at, End: min(at+step, end), Guess: at > f.Start})
		}
		start = end
	}
	return ranges
}

// endOfBlocks returns the end of the block that has start, or of as many more as fit in size bytes. A file with no
// blocks counts as one.
func endOfBlocks(f *source.File, start, size int64) int64 {
	last := max(f.BlockAt(start), f.BlockAt(start+min(size, f.Size))-1)
	if last >= len(f.Blocks)-1 {
		return f.End()
	}
	return min(f.Blocks[last].End, f.End())
}

// hadoopLineLength returns the length of the first line of text with its LF, CRLF or CR, or 0 if more text is needed.
func hadoopLineLength(text []byte, last bool) int {
	end := bytes.IndexAny(text, "\r\n")
	switch {
	case end < 0 || string(text[end:]) == "\r" && !last:
		return 0
	case bytes.HasPrefix(text[end:], []byte("\r\n")):
		return end + 2
	}
	return end + 1
}

// SkipLines moves the Start of one of t's files past some lines.
func SkipLines(ctx context.Context, t *source.Table, file, count int) error {
	if count == 0 {
		return nil
	}
	f, skipped := &t.Files[file], errors.New("skipped")
	r := Request{Table: t, Range: source.Range{File: file, End: f.Size}, Outcome: source.Outcome{Began: f.Start}}
	err := r.Chunks(ctx, func(chunk Chunk) (used int, err error) {
		for ; count > 0; count-- {
			length := bytes.IndexByte(chunk.Text[used:], f.Newline()) + 1
			if t.Serde != nil {
				length = hadoopLineLength(chunk.Text[used:], chunk.Last)
			}
			if length == 0 {
				break
			}
			used += length
		}
		f.Start = chunk.Offset + int64(used)
		if count == 0 {
			err = skipped
		}
		return used, err
	})
	if !f.Streamed() {
		f.Start = min(f.Start, f.Size)
	}
	if errors.Is(err, skipped) {
		return nil
	}
	return err
}
