package relay

import (
	"encoding/binary"
	"net"
)

// bandwidthPong is the HTTP/2 frame that answers the ping with which grpc-go measures bandwidth.
const bandwidthPong = "\x00\x00\x08\x06\x01\x00\x00\x00\x00" + "\x02\x04\x10\x10\x09\x0e\x07\x07"

// An unmeasuredConn leaves that ping unanswered. The engine and Go plugins send one for every message
// that they get, which doubles the packets and gains nothing on loopback. They send no other while one is
// open, and never give up on it. Every other ping is answered.
type unmeasuredConn struct {
	net.Conn
	// How far writing has come in the present frame:
	header     [9]byte
	headerSize int
	payload    int // bytes still to come
}

func (c *unmeasuredConn) Write(p []byte) (int, error) {
	if c.headerSize == 0 && c.payload == 0 && string(p) == bandwidthPong {
		return len(p), nil
	}
	for rest := p; len(rest) > 0; {
		n := min(c.payload, len(rest))
		if c.payload -= n; n == 0 {
			n = copy(c.header[c.headerSize:], rest)
			if c.headerSize += n; c.headerSize == len(c.header) {
				c.headerSize, c.payload = 0, int(binary.BigEndian.Uint32(c.header[:])>>8)
			}
		}
		rest = rest[n:]
	}
	return c.Conn.Write(p)
}
