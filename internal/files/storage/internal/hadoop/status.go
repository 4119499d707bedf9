package hadoop

import (
	"errors"
	"fmt"
	"io/fs"
	"time"
	"unique"

	"github.com/colinmarc/hdfs/v2"
)

// Status is what the NameNode knows of a file or folder.
type Status struct {
	Name         string // "" unless it comes from the listing of its folder
	IsFolder     bool
	ID           uint64 // stays the same through a rename
	Size         int64
	Modified     time.Time
	Mode         fs.FileMode
	Owner, Group string
	Replication  int
	Blocks       []Block // only from Locate

	flags         uint32
	storagePolicy uint32
	isLink        bool
	isOpen        bool // for writing; known only from Locate
}

// Block is a part of a file, which begins where the one before it ends.
type Block struct {
	End   int64
	Hosts []string // that hold a copy
}

// The flags of a status.
const (
	hasACL = 1 << iota
	isEncrypted
	isErasureCoded
)

func statusOf(s *hdfs.FileStatus) *Status {
	status := &Status{
		Name: string(s.GetPath()), IsFolder: s.GetFileType().String() == "IS_DIR", ID: s.GetFileId(),
		Size: int64(s.GetLength()), Modified: time.UnixMilli(int64(s.GetModificationTime())),
		Mode: fs.FileMode(s.GetPermission().GetPerm() & 0o1777), Owner: s.GetOwner(), Group: s.GetGroup(),
		Replication: int(s.GetBlockReplication()), flags: s.GetFlags(), storagePolicy: s.GetStoragePolicy(),
		isLink: len(s.GetSymlink()) > 0, isOpen: s.GetLocations().GetUnderConstruction(),
	}
	// Hadoop 2 has no flags, but sets some high bits of the permissions.
	status.flags |= s.GetPermission().GetPerm() >> 12 & (hasACL | isEncrypted)
	if s.GetFileEncryptionInfo() != nil {
		status.flags |= isEncrypted
	}
	if s.GetEcPolicy() != nil {
		status.flags |= isErasureCoded
	}
	for _, located := range s.GetLocations().GetBlocks() {
		block := Block{End: int64(located.GetOffset() + located.GetB().GetNumBytes())}
		for _, node := range located.GetLocs() {
			block.Hosts = append(block.Hosts, unique.Make(node.GetId().GetHostName()).Value())
		}
		status.Blocks = append(status.Blocks, block)
	}
	return status
}

// HasACL reports whether more than the mode says who may use it.
func (s *Status) HasACL() bool { return s.flags&hasACL != 0 }

// IsPlain reports whether it has no ACL, snapshots, storage policy or the like.
func (s *Status) IsPlain() bool { return s.flags == 0 && s.storagePolicy == 0 }

// Check refuses a file that would be misread, or a folder whose new files would be miswritten.
func (s *Status) Check() error {
	switch {
	case s.flags&isErasureCoded != 0:
		return errors.New("it is erasure-coded, and mrq reads and writes only replicated files")
	case s.flags&isEncrypted != 0:
		return errors.New("it is in an encryption zone, which mrq can't read or write")
	case s.isLink:
		return errors.New("it is a symbolic link, which mrq doesn't follow on HDFS")
	}
	return nil
}

// Version tells a file's content from any other. That of a file which is open for writing is only its identity.
func (s *Status) Version() string {
	if s.isOpen {
		return s.identity()
	}
	return fmt.Sprint(s.identity(), s.Modified.UnixMilli())
}

func (s *Status) identity() string { return fmt.Sprint(s.ID, "/") }
