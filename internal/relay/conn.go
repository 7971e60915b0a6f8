package relay

import (
	"context"
	"net"

	"golang.org/x/net/http2"
)

func dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	conn, err = quiet(conn)
	return &unmeasuredConn{Conn: conn, payload: len(http2.ClientPreface)}, err
}

// A listener accepts connections like those of [dial].
type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	conn, err = quiet(conn)
	return &unmeasuredConn{Conn: conn}, err
}
