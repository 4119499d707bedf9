package hadoop

import (
	"fmt"
	"reflect"
	"slices"
	"sort"

	"github.com/colinmarc/hdfs/v2"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// The library keeps a client's connection and a file's blocks to itself. This file alone reaches them, by reflection,
// and TestTheLibraryHasWhatIsReached fails if a new version moves them.

// private returns a field of a struct as if it were exported.
func private(owner any, name string) reflect.Value {
	field := reflect.ValueOf(owner).Elem().FieldByName(name)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

// like gives a value the type of an example, for the library's types that can't be named.
func like[T any](_ T, value reflect.Value) T { return value.Interface().(T) }

var (
	noBlocks = (*hdfs.FileStatus)(nil).GetLocations().GetBlocks()
	noBlock  = (*hdfs.FileStatus)(nil).GetLocations().GetLastBlock()
)

type executor interface {
	Execute(method string, request, response proto.Message) error
}

// fields is the content of a request, by the names in Hadoop's .proto files.
type fields map[protoreflect.Name]any

func newMessage(name string, content fields) protoreflect.Message {
	kind, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("hadoop." + name))
	if err != nil {
		panic(err)
	}
	message := kind.New()
	for name, value := range content {
		field := message.Descriptor().Fields().ByName(name)
		if !field.IsList() {
			message.Set(field, protoreflect.ValueOf(value))
			continue
		}
		for _, element := range value.([]any) {
			message.Mutable(field).List().Append(protoreflect.ValueOf(element))
		}
	}
	return message
}

func get(message protoreflect.Message, name protoreflect.Name) protoreflect.Value {
	return message.Get(message.Descriptor().Fields().ByName(name))
}

// execute makes a call that the library lacks, or makes only with other arguments.
func execute(client *hdfs.Client, method string, request fields) (protoreflect.Message, error) {
	name := "hdfs." + string(method[0]-'a'+'A') + method[1:]
	message, response := newMessage(name+"RequestProto", request), newMessage(name+"ResponseProto", nil)
	nameNode := private(client, "namenode").Interface().(executor)
	return response, nameNode.Execute(method, message.Interface(), response.Interface())
}

// readableBytes is the length of the blocks that a reader has located.
func readableBytes(reader *hdfs.FileReader) int64 {
	blocks := like(noBlocks, private(reader, "blocks"))
	if len(blocks) == 0 {
		return 0
	}
	last := blocks[len(blocks)-1]
	return int64(last.GetOffset() + last.GetB().GetNumBytes())
}

// narrowed returns a new reader of the block that has start, and how many bytes it has from there, up to end.
// The library asks a DataNode for all the rest of a block, so the new reader is told that its block ends early.
func narrowed(located *hdfs.FileReader, start, end int64) (_ *hdfs.FileReader, length int64) {
	blocks := like(noBlocks, private(located, "blocks"))
	next := sort.Search(len(blocks), func(i int) bool { return int64(blocks[i].GetOffset()) > start })
	block := proto.CloneOf(blocks[next-1])
	block.B.NumBytes = new(min(block.B.GetNumBytes(), uint64(end)-block.GetOffset()))
	reader := *located
	private(&reader, "blocks").Set(reflect.ValueOf(append(noBlocks[:0:0], block)))
	return &reader, int64(block.GetOffset()+block.B.GetNumBytes()) - start
}

// choosePipeline has a writer, which has just been given a block, send that to only some of its DataNodes.
func choosePipeline(writer *hdfs.FileWriter, byName bool, choose func(addresses []string) []string) {
	block := like(noBlock, private(writer, "blockWriter").Elem().FieldByName("Block"))
	var addresses []string
	for _, node := range block.Locs {
		host := node.GetId().GetIpAddr()
		if byName {
			host = node.GetId().GetHostName()
		}
		addresses = append(addresses, fmt.Sprint(host, ":", node.GetId().GetXferPort()))
	}
	chosen, all := choose(slices.Clone(addresses)), block.Locs
	block.Locs = nil
	for i, node := range all {
		if slices.Contains(chosen, addresses[i]) {
			block.Locs = append(block.Locs, node)
		}
	}
}
