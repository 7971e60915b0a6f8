package stub

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDigestTellsCredentialsApart(t *testing.T) {
	digest := func(variable string) string { return environmentDigest([]string{variable, "HOME=/home"}) }
	for _, name := range []string{"AWS_PROFILE", "PULUMI_ACCESS_TOKEN", "PULUMI_CONFIG_PASSPHRASE"} {
		require.NotEqual(t, digest(name+"=a"), digest(name+"=b"), "%s can hold a credential", name)
	}
	for _, name := range []string{"PULUMI_CONFIG", "PULUMI_PROJECT", "PULUMI_RUNTIME_VIRTUALENV"} {
		require.Equal(t, digest(name+"=a"), digest(name+"=b"), "the engine sets %s", name)
	}
}

func TestReportNamesTheEngine(t *testing.T) {
	defer func(args []string) { os.Args = args }(os.Args)
	os.Args = []string{"pulumi-resource-acme", "--tracing", "127.0.0.1:1", "127.0.0.1:2"}
	r := report(Plugin{Kind: "resource"}, 3)
	require.Equal(t, "127.0.0.1:2", r.Engine)
	require.Empty(t, r.Variables, "a provider's credentials stay in its process")
}
