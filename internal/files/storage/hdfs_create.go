package storage

import (
	"context"
	"io/fs"
	"path"
	"strings"
	"syscall"
	"time"

	"mrq/internal/files/storage/internal/hadoop"
)

// hdfsOutput is a file that is written under a hidden name, and gets its own once it is whole. It is one part, unless
// pieces are spliced into it.
type hdfsOutput struct {
	hdfsStore
	ctx           context.Context
	shown, target string
	isEnded       bool

	draft  string         // has the parts that are whole; "" until there is one
	joined int64          // their size
	part   string         // is to follow them; "" if there is none
	writer *hadoop.Writer // of that part
	pieces string         // see Assembler
}

func (h hdfsStore) create(ctx context.Context, location string) (Output, error) {
	target := hdfsPath(location)
	kind, err := h.stat(ctx, location)
	if kind == AFolder || strings.HasSuffix(location, "/") {
		err = syscall.EISDIR
	}
	if err == nil {
		_, err = h.prepare(ctx, path.Dir(target))
	}
	if err != nil {
		return nil, describe("write", location, err)
	}
	return h.begin(ctx, location, target)
}

// prepare makes a folder unless it is there, and checks that files can be written in it.
func (h hdfsStore) prepare(ctx context.Context, folder string) (*hadoop.Status, error) {
	if err := h.cluster.MakeFolder(ctx, folder); err != nil {
		return nil, err
	}
	status, err := h.cluster.Stat(ctx, folder)
	switch {
	case err != nil:
		return nil, err
	case status == nil:
		return nil, fs.ErrNotExist
	}
	return status, status.Check()
}

// begin starts a file in a folder that has been prepared.
func (h hdfsStore) begin(ctx context.Context, shown, target string) (Output, error) {
	o := &hdfsOutput{hdfsStore: h, ctx: ctx, shown: shown, target: target}
	if err := o.beginPart(); err != nil {
		return nil, describe("write", shown, err)
	}
	return o, nil
}

func (o *hdfsOutput) newName() string { return path.Join(path.Dir(o.target), draftPattern.NewName()) }

func (o *hdfsOutput) beginPart() (err error) {
	part := o.newName()
	if o.writer, err = o.cluster.Create(o.ctx, part); err == nil {
		o.part = part
	}
	return err
}

func (o *hdfsOutput) closePart() error {
	if o.writer == nil {
		return nil
	}
	size := o.writer.Size()
	if err := o.writer.Close(); err != nil {
		return err
	}
	o.writer = nil
	return o.joinPart(size)
}

func (o *hdfsOutput) joinPart(size int64) error {
	if o.joined == 0 {
		o.tidy(o.draft)
		o.draft = o.part
	} else if err := o.cluster.Concat(o.ctx, o.draft, o.part, o.joined+size); err != nil {
		return err
	}
	o.part, o.joined = "", o.joined+size
	return nil
}

func (o *hdfsOutput) size() int64 {
	if o.writer == nil {
		return o.joined
	}
	return o.joined + o.writer.Size()
}

func (o *hdfsOutput) Write(p []byte) (int, error) {
	err := o.write(p)
	if err != nil {
		return 0, describe("write", o.shown, err)
	}
	return len(p), nil
}

func (o *hdfsOutput) write(p []byte) error {
	switch {
	case o.isEnded:
		return fs.ErrClosed
	case len(p) == 0:
		return nil
	case o.writer == nil:
		if err := o.beginPart(); err != nil {
			return err
		}
	}
	_, err := o.writer.Write(p)
	return err
}

func (o *hdfsOutput) copyFrom(file Entry) error {
	from := openRemote(o.ctx, o.cluster, hdfsPath(file.Path), file)
	defer func() { _ = from.Close() }()
	from.Expect(Span{End: file.Size})
	buffer := make([]byte, min(file.Size, 1<<20))
	for offset := int64(0); offset < file.Size; offset += int64(len(buffer)) {
		buffer = buffer[:min(int64(len(buffer)), file.Size-offset)]
		if _, err := from.ReadAt(buffer, offset); err != nil {
			return err
		}
		if err := o.write(buffer); err != nil {
			return err
		}
	}
	return nil
}

func (o *hdfsOutput) Mark() (undo func() error) {
	size := o.size()
	return func() error {
		err := o.rewind(size)
		if err != nil {
			o.Abort()
		}
		return describe("write", o.shown, err)
	}
}

// rewind begins another draft, with the first bytes of this one.
func (o *hdfsOutput) rewind(size int64) error {
	switch {
	case o.isEnded:
		return fs.ErrClosed
	case o.size() == size:
		return nil
	}
	old := *o
	defer old.Abort()
	old.pieces, o.draft, o.joined, o.part, o.writer = "", "", 0, "", nil
	if err := o.beginPart(); err != nil || size == 0 {
		return err
	}
	if err := old.closePart(); err != nil {
		return err
	}
	found, err := o.find(o.ctx, "", o.root+old.draft)
	if err != nil {
		return err
	}
	found[0].Size = size
	return o.copyFrom(found[0])
}

func (o *hdfsOutput) Commit() error {
	if o.isEnded {
		return describe("write", o.shown, fs.ErrClosed)
	}
	defer o.Abort()
	err := o.closePart()
	if err == nil {
		err = o.cluster.Replace(o.ctx, o.draft, o.target)
	}
	if err == nil {
		o.draft = ""
	}
	return describe("write", o.shown, err)
}

func (o *hdfsOutput) Abort() {
	if o.isEnded {
		return
	}
	o.isEnded = true
	if o.writer != nil {
		o.writer.Stop()
	}
	for _, hidden := range []string{o.part, o.draft, o.pieces} {
		o.tidy(hidden)
	}
}

// tidy deletes a draft, if the name is not "", even after an interrupt. One that stays is hidden, and does no harm.
func (h hdfsStore) tidy(draft string) {
	if draft == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_ = h.cluster.Delete(ctx, draft)
}
