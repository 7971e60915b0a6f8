package host

import (
	"fmt"
	"io"
	"sync"
)

// Messages takes what a run has to say.
type Messages struct {
	stderr io.Writer
	warn   func(string)
	said   sync.Map
}

// WarningPrefix begins each warning on stderr.
const WarningPrefix = "stateshim: warning: "

// Say prints a text once.
func (m *Messages) Say(text string) {
	if _, repeated := m.said.LoadOrStore(text, true); !repeated {
		fmt.Fprint(m.stderr, text)
	}
}

// Warn gives a warning.
func (m *Messages) Warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); m.warn != nil {
		m.warn(text)
	} else {
		m.Say(WarningPrefix + text + "\n")
	}
}
