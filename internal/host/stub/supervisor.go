package stub

import (
	"encoding/json"
	"net"
	"os"
	"sync/atomic"
	"time"
)

// A supervisor runs a plugin for as long as the run lasts.
type supervisor struct {
	path        string
	args        []string
	control     net.Conn
	holdsPanics bool
	// answers is closed when the run is over.
	answers chan Answer
	current atomic.Pointer[process]
}

func (s *supervisor) start(announce announcer) (*process, error) {
	p, err := startProcess(s.path, s.args, s.holdsPanics, announce)
	if err == nil {
		s.current.Store(p)
	}
	return p, err
}

// listen passes on the run's answers. It needs a plugin that has been started.
func (s *supervisor) listen() {
	decoder := json.NewDecoder(s.control)
	for a := (Answer{}); decoder.Decode(&a) == nil; a = (Answer{}) {
		s.answers <- a
	}
	// The run is over, and the engine has not stopped this plugin.
	_ = s.current.Load().cmd.Process.Kill()
	endGroup()
	close(s.answers)
}

// keepAlive starts a plugin that has died again whenever the run asks, until the engine or the run ends it. It
// returns the last process.
func (s *supervisor) keepAlive(p *process, interrupts <-chan os.Signal) *process {
	select {
	case <-p.serving:
	case <-p.ended:
		return p
	}
	for ended := p.ended; ; {
		select {
		case <-interrupts:
			return p
		case <-ended:
			if p.err == nil { // it was asked to exit
				return p
			}
			ended = nil
		case _, open := <-s.answers:
			if !open {
				_ = p.cmd.Process.Kill() // it may have started after listen killed the last
				return p
			}
			_ = json.NewEncoder(s.control).Encode(s.restart(p)) // a failure closes answers
			p = s.current.Load()
			ended = p.ended
		}
	}
}

func (s *supervisor) restart(old *process) Restart {
	const timeToExit = 3 * time.Second // its connections close a moment before it has ended
	select {
	case <-old.ended:
	case <-time.After(timeToExit):
		return Restart{Alive: true}
	}
	done, ports := Restart{Cause: old.cause()}, make(chan int, 1)
	p, err := s.start(func(port int) (string, bool) {
		ports <- port
		return "", true
	})
	if err != nil {
		return done
	}
	select {
	case <-p.serving:
		done.Port = <-ports
	case <-p.ended:
	case <-time.After(time.Minute):
		_ = p.cmd.Process.Kill()
	}
	return done
}
