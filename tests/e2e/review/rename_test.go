package review

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// renaming gives other logical names, in the new release, to resources whose inputs that release changes.
func renaming(release acme.Release) engine.Program {
	suffix := map[acme.Release]string{acme.New: "2"}[release]
	p := engine.Program{Release: release}
	for name, r := range programs.Join(programs.Principal, programs.Certificate)(release).Resources {
		p = p.With(name+suffix, r)
	}
	return p.WithInput("password"+suffix, "servicePrincipalId", "${principal"+suffix+".id}").
		WithInput("reader"+suffix, "principal", "${principal"+suffix+".objectId}")
}

func TestRenamesInAnUpgrade(t *testing.T) {
	t.Parallel()
	s := deploy(t, renaming(acme.Old).And(programs.Bucket(acme.Old)))
	s.each("the saved file works", func(t *testing.T, s stack) {
		s.write(renaming(acme.New).And(programs.Bucket(acme.New)))
		file := filepath.Join(t.TempDir(), "moves.yaml")
		o := s.upgrade(report.Blocked, "--save-moves", file)
		for name := range renaming(acme.Old).Resources {
			assert.Equal(t, report.KindRename, o.blocker(t, name).Kind)
		}
		s.upgrade(report.Upgraded, "--moves", file)
		assert.Empty(t, s.pending())
	})
	s.each("mv pairs them and lists the rest", func(t *testing.T, s stack) {
		suggested, result := s.write(renaming(acme.New)).stateshim("mv", "--suggest")
		assert.Contains(t, result.Output, "4 to move.")
		assert.Regexp(t, `still delete them:\n.*::bucket\n`, result.Output)
		s.write(renaming(acme.New).And(programs.Bucket(acme.New)))
		s.upgrade(report.Upgraded, "--moves", engine.TempFile(t, "moves.yaml", suggested))
	})
}

func TestAnotherAPIVersionIsARename(t *testing.T) {
	t.Parallel()
	inputs := func(version string) object { return object{"name": "reader", "verb": "get", "apiVersion": version} }
	s := deploy(t, engine.Program{Release: acme.Old}.With("role", engine.Resource{Type: acme.BetaRole, Properties: inputs("v1beta1")}))
	s.write(engine.Program{Release: acme.New}.With("role", engine.Resource{Type: acme.StableRole, Properties: inputs("v1")}))

	o := s.upgrade(report.Blocked)

	assert.Contains(t, o.text, `looks renamed to acme:rbac/v1:Role "role"`)
	s.upgrade(report.Upgraded, "--moves", moveFile(t, o.quoted(t, `- (\{from: .*)`)...))
	assert.Equal(t, []string{"update rbac_role reader"}, s.Up(t).Writes())
}
