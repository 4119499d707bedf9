package hadoop

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/colinmarc/hdfs/v2"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// The library can present a delegation token, but no real NameNode completes its handshake, and it can't protect the
// calls that follow. So a tokenConn does both, beneath a client that believes the cluster to ask for no proof.

// tokenConn is a connection to a NameNode that has accepted a delegation token.
type tokenConn struct {
	net.Conn
	out, in    *seal
	unread     []byte // of the last reply
	hasGreeted bool
}

// The states of RpcSaslProto, in Hadoop's RpcHeader.proto.
const (
	saslSuccess protoreflect.EnumNumber = iota
	saslNegotiate
	saslInitiate
	_
	_
	saslWrap
)

const (
	// saslGreeting has the version of the protocol, the class of service, and then the call's number below.
	saslGreeting = "hrpc\x09\x00\xdf"
	saslCall     = int32(-33)
)

// ownerOf returns the user that a token is for. Its identifier has a version, and then that name after its length.
func ownerOf(token *hdfs.Token) (string, error) {
	if id := token.Identifier; len(id) > 2 && id[1] < 0x80 && len(id) >= 2+int(id[1]) {
		return string(id[2 : 2+id[1]]), nil
	}
	return "", errors.New("the delegation token has no owner that mrq can read")
}

// presentToken closes the connection if it fails.
func presentToken(conn net.Conn, token *hdfs.Token, protection []string) (net.Conn, error) {
	c := &tokenConn{Conn: conn}
	if err := c.authenticate(token, protection); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("%s%w", handshakeMark, err)
	}
	return c, nil
}

func (c *tokenConn) authenticate(token *hdfs.Token, protection []string) error {
	if _, err := io.WriteString(c.Conn, saslGreeting); err != nil {
		return err
	}
	offer, err := c.exchange(fields{"state": saslNegotiate})
	if err != nil {
		return err
	}
	var method protoreflect.Message
	for i, methods := 0, get(offer, "auths").List(); i < methods.Len(); i++ {
		if get(methods.Get(i).Message(), "method").String() == "TOKEN" {
			method = methods.Get(i).Message()
		}
	}
	if method == nil {
		return errors.New("it takes no delegation tokens")
	}
	d := digest{
		user:     base64.StdEncoding.EncodeToString(token.Identifier),
		password: base64.StdEncoding.EncodeToString(token.Password),
		uri:      get(method, "protocol").String() + "/" + get(method, "serverId").String(),
	}
	if err := d.accept(string(get(method, "challenge").Bytes()), protection); err != nil {
		return err
	}
	method.Clear(method.Descriptor().Fields().ByName("challenge"))
	outcome, err := c.exchange(fields{"state": saslInitiate, "token": []byte(d.response()), "auths": []any{method}})
	if err != nil {
		return err
	}
	if get(outcome, "state").Enum() != saslSuccess {
		return errors.New("it asks for more than a token")
	}
	c.out, c.in = d.seal("client-to-server"), d.seal("server-to-client")
	return d.verify(get(outcome, "token").Bytes())
}

func (c *tokenConn) exchange(request fields) (protoreflect.Message, error) {
	if err := c.send(request); err != nil {
		return nil, err
	}
	return c.receive()
}

// send writes a frame: its length, a header and a message.
func (c *tokenConn) send(content fields) error {
	const protocolBuffers, finalPacket protoreflect.EnumNumber = 2, 0
	header := newMessage("common.RpcRequestHeaderProto",
		fields{"rpcKind": protocolBuffers, "rpcOp": finalPacket, "callId": saslCall, "clientId": []byte{}})
	frame := bytes.NewBuffer(make([]byte, 4))
	for _, part := range []protoreflect.Message{header, newMessage("common.RpcSaslProto", content)} {
		if _, err := protodelim.MarshalTo(frame, part.Interface()); err != nil {
			return err
		}
	}
	binary.BigEndian.PutUint32(frame.Bytes(), uint32(frame.Len()-4))
	_, err := frame.WriteTo(c.Conn)
	return err
}

func (c *tokenConn) receive() (protoreflect.Message, error) {
	var length uint32
	if err := binary.Read(c.Conn, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	frame := &bytes.Buffer{}
	if _, err := io.CopyN(frame, c.Conn, int64(length)); err != nil {
		return nil, err
	}
	header, message := newMessage("common.RpcResponseHeaderProto", nil), newMessage("common.RpcSaslProto", nil)
	reading := protodelim.UnmarshalOptions{MaxSize: int64(length)}
	if err := reading.UnmarshalFrom(frame, header.Interface()); err != nil {
		return nil, err
	}
	switch class := get(header, "exceptionClassName").String(); {
	case strings.HasSuffix(class, ".StandbyException"), strings.HasSuffix(class, ".RetriableException"):
		return nil, errors.New(standbyClass) // the second is from a NameNode that is becoming active
	case class != "":
		return nil, errors.New(get(header, "errorMsg").String())
	}
	return message, reading.UnmarshalFrom(frame, message.Interface())
}

// Write drops the library's own greeting, which is its first write.
func (c *tokenConn) Write(p []byte) (int, error) {
	switch {
	case !c.hasGreeted:
		c.hasGreeted = true
		return len(p), nil
	case c.out == nil:
		return c.Conn.Write(p)
	}
	if err := c.send(fields{"state": saslWrap, "token": c.out.wrap(p)}); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (c *tokenConn) Read(p []byte) (int, error) {
	if c.in == nil {
		return c.Conn.Read(p)
	}
	for len(c.unread) == 0 {
		message, err := c.receive()
		if err == nil {
			c.unread, err = c.in.unwrap(get(message, "token").Bytes())
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}
