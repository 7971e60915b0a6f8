package secrets

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

// A process is a running plugin, configured.
type process struct {
	plugin.Provider
	host *engine.Host
	// output is the file with its stdout and stderr, which the engine would show.
	output string
	// linesSeen and bytesSeen are how far newLines has read the host and that file.
	linesSeen, bytesSeen int
}

// start starts a plugin as the engine would, from the PULUMI_HOME that the wrapper gives it.
func start(t *testing.T, s *engine.Stack, build acme.Plugin, wrapper ...string) *process {
	t.Helper()
	build.Unruly = true
	require.NoError(t, s.Install(acmetest.Plugin(build)))
	host, err := engine.NewHost()
	require.NoError(t, err)
	t.Cleanup(host.Close)
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	require.NoError(t, err)
	defer output.Close()

	wrapped := *s
	wrapped.Wrapper = append(wrapper, "sh", "-c", fmt.Sprintf(
		`exec "$PULUMI_HOME/plugins/resource-%s-v%s/pulumi-resource-%[1]s" "$1"`, acme.Name, build.Release))
	cmd := wrapped.Command(host.Address)
	cmd.Stdout, cmd.Stderr = output, output
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // `stateshim run` passes it on
		_ = cmd.Wait()                          // the signal is its error
	})

	p := &process{host: host, output: output.Name()}
	conn, err := grpc.NewClient("127.0.0.1:"+p.awaitPort(t), grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	p.Provider = plugin.NewProviderWithClient(nil, pulumirpc.NewResourceProviderClient(conn), false)
	p.configure(t)
	return p
}

func (p *process) awaitPort(t *testing.T) (port string) {
	t.Helper()
	announced := func() bool {
		data, _ := os.ReadFile(p.output) // a failure ends in the timeout
		port = strings.TrimSpace(string(portLine.Find(data)))
		return port != ""
	}
	require.Eventually(t, announced, time.Minute, 10*time.Millisecond, "the plugin announced no port")
	return port
}

var portLine = regexp.MustCompile(`(?m)^\d+\n`)

func (p *process) configure(t *testing.T) {
	t.Helper()
	_, err := p.Handshake(t.Context(), plugin.ProviderHandshakeRequest{EngineAddress: p.host.Address})
	require.Equal(t, codes.Unimplemented, status.Code(err), "no bridged provider answers a handshake")
	urn := resource.NewURN("dev", "shop", "", acme.ProviderType, "default")
	token := urn.Type()
	_, err = p.Configure(t.Context(), plugin.ConfigureRequest{URN: &urn, Type: &token, Inputs: resource.PropertyMap{}})
	require.NoError(t, err)
}

// newLines returns what the plugin has logged or printed since the last call.
func (p *process) newLines(t *testing.T) []string {
	t.Helper()
	output, err := os.ReadFile(p.output)
	require.NoError(t, err)
	logged := p.host.Lines()
	lines := slices.Concat(logged[p.linesSeen:], strings.Split(string(output[p.bytesSeen:]), "\n"))
	p.linesSeen, p.bytesSeen = len(logged), len(output)
	return lines
}
