package columnar

import (
	"mrq/internal/data/types"
	"mrq/internal/files/source"
)

// Ranges cuts a file into runs of groups of about size bytes. A run takes a group that at least half fits, and the
// next makes up for that, so that no short run is left over.
func Ranges(t *source.Table, file int, size int64) (ranges []source.Range) {
	f, room := &t.Files[file], int64(0)
	for i, group := range f.Groups {
		if i == 0 || group.Size/2 >= room || leavesBlock(f, i, room) {
			carried := min(max(room, -size/2), group.Size/2, size/2)
			ranges, room = append(ranges, source.Range{File: file, Start: int64(i)}), size+carried
		}
		ranges[len(ranges)-1].End, room = int64(i)+1, room-group.Size
	}
	return ranges
}

// leavesBlock reports whether a group is the first of a block that is too large to join a range whole.
func leavesBlock(f *source.File, group int, room int64) bool {
	block := f.BlockAt(f.Groups[group].Middle)
	if group == 0 || block == f.BlockAt(f.Groups[group-1].Middle) {
		return false
	}
	for _, next := range f.Groups[group:] {
		if room < 0 || f.BlockAt(next.Middle) != block {
			break
		}
		room -= next.Size
	}
	return room < 0
}

// CutBounds makes the bounds of some texts those of what a CHAR or VARCHAR keeps of them.
// Cutting text keeps it no greater, but may take it below the least value.
func CutBounds(b *source.Bounds, width types.Width) {
	if width.Chars > 0 || width.Padded {
		b.Min.Text = string(width.Cut([]byte(b.Min.Text)))
		b.Min.Null = b.Min.Null || width.Padded
	}
}
