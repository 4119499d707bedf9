package window

import (
	"errors"

	"mrq/internal/data/vector"
	"mrq/internal/plan"
)

// ranking returns the function of a call that needs only a row's place.
func ranking(call plan.WindowCall) function {
	switch call.Name {
	case plan.RowNumber:
		return numbering(func(p *place) int { return p.row - p.partition.start + 1 })
	case plan.Rank:
		return numbering(func(p *place) int { return p.peers.start - p.partition.start + 1 })
	case plan.DenseRank:
		return numbering(func(p *place) int { return p.peerGroup })
	case plan.Ntile:
		if call.CountVaries {
			return varyingTiles(call.Args[0])
		}
		return numbering(func(p *place) int { return tile(p.row-p.partition.start, p.partition.len(), int(call.N)) })
	case plan.PercentRank:
		return sharing(func(p *place) (int, int) { return p.peers.start - p.partition.start, p.partition.len() - 1 })
	}
	return sharing(func(p *place) (int, int) { return p.peers.end - p.partition.start, p.partition.len() })
}

func numbering(number func(*place) int) function {
	return func(places []place, _ *vector.Batch, out *vector.Vector) error {
		out.Resize(len(places))
		for i := range places {
			out.Ints[i] = int64(number(&places[i]))
		}
		return nil
	}
}

func sharing(share func(*place) (part, whole int)) function {
	return func(places []place, _ *vector.Batch, out *vector.Vector) error {
		out.Resize(len(places))
		for i := range places {
			part, whole := share(&places[i])
			out.Floats[i] = float64(part) / float64(max(whole, 1))
		}
		return nil
	}
}

func varyingTiles(column int) function {
	return func(places []place, b *vector.Batch, out *vector.Vector) error {
		out.Resize(len(places))
		for i, p := range places {
			switch tiles := b.Cols[column]; {
			case tiles.IsNull(i):
				out.SetNull(i)
			case tiles.Ints[i] < 1:
				return errors.New("ntile needs a count of at least 1")
			default:
				out.Ints[i] = int64(tile(p.row-p.partition.start, p.partition.len(), int(tiles.Ints[i])))
			}
		}
		return nil
	}
}

// tile returns the ntile of a row. The first tiles each take one of the rows that are left over.
func tile(row, rows, tiles int) int {
	size, larger := rows/tiles, rows%tiles
	if row < larger*(size+1) {
		return row/(size+1) + 1
	}
	return (row-larger)/size + 1
}
