//go:build !linux

package relay

import "net"

func quiet(conn net.Conn) (net.Conn, error) { return conn, nil }
