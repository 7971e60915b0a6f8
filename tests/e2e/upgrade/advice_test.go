package upgrade

import (
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// everyCase has each program of these tests, adapted to the new release.
func everyCase() []programs.Source {
	all := []programs.Source{
		programs.Domain, programs.Principal, programs.Gateway, programs.Certificate, programs.Widget, programs.Script,
		programs.Queue, programs.Address, programs.Volume, programs.Upgraded,
	}
	for name := range programs.Ruled(acme.Old).Resources {
		all = append(all, func(release acme.Release) engine.Program {
			return engine.Program{Release: release}.With(name, programs.Ruled(release).Resources[name])
		})
	}
	cases := unaidedStack{
		"leaf": leafCertificate, "app": accessApp, "cluster": advancedCluster, "rule": headerRule, "store": secretStore,
		"ca": mount, "nonce": nonce, "a1": account, "data": backedDisk, "audit": trail,
	}
	for _, kind := range []string{
		"topic", "cache", "hashed_password", "member", "listener", "blob_store", "blob_vault", "function", "credential",
	} {
		cases[kind] = unaided{kind: kind}
	}
	for _, v := range acme.Variants() {
		cases[v.Kind()] = unaided{kind: v.Kind(), old: v.Place(withRemark(v, v.Old)), new: v.Place(withRemark(v, v.New))}
	}
	for name, u := range cases {
		all = append(all, unaidedStack{name + "-alone": u}.program)
	}
	return all
}

func withRemark(v acme.Variant, inputs func(a, b string) object) object {
	given := inputs("100000", "200000")
	if v.Nested {
		given["remark"] = "kept"
	}
	return given
}

// Whatever Pulumi's own advice gets through with no replacement or delete, the command must, with no rule.
func TestNeverWorseThanARefresh(t *testing.T) {
	t.Parallel()
	cases := everyCase()
	whole := programs.Join(cases...)
	old := newStack(t, engine.Current, unaidedPlugin).up(whole(acme.Old)).write(whole(acme.New))
	check := func(t *testing.T, s stack) {
		o := s.upgrade("--dry-run")
		require.Empty(t, o.Error)
		require.NotEmpty(t, o.Migrates)
		for _, f := range o.Blocked {
			i := slices.IndexFunc(cases, func(c programs.Source) bool { return c(acme.New).Resources[f.URN.Name()].Type != "" })
			next := cases[i](acme.New)
			s.each(f.URN.Name(), func(t *testing.T, s stack) {
				s.edit(func(state *engine.State) {
					state.Deployment.Resources = slices.DeleteFunc(state.Deployment.Resources, func(r apitype.ResourceV3) bool {
						return r.Provider != "" && next.Resources[r.URN.Name()].Type == ""
					})
				})
				advice := s.write(next).run("up", "--skip-preview", "--refresh", "--run-program")
				destroys := slices.ContainsFunc(advice.Steps, func(step engine.Step) bool {
					return step.Op == apitype.OpReplace || step.Op == apitype.OpDelete
				})
				assert.True(t, advice.Failed || destroys, "it %s, and a refresh gets through:\n%s", f.What, advice.Output)
			})
		}
	}
	old.each("with deltas", check)
	old.each("without deltas", func(t *testing.T, s stack) { check(t, s.edit((*engine.State).StripDeltas)) })
}
