package storage

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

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
