package shim

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// An answer is what a plugin does when it is run by hand.
type answer struct {
	stdout, stderr string
	status         int
}

func ask(s stack, plugin acme.Plugin, args ...string) answer {
	s.t.Helper()
	s.install(plugin)
	var stdout, stderr bytes.Buffer
	cmd := s.PluginCommand(acme.Name, plugin.Release, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	require.NotNil(s.t, cmd.ProcessState, "starting the plugin: %v", err)
	return answer{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func TestEntryPointsAnswerFlagsAsTheBridgeDoes(t *testing.T) {
	t.Parallel()
	for _, kind := range acme.Kinds() {
		parallel(t, kind.String(), func(t *testing.T) {
			s := empty.open(t, bareOf(kind))
			for flag, says := range map[string]string{
				"-version":           string(acme.New),
				"-get-provider-info": "acme_ledger",
				"-help":              "get-provider-info",
				"-no-such-flag":      "not defined",
			} {
				want := ask(s, bareOf(kind), flag)
				assert.Contains(t, want.stdout+want.stderr, says)
				assert.Equal(t, want, ask(s, shimmedOf(kind), flag), flag)
			}
		})
	}
}

func TestEntryPointsUnderTheEngine(t *testing.T) {
	t.Parallel()
	for _, kind := range acme.Kinds() {
		widget := emptyOf(kind).deploying(programs.Widget)
		for name, plugin := range map[string]acme.Plugin{"bare": bareOf(kind), "shimmed": shimmedOf(kind)} {
			var stale []string
			if plugin.Shim {
				stale = []string{"widget"}
			}
			parallel(t, kind.String()+"/"+name+"/logging and tracing", func(t *testing.T) {
				trace := filepath.Join(t.TempDir(), "trace")
				result := widget.upgrade(t, plugin).run("preview", "-v", "9", "--logtostderr", "--logflow", "--tracing", "file:"+trace)
				assertStateOnly(t, result, stale...)
				spans, err := os.ReadFile(trace)
				require.NoError(t, err)
				assert.True(t, bytes.Contains(spans, []byte("/pulumirpc.ResourceProvider/Diff")))
			})
			parallel(t, kind.String()+"/"+name+"/attached", func(t *testing.T) {
				s := widget.upgrade(t, plugin)
				var log bytes.Buffer
				port, stop := startPlugin(s, &log, "--logtostderr", "-v=9")
				s.Env = []string{"PULUMI_DEBUG_PROVIDERS=" + acme.Name + ":" + port}
				// Only the attached process can now migrate.
				s.install(bareOf(kind))
				assertStateOnly(t, s.run("preview"), stale...)
				stop()
				assert.Contains(t, log.String(), "Unmarshaling property", "a line of level 9")
			})
		}
	}
}

// startPlugin runs the new release until stop is called or the test ends.
func startPlugin(s stack, stderr io.Writer, args ...string) (port string, stop func()) {
	s.t.Helper()
	cmd := s.PluginCommand(acme.Name, acme.New, args...)
	cmd.Stderr = stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	s.t.Cleanup(stop)
	port, err = bufio.NewReader(stdout).ReadString('\n')
	require.NoError(s.t, err)
	return strings.TrimSpace(port), stop
}
