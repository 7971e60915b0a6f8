package host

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
		want                call
	}{
		{args: "up -yfs prod --diff", want: call{command: "up", stack: "prod", skipPreview: true}},
		{args: "--non-interactive pre -C app", dir: "app", want: call{command: "preview"}},
		{args: "--color never -v 3 down --run-program", want: call{command: "destroy", runProgram: true}},
		{args: "up -m --stack=x --client=127.0.0.1:1", want: call{command: "up", inline: true}},
		{args: "config set up --stack=dev", want: call{command: "config", stack: "dev"}},
		{args: "up --target-replace a -t b --replace c", want: call{
			command: "up", replace: []string{"c", "a"}, target: []string{"b", "a"},
		}},
		{args: "up", variable: "PULUMI_OPTION_REPLACE=a,b", want: call{command: "up", replace: []string{"a", "b"}}},
		{args: "destroy --preview-only --exclude a", want: call{
			command: "destroy", previewOnly: true, exclude: []string{"a"},
		}},
		{args: "up --remote", want: call{command: "up", remote: true}},
		{args: "up --help"},
		{args: "up", variable: "PULUMI_OPTION_SKIP_PREVIEW=true", want: call{command: "up", skipPreview: true}},
		{args: "up -s dev", variable: "PULUMI_OPTION_STACK=prod", want: call{command: "up", stack: "dev"}},
	} {
		got := parseCall(stub.Call{Args: strings.Fields(c.args), Dir: "root", Env: []string{c.variable}})
		require.Equal(t, filepath.Join("root", c.dir), got.Dir, c.args)
		got.Call = stub.Call{}
		require.Equal(t, c.want, got, c.args)
	}
}
