package command

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// progressInterval is also how long work lasts before anything is shown.
const progressInterval = 250 * time.Millisecond

// ShowProgress keeps status on one line of w, if that is a terminal, until stop erases it. status is
// called from another goroutine.
func ShowProgress(w io.Writer, status func() string) (stop func()) {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func() {}
	}
	ticker := time.NewTicker(progressInterval)
	stopDrawing := draw(w, ticker.C, status)
	return func() {
		ticker.Stop()
		stopDrawing()
	}
}

func draw(w io.Writer, ticks <-chan time.Time, status func() string) (stop func()) {
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		width := 0
		for {
			select {
			case <-ticks:
				if line := status(); line != "" {
					width = max(width, len(line))
					_, _ = fmt.Fprintf(w, "\r%-*s", width, line)
				}
			case <-quit:
				if width > 0 {
					_, _ = fmt.Fprintf(w, "\r%*s\r", width, "")
				}
				return
			}
		}
	}()
	return func() {
		close(quit)
		<-done
	}
}
