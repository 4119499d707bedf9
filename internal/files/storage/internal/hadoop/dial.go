package hadoop

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"time"
)

const (
	dialTimeout = 5 * time.Second
	// A NameNode must begin to answer within greetingTimeout. Once it has, a call may take callTimeout.
	greetingTimeout, callTimeout = 10 * time.Second, time.Minute
	// stallTimeout is how long a DataNode may move no byte.
	stallTimeout = 30 * time.Second
)

// nameNodeConn marks its errors, which shows a call to have failed on its way and not at the server.
type nameNodeConn struct {
	net.Conn
	hasAnswered bool
}

func dialNameNode(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, lost(err)
	}
	return &nameNodeConn{Conn: conn}, nil
}

func (c *nameNodeConn) Read(p []byte) (int, error) {
	timeout := greetingTimeout
	if c.hasAnswered {
		timeout = callTimeout
	}
	_ = c.SetReadDeadline(time.Now().Add(timeout))
	n, err := c.Conn.Read(p)
	c.hasAnswered = c.hasAnswered || n > 0
	return n, c.mark(err)
}

func (c *nameNodeConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(callTimeout))
	n, err := c.Conn.Write(p)
	return n, c.mark(err)
}

func (c *nameNodeConn) mark(err error) error {
	if err != nil && !c.hasAnswered && !os.IsTimeout(err) {
		err = errors.New("it hung up; " + kerberosHint)
	}
	return lost(err)
}

// dataNodeConn fails if it stalls.
type dataNodeConn struct{ net.Conn }

func dialDataNode(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err != nil {
		excluded.add(address)
		return nil, err
	}
	conn = dataNodeConn{conn}
	return bufferedConn{conn, bufio.NewReaderSize(conn, 128<<10)}, nil
}

// bufferedConn saves system calls, of which the library makes four for each packet of 64 KB.
type bufferedConn struct {
	net.Conn
	in *bufio.Reader
}

func (c bufferedConn) Read(p []byte) (int, error) { return c.in.Read(p) }

// Read never gives io.EOF. The library would take that for the end of a block, and ask the same DataNode for ever.
func (c dataNodeConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(stallTimeout))
	n, err := c.Conn.Read(p)
	if errors.Is(err, io.EOF) {
		err = errHungUp
	}
	return n, err
}

func (c dataNodeConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Write(p)
}
