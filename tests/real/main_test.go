// Package real upgrades stacks on released binaries of the AWS provider, through the dynamic bridge. The cloud is
// moto, and OpenTofu is the oracle. Run it with `make real`; testdata/README.md says how to add a case.
package real

import (
	"bytes"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	binFlag       = flag.String("bin", "", "the repository's bin folder, with what `make real` installs")
	stateshimFlag = flag.String("stateshim", "", "the command to test, in place of the one that `make real` builds")
)

// bin is a path in the repository's bin folder.
func bin(elements ...string) string { return filepath.Join(*binFlag, filepath.Join(elements...)) }

// requireTools skips a test outside `make real`, and fails it where anything but loopback can be reached.
func requireTools(t *testing.T) {
	t.Helper()
	if *binFlag == "" {
		t.Skip("this needs the real AWS provider; run `make real`")
	}
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, i := range interfaces {
		isOutward := i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
		require.False(t, isOutward, "the interface %s is up; run this under scripts/loopback", i.Name)
	}
}

// providerFolder holds the binary of one version.
func providerFolder(version string) string {
	return bin("real", "aws-"+version, "plugins", "registry.terraform.io", "hashicorp", "aws", version, "linux_amd64")
}

// installProvider lays out a version as both OpenTofu and the dynamic bridge look for it.
func installProvider(t *testing.T, root, version string) {
	t.Helper()
	name := "terraform-provider-aws_v" + version
	dir := filepath.Join(root, "registry.opentofu.org", "hashicorp", "aws", version, "linux_amd64")
	// A link would make OpenTofu hash the whole binary in every command.
	write(t, filepath.Join(dir, name), "#!/bin/sh\nexec '"+filepath.Join(providerFolder(version), name)+"' \"$@\"\n")
}

// offline keeps the provider and OpenTofu from looking for credentials or news.
var offline = []string{"AWS_EC2_METADATA_DISABLED=true", "CHECKPOINT_DISABLE=1"}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	// Another process writes it, since a file that a fork of this one holds open cannot be run.
	cmd := exec.Command("install", "-m", "700", "/dev/stdin", path)
	cmd.Stdin = bytes.NewBufferString(text)
	succeeds(t, cmd)
}

// succeeds runs a command, and returns its stdout.
func succeeds(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", cmd, stdout, &stderr)
	return stdout
}
