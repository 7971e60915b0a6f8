// Package acmetest runs the example provider on the real engine.
package acmetest

import (
	"errors"
	"testing"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// A Toolchain makes stacks that have the provider.
type Toolchain struct{ *engine.Toolchain }

// Prepare is [engine.Prepare], and also builds the plugin and generates its schemas. Call Close afterwards.
func Prepare() (*Toolchain, error) {
	t, err := engine.Prepare()
	if err != nil {
		return nil, err
	}
	if err := resolveReleases(t); err != nil {
		t.Close()
		return nil, err
	}
	return &Toolchain{t}, nil
}

// PrepareCommand is [Prepare] for tests of the stateshim command, whose path it returns too.
func PrepareCommand() (*Toolchain, string, error) {
	t, err := Prepare()
	if err != nil {
		return nil, "", err
	}
	return t, t.Stateshim, nil
}

// Main is [engine.Main] for a suite that uses the provider.
func Main(m *testing.M, keep func(*Toolchain)) {
	engine.Main(m, func(t *engine.Toolchain) error {
		keep(&Toolchain{t})
		return resolveReleases(t)
	})
}

func resolveReleases(t *engine.Toolchain) error {
	for _, release := range acme.Releases() {
		if _, err := (Plugin{Release: release}).Resolve(t); err != nil {
			return err
		}
	}
	return nil
}

// NewStack returns an empty stack with every release installed bare. Its results have only the provider's steps.
func (t *Toolchain) NewStack() (*engine.Stack, error) {
	s, err := t.Toolchain.NewStack()
	if err != nil {
		return nil, err
	}
	s.StepsOf = acme.Name
	return s, InstallReleases(s, acme.Plugin{})
}

// InstallReleases installs every release of a build.
func InstallReleases(s *engine.Stack, build acme.Plugin) (err error) {
	for _, build.Release = range acme.Releases() {
		err = errors.Join(err, s.Install(Plugin(build)))
	}
	return err
}
