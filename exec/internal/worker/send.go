package worker

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"slices"

	"mrq/exec/internal/shuffle"
	"mrq/exec/internal/wire"
	"mrq/internal/data/types"
	"mrq/internal/plan/balance"
)

// recordBytes is small enough for Spark to hold hundreds of records, and large enough to make Python's cost for each
// negligible.
const recordBytes = 256 << 10

// laneRatio is a little under the ratio at which the coordinator finds a reducer overloaded.
const laneRatio = 1.1

// sender writes the tasks' rows as records, and counts them into the outcome.
type sender struct {
	*worker
	loads [2][]wire.Load // of the output and of the side output, by partition

	record       wire.Record
	shard        int
	blocks       []byte
	packer       [2]shuffle.Packer
	orderedBytes int // written so far to an ordered exchange
}

func newSender(w *worker) *sender {
	return &sender{worker: w,
		loads: [2][]wire.Load{make([]wire.Load, w.stage.Out.Partitions), make([]wire.Load, w.stage.SideOut.Partitions)}}
}

// send sends what a task wrote to its output, and to its side output if it has one.
func (s *sender) send(ctx context.Context, taskID int, exchanges ...*shuffle.Exchange) error {
	s.openLanes(exchanges[0])
	for i, exchange := range exchanges {
		shardMap := [2]wire.ShardMap{s.stage.Out, s.stage.SideOut}[i]
		s.record.Shuffle, s.record.Bundle, s.record.SideOut, s.record.Task = s.stage.Shuffle, s.bundle.Index, i == 1, taskID
		for p := range shardMap.Partitions {
			load, lane := s.loadOf(i, p)
			err := s.packer[i].Pack(ctx, exchange.Partition(p), func(columns []types.Type, packet shuffle.Packet) error {
				load.Rows, load.Bytes = load.Rows+int64(packet.Rows), load.Bytes+packet.Bytes
				return s.add(shardMap, load.Partition, lane, columns, packet)
			})
			if err != nil {
				return err
			}
		}
		if err := s.flush(shardMap); err != nil {
			return err
		}
	}
	return nil
}

// openLanes gives a lane, while there are any left, to each partition that has over a slot's share of a task's rows.
func (s *sender) openLanes(out *shuffle.Exchange) {
	if len(s.outcome.Lanes) == s.stage.Out.Lanes {
		return
	}
	weights := make([]float64, out.Partitions())
	var total float64
	for p := range weights {
		weights[p] = balance.Weight(out.Partition(p).Count(), out.Partition(p).Bytes())
		total += weights[p]
	}
	fair := total / float64(min(s.stage.Resources.Workers(), len(weights)))
	for len(s.outcome.Lanes) < s.stage.Out.Lanes && slices.Max(weights) > laneRatio*fair {
		heaviest := slices.Index(weights, slices.Max(weights))
		weights[heaviest] = 0
		if _, lane := s.loadOf(0, heaviest); lane == 0 {
			s.outcome.Lanes = append(s.outcome.Lanes, wire.Load{Partition: heaviest})
		}
	}
}

// loadOf returns where a partition of the output or the side output is counted, and its lane.
func (s *sender) loadOf(output, partition int) (_ *wire.Load, lane int) {
	for i, load := range s.outcome.Lanes {
		if output == 0 && load.Partition == partition {
			return &s.outcome.Lanes[i], s.stage.Out.Lane(s.bundle.Index, i)
		}
	}
	load := &s.loads[output][partition]
	load.Partition = partition
	if output == 0 && s.stage.Out.Ordered {
		load.Partition = s.bundle.Index
	}
	return load, 0
}

func (s *sender) add(shardMap wire.ShardMap, partition, lane int, columns []types.Type, packet shuffle.Packet) error {
	if len(s.blocks) >= recordBytes || shardMap.Shard(partition, lane, s.record.Page) != s.shard {
		if err := s.flush(shardMap); err != nil {
			return err
		}
	}
	s.shard, s.record.Lane, s.record.Types = shardMap.Shard(partition, lane, s.record.Page), lane, columns
	s.record.Packets = append(s.record.Packets,
		wire.Packet{Packet: packet, Partition: partition, Length: len(packet.Blocks)})
	s.blocks = append(s.blocks, packet.Blocks...)
	return nil
}

func (s *sender) flush(shardMap wire.ShardMap) error {
	if len(s.record.Packets) == 0 {
		return nil
	}
	head, err := s.record.Head()
	if err == nil {
		err = s.write(uint32(s.shard), head, s.blocks)
	}
	if shardMap.Ordered {
		s.orderedBytes += len(head) + len(s.blocks)
		if s.orderedBytes <= s.stage.Inline {
			s.outcome.Inline = append(s.outcome.Inline, slices.Concat(head, s.blocks))
		} else {
			s.outcome.Inline = nil
		}
		// A record of long values may be larger than a page, but no page is left empty.
		s.outcome.Pages = s.record.Page + 1
		s.record.Page = min(s.orderedBytes/wire.PageBytes, s.outcome.Pages)
	}
	s.record.Sequence++
	s.record.Packets, s.blocks = s.record.Packets[:0], s.blocks[:0]
	return err
}

func (s *sender) write(shard uint32, pieces ...[]byte) error {
	if _, err := s.out.Write(binary.BigEndian.AppendUint32(nil, shard)); err != nil {
		return err
	}
	return wire.WriteFrame(s.out, pieces...)
}

func (s *sender) finish() error {
	s.outcome.Out, s.outcome.SideOut = wire.Pack(s.loads[0]), wire.Pack(s.loads[1])
	text, err := json.Marshal(s.outcome)
	if err == nil {
		err = s.write(wire.OutcomeShard, text)
	}
	if err != nil {
		return err
	}
	return s.out.Flush()
}
