package host

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/rpc/relay"
)

// A control serves stubs, and keeps one connection to each. When a connection closes, each side knows that the
// other is gone.
type control struct {
	connect connector
	admit   admitter
	logs    *logRelays

	listener net.Listener
	token    string
	over     context.Context
	end      context.CancelFunc
	serving  sync.WaitGroup
}

// A connector makes the relay that stands in for a plugin that a stub has started.
type connector func(stub.Report, restarter) (*relay.Relay, error)

// A restarter asks a stub to start its plugin again, if that has died. Calls must not overlap.
type restarter func() (stub.Restart, error)

// An admitter prepares for a Pulumi command, or stops it with an error.
type admitter func(context.Context, stub.Call) (stub.Answer, error)

// serveStubs serves the stubs that have [control.environment], until [control.close].
func serveStubs(connect connector, admit admitter, logs *logRelays) (*control, error) {
	listener, err := relay.Listen()
	if err != nil {
		return nil, err
	}
	c := &control{connect: connect, admit: admit, logs: logs, listener: listener, token: rand.Text()}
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
	const longestRequest = 16 << 20 // it can hold an environment
	var request stub.Request
	if json.NewDecoder(io.LimitReader(conn, longestRequest)).Decode(&request) != nil ||
		subtle.ConstantTimeCompare([]byte(request.Token), []byte(c.token)) != 1 {
		return
	}
	var answered atomic.Bool
	restarts := make(chan stub.Restart, 1)
	restart := func() (stub.Restart, error) {
		if answered.Load() && json.NewEncoder(conn).Encode(stub.Answer{Restart: true}) == nil {
			if done, open := <-restarts; open {
				return done, nil
			}
		}
		return stub.Restart{}, errors.New("the plugin cannot be started again")
	}
	var a stub.Answer
	var err error
	switch {
	case request.Called != nil:
		a, err = c.admit(c.over, *request.Called)
	case request.Engine != "":
		var r *relay.Relay
		if r, err = c.logs.open(request.Engine); err == nil {
			defer r.Close()
			a.Port = r.Port()
		}
	case request.Started != nil:
		var r *relay.Relay
		if r, err = c.connect(*request.Started, restart); err == nil {
			defer r.Close()
			a.Port = r.Port()
		}
	}
	if err != nil {
		a.Error = err.Error()
	}
	defer close(restarts)
	answered.Store(true) // nothing calls the relay before it has the port
	if json.NewEncoder(conn).Encode(a) != nil {
		return
	}
	for decoder := json.NewDecoder(conn); ; {
		var done stub.Restart
		if decoder.Decode(&done) != nil {
			return
		}
		restarts <- done
	}
}

// close ends the plugins that are still running, and waits for them.
func (c *control) close() {
	_ = c.listener.Close()
	c.end()
	c.serving.Wait()
}
