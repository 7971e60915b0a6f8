package cli

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func run(stdin string, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = Main(args, strings.NewReader(stdin), &out, &errs)
	return code, out.String(), errs.String()
}

func TestExitCodesAndStreams(t *testing.T) {
	for _, c := range []struct {
		args string
		code int
		says string
	}{
		{"--version", 0, "stateshim version "},
		{"version", 0, currentVersion() + "\n"},
		{"version --non-interactive --color never -C testdata", 0, currentVersion()},
		{"version --color blue", 2, "give one of auto, always"},
		{"version -C absent", 2, "absent is no folder"},
		{"upgrade --all --config-file a.yaml", 2, "every stack the same config"},
		{"mv --file a -s dev -s prod", 2, "takes only one value"},
		{"migrate -C testdata --rules rules.yaml --in -", 1, "standard input is empty"},
		{"migrate --help", 0, "Examples:"},
		{"completion bash", 0, "__start_stateshim"},
		{"migrat", 2, "Did you mean"},
		{"migrate --nope", 2, "unknown flag"},
		{"run --moves a --moves b -- pulumi up", 2, "takes only one value"},
		{"upgrade --moves a --moves b", 2, "takes only one value"},
		{"mv --file a --stack dev --stack prod", 2, "takes only one value"},
		{"migrate --in x", 2, "needs --rules"},
		{"migrate --rules - --in -", 2, "both be stdin"},
		{"migrate --rules r --in x --out=", 2, "--out is empty"},
		{"migrate --rules r --in x --out - --json", 2, "both need stdout"},
		{"migrate --rules absent.yaml --in x", 1, "absent.yaml"},
		{"migrate --rules testdata/rules.yaml --in -", 1, "standard input is empty"},
	} {
		t.Run(c.args, func(t *testing.T) {
			code, used, silent := run("", strings.Fields(c.args)...)
			if c.code != 0 {
				used, silent = silent, used
			}
			assert.Equal(t, c.code, code)
			assert.Contains(t, used, c.says)
			assert.Empty(t, silent)
		})
	}
}

func TestCommandDoesNotLinkTerraform(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", "../../cmd/stateshim").Output()
	require.NoError(t, err)
	assert.NotContains(t, string(packages), "terraform")
}
