package runner

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net"
	"sync"
	"time"

	"github.com/stateshim/stateshim/internal/relay"
	"github.com/stateshim/stateshim/internal/stub"
)

// A control keeps one connection to each stub. Its end tells either side that the other is gone.
type control struct {
	listener net.Listener
	token    string
	connect  func(stub.Report) (*relay.Relay, error)
	over     context.Context
	end      context.CancelFunc
	serving  sync.WaitGroup
}

func listenForStubs(connect func(stub.Report) (*relay.Relay, error)) (*control, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	c := &control{listener: listener, token: rand.Text(), connect: connect}
	c.over, c.end = context.WithCancel(context.Background())
	c.serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			c.serving.Go(func() { c.serve(conn.(*net.TCPConn)) })
		}
	})
	return c, nil
}

func (c *control) environment() string {
	return stub.Variable + "=" + c.listener.Addr().String() + " " + c.token
}

func (c *control) serve(conn *net.TCPConn) {
	defer conn.Close()
	// Closing our half tells the stub to kill its plugin. Its half closes when it has exited.
	defer context.AfterFunc(c.over, func() {
		_ = conn.CloseWrite()
		_ = conn.SetReadDeadline(time.Now().Add(5 * time.Second))
	})()
	const longestReport = 1 << 16
	var report stub.Report
	if json.NewDecoder(io.LimitReader(conn, longestReport)).Decode(&report) != nil ||
		subtle.ConstantTimeCompare([]byte(report.Token), []byte(c.token)) != 1 {
		return
	}
	var a stub.Answer
	if r, err := c.connect(report); err != nil {
		a.Error = err.Error()
	} else {
		defer r.Close()
		a.Port = r.Port()
	}
	if json.NewEncoder(conn).Encode(a) == nil {
		_, _ = io.Copy(io.Discard, conn)
	}
}

// close ends the plugins that are still running, and waits for them.
func (c *control) close() {
	_ = c.listener.Close()
	c.end()
	c.serving.Wait()
}
