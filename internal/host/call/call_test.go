package call

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/host/stub"
)

func TestParseCall(t *testing.T) {
	for _, c := range []struct {
		args, variable, dir string
		want                Call
	}{
		{args: "up -yfs prod --diff", want: Call{Command: "up", Stack: "prod", SkipPreview: true}},
		{args: "--non-interactive pre -C app", dir: "app", want: Call{Command: "preview"}},
		{args: "--color never -v 3 down --run-program", want: Call{Command: "destroy", RunProgram: true}},
		{args: "up -m --stack=x --client=127.0.0.1:1", want: Call{Command: "up", Client: "127.0.0.1:1", Setup: []string{"--client=127.0.0.1:1"}}},
		{args: "preview -c a=1 --config b=2 --config-path --event-log e --diff", want: Call{
			Command: "preview", EventLog: "e", Setup: []string{"--config=a=1", "--config=b=2", "--config-path=true"},
		}},
		{args: "config set up --stack=dev", want: Call{Command: "config", Stack: "dev"}},
		{args: "up --target-replace a -t b --replace c", want: Call{
			Command: "up", Replace: []string{"c", "a"}, Target: []string{"b", "a"},
		}},
		{args: "up", variable: "PULUMI_OPTION_REPLACE=a,b", want: Call{Command: "up", Replace: []string{"a", "b"}}},
		{args: "destroy --preview-only --exclude a", want: Call{
			Command: "destroy", PreviewOnly: true, Exclude: []string{"a"},
		}},
		{args: "up --remote", want: Call{Command: "up", Remote: true}},
		{args: "up --help"},
		{args: "up", variable: "PULUMI_OPTION_SKIP_PREVIEW=true", want: Call{Command: "up", SkipPreview: true}},
		{args: "up -s dev", variable: "PULUMI_OPTION_STACK=prod", want: Call{Command: "up", Stack: "dev"}},
	} {
		got := Parse(stub.Call{Args: strings.Fields(c.args), Dir: "root", Env: []string{c.variable}})
		require.Equal(t, filepath.Join("root", c.dir), got.Dir, c.args)
		got.Call, got.Words = stub.Call{}, nil
		require.Equal(t, c.want, got, c.args)
	}
}
