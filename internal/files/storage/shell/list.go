package shell

import (
	"context"
	"strconv"

	"github.com/dustin/go-humanize"
)

func (in *invocation) columns() []string {
	if in.flags["-C"] {
		return []string{"path"}
	}
	return []string{"permissions", "replication", "owner", "group", "size", "modified", "path"}
}

func (in *invocation) list(ctx context.Context) error {
	if len(in.paths) == 0 {
		in.paths = []string{"."}
	}
	items, err := in.expand(ctx, in.paths, false)
	for i := 0; err == nil && i < len(items); i++ {
		if items[i].isFolder() && !in.flags["-d"] {
			err = in.listFolder(ctx, items[i])
		} else {
			in.addRow(items[i])
		}
	}
	return err
}

func (in *invocation) listFolder(ctx context.Context, folder item) error {
	children, err := folder.children(ctx)
	for i := 0; err == nil && i < len(children); i++ {
		in.addRow(children[i])
		if children[i].isFolder() && in.flags["-R"] {
			err = in.listFolder(ctx, children[i])
		}
	}
	return err
}

func (in *invocation) addRow(i item) {
	if in.flags["-C"] {
		in.rows = append(in.rows, []string{i.String()})
		return
	}
	const sticky = 0o1000
	s := i.status
	permissions := []byte(s.Mode.Perm().String())
	replication, size := strconv.Itoa(s.Replication), strconv.FormatInt(s.Size, 10)
	if s.IsFolder {
		permissions[0], replication = 'd', "-"
	}
	if s.Mode&sticky != 0 {
		permissions[9] = "Tt"[s.Mode&1]
	}
	if s.HasACL() {
		permissions = append(permissions, '+')
	}
	if in.flags["-h"] {
		size = humanize.IBytes(uint64(s.Size))
	}
	modified := s.Modified.Format("2006-01-02 15:04")
	in.rows = append(in.rows, []string{string(permissions), replication, s.Owner, s.Group, size, modified, i.String()})
}
