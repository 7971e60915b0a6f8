package command

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

func TestProgressIsErased(t *testing.T) {
	var screen strings.Builder
	ticks := make(chan time.Time)
	stop := draw(&screen, ticks, func() string { return "1 of 2" })
	ticks <- time.Time{}
	stop()
	assert.Equal(t, "\r1 of 2\r      \r", screen.String())
}

func TestMvAppliesOnlyOnYes(t *testing.T) {
	for answer, agreed := range map[string]bool{
		"y\n": true, " YES\r\n": true, "\n": false, "n\n": false, "yes no\n": false, "y": false, "": false,
	} {
		cmd := &cobra.Command{}
		cmd.SetIn(strings.NewReader(answer))
		cmd.SetErr(io.Discard)
		assert.Equal(t, agreed, ask(cmd, "Apply?") == nil, "%q", answer)
	}
}
