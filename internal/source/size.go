package source

// Bytes is about how many bytes of t's files a split covers.
func (t *Table) Bytes(split Split) (bytes int64) {
	for _, part := range split.Ranges {
		switch f := &t.Files[part.File]; {
		case f.Groups != nil:
			for _, group := range f.Groups[part.Start:part.End] {
				bytes += group.Size
			}
		case f.Streamed():
			bytes += f.Size
		default:
			bytes += max(min(part.End, f.Size)-part.Start, 0)
		}
	}
	return bytes
}
