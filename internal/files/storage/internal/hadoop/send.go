package hadoop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// sender adds blocks to a file, one at a time. It closes the file after each and opens it again for the next, so
// there is one way to recover from any failure: cut the file back to its last whole block, and send the next again.
//
// The library's own recovery is left off. It neither tells the NameNode of a new pipeline, nor survives a DataNode
// that is dead when a block begins.
type sender struct {
	cluster     *Cluster
	name        string
	file        *hdfs.FileWriter // as it was created; nil once that has been used
	isUnsettled bool             // a failure may have left the file open, or with a part of a block
}

const (
	sendTries = 8
	// deadOffers is how often the NameNode is asked again when it offers only dead DataNodes. It picks at random, so
	// with one copy and half of them dead, a write then fails by chance less than once in a billion.
	deadOffers = 30
	sendBytes  = 256 << 10
	// settleTime is how long the NameNode may take to hear from the DataNodes about a block.
	settleTime = time.Minute
)

// send adds a block to the file, which has start bytes.
func (s *sender) send(ctx context.Context, block *spool, start int64) error {
	var nodes pipeline
	for try, offer := 1, 1; ; {
		file, err := s.open(ctx, start)
		if err == nil {
			err = s.sendOnce(ctx, file, block, &nodes)
		}
		isBroken := hdfs.IsErrWritePipelineFailed(err)
		allDead := isBroken && nodes.failed()
		switch {
		case err == nil:
			nodes.succeeded()
			return nil
		case errors.Is(err, fs.ErrNotExist):
			return errDeleted
		case allDead && offer < deadOffers && errors.Is(err, syscall.ECONNREFUSED):
			offer++
		case isBroken && try == sendTries:
			return unavailable("no DataNode would take a block: %s", briefly(errors.Unwrap(err)))
		case try == sendTries || !isBroken && !isUnreachable(err) && !isNotReady(err):
			return s.cluster.explain(err)
		default:
			try++
		}
		s.isUnsettled = true
		if err := pause(ctx, 1+try); err != nil {
			return err
		}
	}
}

func (s *sender) open(ctx context.Context, size int64) (*hdfs.FileWriter, error) {
	if file := s.file; file != nil {
		s.file = nil
		return file, nil
	}
	return call(ctx, s.cluster, func(client *hdfs.Client) (*hdfs.FileWriter, error) {
		if s.isUnsettled {
			if err := s.settle(ctx, client, size); err != nil {
				return nil, err
			}
		}
		file, err := client.Append(s.name)
		s.isUnsettled = err != nil
		return file, err
	})
}

// settle closes the file, whoever has it open, and cuts it back to a size at which a block ends.
func (s *sender) settle(ctx context.Context, client *hdfs.Client, size int64) error {
	// To ask again starts a recovery afresh, so after the first time this only looks.
	isClosed, err := client.RecoverLease(s.name)
	if err == nil && !isClosed {
		err = await(ctx, func() (bool, error) {
			response, err := execute(client, "isFileClosed", fields{"src": s.name})
			return get(response, "result").Bool(), err
		})
	}
	if err != nil {
		return err
	}
	info, err := client.Stat(s.name)
	switch {
	case err != nil:
	case info.Size() < size:
		err = fmt.Errorf("HDFS has %d of its first %d bytes", info.Size(), size)
	case info.Size() > size:
		_, err = client.Truncate(s.name, size)
	}
	return err
}

func (s *sender) sendOnce(ctx context.Context, file *hdfs.FileWriter, block *spool, nodes *pipeline) error {
	defer func() { _ = file.Abandon() }() // which does nothing unless a block is under way
	buffer := make([]byte, sendBytes)
	for offset := int64(0); ; {
		data, err := block.next(ctx, buffer, offset)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && offset == 0 {
			err = s.addBlock(file, nodes)
		}
		if err == nil {
			_, err = file.Write(data)
		}
		if err != nil {
			return err
		}
		offset += int64(len(data))
	}
	return await(ctx, func() (bool, error) {
		err := file.Close()
		if hdfs.IsErrReplicating(err) {
			return false, nil
		}
		return true, err
	})
}

// addBlock has the NameNode place a block, which a write of nothing does.
func (s *sender) addBlock(file *hdfs.FileWriter, nodes *pipeline) error {
	_, err := file.Write(nil)
	if err == nil {
		choosePipeline(file, s.cluster.config["dfs.client.use.datanode.hostname"] == "true", nodes.choose)
	}
	return err
}

// await asks until the NameNode has heard from the DataNodes.
func await(ctx context.Context, isDone func() (bool, error)) error {
	for try, began := 0, time.Now(); time.Since(began) < settleTime; try++ {
		if done, err := isDone(); done || err != nil {
			return err
		}
		if err := pause(ctx, try); err != nil {
			return err
		}
	}
	return unavailable("no DataNode has told the NameNode of a block that it was sent")
}
