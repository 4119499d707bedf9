// Package hadoop speaks to HDFS through github.com/colinmarc/hdfs, and adds what that library lacks: cancellation,
// timeouts, patience during a failover, the hosts of blocks, and writes that outlive a DataNode. Its paths have no
// scheme or host, and its errors are one line.
package hadoop

import (
	"context"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"

	"mrq/internal/report/fault"
)

const (
	// mostConnections bounds the calls under way together, since a connection carries one at a time.
	mostConnections = 4
	// failoverTime is how long a name service may have no active NameNode.
	failoverTime = time.Minute
)

// Cluster is one file system: a NameNode, or those of a name service.
type Cluster struct {
	host      string
	addresses []string
	config    config
	umask     fs.FileMode
	opened    openFiles

	mu          sync.Mutex
	connections [mostConnections]*connection
	first       int  // the address that a new connection tries first
	reached     bool // a NameNode has answered at some time
	// The calls that failed from outageBegan to outageSeen did so with no success in between.
	outageBegan, outageSeen time.Time
}

// connection is a client that connects at its first use.
type connection struct {
	client func() (*hdfs.Client, error)
	calls  int // under way
}

var clusters sync.Map // of *Cluster, by host

// Named returns the cluster of a location's host, without a request.
func Named(host string) (_ *Cluster, err error) {
	if known, ok := clusters.Load(host); ok {
		return known.(*Cluster), nil
	}
	c := &Cluster{host: host}
	if c.config, err = loadConfig(); err != nil {
		return nil, err
	}
	if c.addresses, err = c.config.nameNodes(host); err != nil {
		return nil, err
	}
	if c.umask, err = c.config.umask(); err != nil {
		return nil, err
	}
	known, _ := clusters.LoadOrStore(host, c)
	return known.(*Cluster), nil
}

func (c *Cluster) connect(first int) (*hdfs.Client, error) {
	options := hdfs.ClientOptionsFromConf(hadoopconf.HadoopConf(c.config))
	options.Addresses = slices.Concat(c.addresses[first:], c.addresses[:first])
	options.NamenodeDialFunc, options.DatanodeDialFunc = dialNameNode, dialDataNode
	if err := c.identify(&options); err != nil {
		return nil, &failure{err.Error(), fs.ErrPermission}
	}
	client, err := hdfs.NewClient(options)
	if err != nil {
		return nil, err
	}
	// The library keeps the defaults without a lock, so they are fetched before the client is shared.
	if _, err := client.ServerDefaults(); err != nil {
		_ = client.Close()
		return nil, err
	}
	return client, nil
}

// take returns the connection with the fewest calls. It makes another only if all are busy.
func (c *Cluster) take() *connection {
	c.mu.Lock()
	defer c.mu.Unlock()
	var best *connection
	for _, other := range c.connections {
		if other != nil && (best == nil || other.calls < best.calls) {
			best = other
		}
	}
	if free := slices.Index(c.connections[:], nil); best == nil || best.calls > 0 && free >= 0 {
		first := c.first
		best = &connection{client: sync.OnceValues(func() (*hdfs.Client, error) { return c.connect(first) })}
		c.connections[free] = best
	}
	best.calls++
	return best
}

// release ends a call. After one that shows the connection to be of no use, the next begins at another NameNode.
func (c *Cluster) release(used *connection, err error) {
	client, connectErr := used.client()
	c.mu.Lock()
	defer c.mu.Unlock()
	used.calls--
	if connectErr == nil && !isUnreachable(err) {
		c.reached, c.outageSeen = true, time.Time{}
		return
	}
	if i := slices.Index(c.connections[:], used); i >= 0 {
		c.connections[i], c.first = nil, (c.first+1)%len(c.addresses)
		if client != nil {
			go func() { _ = client.Close() }() // which waits for any call under way
		}
	}
}

// call makes a request of the active NameNode. It makes it again if that may not have arrived.
func call[T any](ctx context.Context, c *Cluster, request func(*hdfs.Client) (T, error)) (T, error) {
	began := c.startOfWait()
	for try := 0; ; try++ {
		result, err := cancellable(ctx, func() (result T, err error) {
			used := c.take()
			client, err := used.client()
			if err == nil {
				result, err = request(client)
			}
			c.release(used, err)
			return result, err
		})
		if !isUnreachable(err) && !isNotReady(err) || !c.mayRetry(try, began, err) {
			return result, c.explain(err)
		}
		if err := pause(ctx, try); err != nil {
			return result, err
		}
	}
}

// do is call for a request that has no result.
func (c *Cluster) do(ctx context.Context, request func(*hdfs.Client) error) error {
	_, err := call(ctx, c, func(client *hdfs.Client) (struct{}, error) { return struct{}{}, request(client) })
	return err
}

// startOfWait counts an outage that has just been waited for, so that tidying up after it doesn't wait again.
func (c *Cluster) startOfWait() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.outageSeen) < 5*time.Second {
		return c.outageBegan
	}
	return time.Now()
}

// mayRetry gives each NameNode a turn. Beyond that it waits only where one is likely to become active.
func (c *Cluster) mayRetry(try int, began time.Time, err error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.outageBegan, c.outageSeen = began, time.Now()
	isFailingOver := len(c.addresses) > 1 && (c.reached || isStandby(err))
	return try+1 < len(c.addresses) || try == 0 && c.reached ||
		(isFailingOver || isNotReady(err)) && time.Since(began) < failoverTime
}

// cancellable waits for work only until ctx ends. The work itself goes on until a timeout ends it.
func cancellable[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	var result T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer fault.Catch(&err)
		result, err = work()
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// pause waits twice as long after each try, up to a second.
func pause(ctx context.Context, try int) error {
	select {
	case <-time.After(time.Millisecond << min(try+1, 10)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
