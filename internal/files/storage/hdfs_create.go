package storage

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"syscall"
	"time"

	"mrq/internal/files/storage/internal/hadoop"
	"mrq/internal/files/storage/internal/remote"
)

// hdfsOutput is a file that is written under a hidden name, and gets its own once it is whole.
type hdfsOutput struct {
	hdfsStore
	ctx    context.Context
	shown  string
	target string
	draft  string
	writer *hadoop.Writer // nil once it is committed or aborted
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
	if err := o.beginDraft(); err != nil {
		return nil, describe("write", shown, err)
	}
	return o, nil
}

func (o *hdfsOutput) beginDraft() (err error) {
	o.draft = path.Join(path.Dir(o.target), draftPattern.NewName())
	o.writer, err = o.cluster.Create(o.ctx, o.draft)
	return err
}

func (o *hdfsOutput) Write(p []byte) (int, error) {
	if o.writer == nil {
		return 0, describe("write", o.shown, fs.ErrClosed)
	}
	n, err := o.writer.Write(p)
	return n, describe("write", o.shown, err)
}

func (o *hdfsOutput) Mark() (undo func() error) {
	var size int64
	if o.writer != nil {
		size = o.writer.Size()
	}
	return func() error { return describe("write", o.shown, o.rewind(size)) }
}

// rewind begins another draft, with the first bytes of this one.
func (o *hdfsOutput) rewind(size int64) error {
	switch {
	case o.writer == nil:
		return fs.ErrClosed
	case o.writer.Size() == size:
		return nil
	}
	old := *o
	defer old.Abort()
	if err := o.beginDraft(); err != nil || size == 0 {
		return err
	}
	err := old.writer.Close()
	if err == nil {
		err = o.copyFrom(old.draft, size)
	}
	if err != nil {
		o.Abort()
	}
	return err
}

func (o *hdfsOutput) copyFrom(name string, size int64) error {
	found, err := o.find(o.ctx, "", o.root+name)
	if err != nil {
		return err
	}
	from := remote.Open(o.ctx, remote.File{Source: o.cluster, Name: name, Size: size, Version: found[0].Version})
	defer func() { _ = from.Close() }()
	from.Expect(Span{End: size})
	_, err = io.Copy(o.writer, io.NewSectionReader(from, 0, size))
	return err
}

func (o *hdfsOutput) Commit() error {
	if o.writer == nil {
		return describe("write", o.shown, fs.ErrClosed)
	}
	defer o.Abort()
	err := o.writer.Close()
	if err == nil {
		err = o.cluster.Replace(o.ctx, o.draft, o.target)
	}
	if err == nil {
		o.writer = nil
	}
	return describe("write", o.shown, err)
}

func (o *hdfsOutput) Abort() {
	if o.writer != nil {
		o.writer.Stop()
		o.writer = nil
		o.tidy(o.draft)
	}
}

// tidy deletes a draft, even after an interrupt. One that stays is hidden, and so does no harm.
func (h hdfsStore) tidy(draft string) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_ = h.cluster.Delete(ctx, draft)
}

// hdfsAttempt writes files under random names in the staging's place. It never makes that folder, so an attempt that
// outlasts its statement leaves nothing.
type hdfsAttempt struct {
	hdfsStore
	Staging
	ctx   context.Context
	files []Staged
}

func (h hdfsStore) attempt(ctx context.Context, s Staging) (Attempt, error) {
	if kind, err := h.stat(ctx, s.Place); err != nil {
		return nil, describe("write", s.Folder, err)
	} else if kind != AFolder {
		return nil, fmt.Errorf("%s: %w", s.Folder, fs.ErrNotExist)
	}
	return &hdfsAttempt{hdfsStore: h, Staging: s, ctx: ctx}, nil
}

func (a *hdfsAttempt) Create(name string) (Output, error) {
	file := Staged{Name: tagged(name, a.Tag), Hidden: strings.ToLower(rand.Text())}
	a.files = append(a.files, file)
	return a.begin(a.ctx, Within(a.Folder, file.Name), path.Join(hdfsPath(a.Place), file.Hidden))
}

func (a *hdfsAttempt) Finish() ([]Staged, error) { return a.files, nil }

// Abort leaves the files to go with their place.
func (*hdfsAttempt) Abort() {}
