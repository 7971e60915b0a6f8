package upgrade

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// The engine asks a provider nothing while its config is unknown.
func TestProviderWithUnknownConfig(t *testing.T) {
	t.Parallel()
	next := programs.Widget(acme.New).WithProvider("explicit").WithInput("explicit", "apiToken", "${bucket.id}").
		And(programs.Bucket(acme.New))
	s := deploy(t, programs.Widget(acme.Old).WithProvider("explicit")).write(next)
	assert.Contains(t, s.isStopped(report.Blocked).blocked()["widget"], `the config of its provider "explicit" is not known`)
}

func TestUnknownInputThatIsNoChange(t *testing.T) {
	t.Parallel()
	s := newStack(t, engine.Current, acme.Plugin{})
	for _, version := range []string{native.Old, native.New} {
		s.installNative(acme.Name, version, "NATIVE_HABIT="+string(native.IgnoresText))
	}
	note := func(inputs engine.Map) engine.Resource { return engine.Resource{Type: native.Note, Properties: inputs} }
	s.up(engine.Program{Release: native.Old}.With("note", note(engine.Map{"name": "a", "tag": "red", "text": "first"})))
	s.write(engine.Program{Release: native.New}.With("fresh", note(engine.Map{"name": "b"})).
		With("note", note(engine.Map{"name": "a", "labels": []string{"red"}, "text": "${fresh.id}"})))

	assert.Equal(t, report.Upgraded, s.upgrade("--yes", "--rules", file(t, native.Rules)).Status)
	assert.Equal(t, "first", s.state().Resource("note").Inputs["text"])
}
