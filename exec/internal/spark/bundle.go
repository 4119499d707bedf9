package spark

import (
	"cmp"
	"maps"
	"slices"

	"mrq/exec/internal/coordinator"
	"mrq/exec/internal/spark/driver"
	"mrq/exec/internal/wire"
	"mrq/internal/files/output"
	"mrq/internal/files/source"
)

const (
	// bundleBytes is enough input to make the cost of starting a Spark task negligible.
	bundleBytes = 512 << 20
	// placedBundleBytes takes its place on HDFS. It is the usual size of a block, of which one host has all.
	placedBundleBytes = 128 << 20
	// mostHosts is how many copies a block usually has.
	mostHosts = 3
	// mostBundlesPerSlot bounds the blocks of a shuffle, which are its bundles times its shards.
	mostBundlesPerSlot = 16
	// writerBytes is the least input that is worth files of its own.
	writerBytes = 4 << 20
	// taskBytes is the input that could be read in the time that it takes to start a task.
	taskBytes = 16 << 10
)

// bundle is a wire.Bundle, and where its input is.
type bundle struct {
	wire.Bundle
	shards      map[shard]bool
	fileNumbers []int    // in the table, of its Files
	hosts       []string // that have most of its splits' bytes
}

type shard struct{ shuffle, number int }

// bundles groups the tasks of a set into bundles of even size, as many as keep every slot busy to the end.
func bundles(set *coordinator.TaskSet, slots int) (all []bundle) {
	sizes, total := make([]int64, len(set.Inputs)), int64(0)
	for i, in := range set.Inputs {
		sizes[i] = taskBytes
		if set.Shared.Scan != nil {
			sizes[i] += set.Shared.Scan.Table.Bytes(in.Split)
		}
		for _, stored := range in.Stored {
			sizes[i] += stored.Bytes()
		}
		total += sizes[i]
	}
	if set.Files() != nil {
		slots = min(slots, int(total/writerBytes)+1)
	}
	aimed := int64(bundleBytes)
	if set.Inputs[0].Split.Hosts != nil {
		aimed = placedBundleBytes
	}
	count := int64(slots) * min(total/aimed/int64(slots)+1, mostBundlesPerSlot)
	if set.Result != nil && set.Result.Assembly != nil {
		count = min(count, output.MostPieces)
	}
	share, dealt := total/count+1, int64(0)
	own := map[shard]bool{} // of the last bundle
	isOwn := func(l shard) bool { return own[l] }
	for i, in := range set.Inputs {
		// Tasks that read one shard stay together, or each would fetch all of it. Rows that were moved, and
		// those of a window's neighbours, would so chain all the tasks together, and don't count.
		shards := shardsOf(in.Own(), false)
		if i == 0 || dealt+sizes[i]/2 > share*int64(len(all)) && !slices.ContainsFunc(shards, isOwn) {
			all = append(all, bundle{Bundle: wire.Bundle{Index: len(all)}, shards: map[shard]bool{}})
			clear(own)
		}
		last := &all[len(all)-1]
		last.Tasks, dealt = append(last.Tasks, taskOf(set.Shared.ID+i, in)), dealt+sizes[i]
		for _, l := range shards {
			own[l] = true
		}
		for _, l := range shardsOf(in.Stored, true) {
			last.shards[l] = true
		}
	}
	if scan := set.Shared.Scan; scan != nil {
		for i := range all {
			all[i].takeHosts(scan.Table)
			all[i].takeFiles(scan.Table)
		}
	}
	return all
}

// takeHosts moves the hosts of the splits to the bundle, which keeps those that have the most bytes.
func (b *bundle) takeHosts(table *source.Table) {
	held := map[string]int64{}
	for t := range b.Tasks {
		split := &b.Tasks[t].Split
		for _, host := range split.Hosts {
			held[host] += table.Bytes(*split)
		}
		split.Hosts = nil
	}
	b.hosts = slices.SortedFunc(maps.Keys(held), func(x, y string) int {
		return cmp.Or(cmp.Compare(held[y], held[x]), cmp.Compare(x, y))
	})
	b.hosts = b.hosts[:min(len(b.hosts), mostHosts)]
}

// takeFiles gives the bundle those files of a table that its splits read, and numbers them again in the splits.
func (b *bundle) takeFiles(table *source.Table) {
	own := map[int]int{}
	for t := range b.Tasks {
		ranges := slices.Clone(b.Tasks[t].Split.Ranges)
		for i, part := range ranges {
			if _, taken := own[part.File]; !taken {
				own[part.File] = len(b.Files)
				b.Files, b.fileNumbers = append(b.Files, table.Files[part.File]), append(b.fileNumbers, part.File)
			}
			ranges[i].File = own[part.File]
		}
		b.Tasks[t].Split.Ranges = ranges
	}
}

func taskOf(id int, in coordinator.Input) wire.Task {
	task := wire.Task{ID: id, Split: in.Split, Partition: in.Partition, FirstRow: in.FirstRow, Piece: in.Piece,
		Stored: make([][]wire.Part, len(in.Stored))}
	for i, stored := range in.Stored {
		for _, p := range stored.(rows) {
			task.Stored[i] = append(task.Stored[i], p.Part)
		}
	}
	return task
}

func shardsOf(inputs []coordinator.Rows, withMoved bool) (shards []shard) {
	for _, stored := range inputs {
		for _, p := range stored.(rows) {
			if p.isMoved && !withMoved {
				continue
			}
			for page := range min(p.pages, p.shardMap.Shards) {
				shards = append(shards, shard{p.Shuffle, p.shardMap.Shard(p.Partition, p.Lane, page)})
			}
		}
	}
	return shards
}

func encodeStage(stage *wire.Stage, bundles []bundle) (driver.Stage, error) {
	description, err := wire.Encode(stage)
	request := driver.Stage{Shuffle: stage.Shuffle, Description: description}
	request.Shards = max(stage.SideOut.FirstShard+stage.SideOut.Shards, 1)
	for i := 0; err == nil && i < len(bundles); i++ {
		byShuffle, reads := map[int][]int{}, []driver.Read{}
		for l := range bundles[i].shards {
			byShuffle[l.shuffle] = append(byShuffle[l.shuffle], l.number)
		}
		for _, shuffle := range slices.Sorted(maps.Keys(byShuffle)) {
			reads = append(reads, driver.Read{Shuffle: shuffle, Shards: byShuffle[shuffle]})
		}
		description, err = wire.Encode(bundles[i].Bundle)
		request.Bundles, request.Reads = append(request.Bundles, description), append(request.Reads, reads)
		request.Hosts = append(request.Hosts, append([]string{}, bundles[i].hosts...))
	}
	return request, err
}
