package wire

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"mrq/exec/internal/shuffle"
	"mrq/internal/data/types"
)

// Record is what Spark shuffles: some of one task's rows, for the partitions of one shard.
type Record struct {
	Origin
	Page    int `json:"-"` // of an ordered exchange: which part of its bundle's rows it is in
	Types   []types.Type
	Packets []Packet
}

// Origin is where a record comes from.
type Origin struct {
	Shuffle, Bundle int
	SideOut         bool
	Lane            int `json:",omitempty"`
	Task, Sequence  int
}

// Compare gives the order in which records were written. Spark delivers them in any order, and a
// task that is run again must read the same rows in the same order.
func (o Origin) Compare(other Origin) int {
	return cmp.Or(cmp.Compare(o.Task, other.Task), cmp.Compare(o.Sequence, other.Sequence))
}

// Packet is rows of one partition.
type Packet struct {
	shuffle.Packet
	Partition int
	Length    int // of its blocks
}

// Head returns the bytes of a record that go before its packets' blocks. The page comes first,
// where the driver can read it.
func (r *Record) Head() ([]byte, error) {
	text, err := json.Marshal(r)
	head := binary.BigEndian.AppendUint32(nil, uint32(r.Page))
	return append(binary.BigEndian.AppendUint32(head, uint32(len(text))), text...), err
}

var errDamaged = errors.New("rows were damaged on their way through Spark")

// ParseRecord reads a record, whose packets refer to data.
func ParseRecord(data []byte) (Record, error) {
	const prefix = 8
	if len(data) < prefix || len(data)-prefix < int(binary.BigEndian.Uint32(data[4:])) {
		return Record{}, errDamaged
	}
	end := prefix + int(binary.BigEndian.Uint32(data[4:]))
	r, err := Decode[Record](data[prefix:end])
	for i := range r.Packets {
		start := end
		end += r.Packets[i].Length
		if end > len(data) {
			return r, errDamaged
		}
		r.Packets[i].Blocks = data[start:end]
	}
	return r, err
}

// RowCountError says that fewer or more rows arrived than their writers reported. That happens when a task fails
// only when Spark runs it again.
func RowCountError(got, written int64) error {
	return fmt.Errorf("a task that Spark ran again did not give the same rows (%d arrived, of %d); "+
		"did an input change?", got, written)
}
