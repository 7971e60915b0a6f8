package engine

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Main is a suite's TestMain. It gives the toolchain to setUp, runs the tests, and removes their stacks.
func Main(m *testing.M, setUp func(*Toolchain) error) {
	t, err := Prepare()
	if err != nil {
		log.Fatal(err)
	}
	defer t.Close()
	flag.StringVar(&t.Stateshim, "stateshim", t.Stateshim, "another build of the command, to see that a test fails without a fix")
	flag.Parse()
	if err := setUp(t); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// Parallel runs a subtest beside the others.
func Parallel(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

// TempFile returns the path of a new file outside any project.
func TempFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}
