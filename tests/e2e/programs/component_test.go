package programs

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	component "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// loginType takes a principal, gives it a password and a role, and returns a new principal, its deputy.
const loginType = "web:index:Login"

const loginSchema = `{"name": "web", "version": %q, "resources": {"web:index:Login": {
	"isComponent": true,
	"inputProperties": {"principal": {"$ref": "pulumi.json#/Any"}},
	"properties": {"deputy": {"$ref": "pulumi.json#/Any"}, "deputyId": {"type": "string"}}
}}}`

type principal struct {
	pulumi.CustomResourceState
	ObjectID pulumi.StringOutput `pulumi:"objectId"`
}

// principals rebuilds a principal from a reference, as a generated SDK does.
type principals struct{ release string }

func (p principals) Version() semver.Version { return semver.MustParse(p.release) }

func (principals) Construct(ctx *pulumi.Context, name, token, urn string) (pulumi.Resource, error) {
	r := &principal{}
	return r, ctx.RegisterResource(token, name, nil, r, pulumi.URN_(urn))
}

func serveComponent() error {
	release := os.Getenv(releaseVariable)
	pulumi.RegisterResourceModule(acme.Name, "index/servicePrincipal", principals{release})
	return provider.ComponentMain("web", release, fmt.Appendf(nil, loginSchema, release), constructLogin)
}

func constructLogin(
	ctx *pulumi.Context, token, name string, inputs component.ConstructInputs, options pulumi.ResourceOption,
) (*component.ConstructResult, error) {
	given, err := inputs.Map()
	if err != nil {
		return nil, err
	}
	login := &pulumi.ResourceState{}
	if err := ctx.RegisterComponentResource(token, name, login, options); err != nil {
		return nil, err
	}
	child := func(kind, suffix string, r pulumi.Resource, inputs pulumi.Map) {
		inputs["name"] = pulumi.String(name + suffix)
		err = errors.Join(err, ctx.RegisterResource(string(acme.Token(kind)), name+suffix, inputs, r,
			pulumi.Version(os.Getenv(releaseVariable)), pulumi.Parent(login)))
	}
	owner := pulumi.ToOutput(given["principal"])
	child("service_principal_password", "-password", &pulumi.CustomResourceState{}, pulumi.Map{
		"servicePrincipalId": owner.ApplyT(func(r any) pulumi.StringOutput { return r.(*principal).ID().ToStringOutput() }),
	})
	child("role_assignment", "-role", &pulumi.CustomResourceState{}, pulumi.Map{
		"principal": owner.ApplyT(func(r any) pulumi.StringOutput { return r.(*principal).ObjectID }),
	})
	deputy := &principal{}
	child("service_principal", "-deputy", deputy, pulumi.Map{})

	outputs := pulumi.Map{"deputy": pulumi.NewResourceInput(deputy), "deputyId": deputy.ID()}
	return &component.ConstructResult{URN: login.URN(), State: outputs}, errors.Join(err, ctx.RegisterResourceOutputs(login, outputs))
}

// logins hands what one component returns to another.
func logins(release acme.Release) engine.Program {
	return engine.Program{Release: release, Outputs: engine.Map{"deputy": "${second.deputyId}"}, Resources: engine.Resources{
		"principal": programs.Resource("service_principal", engine.Map{"name": "deployer"}),
		"first":     {Type: loginType, Properties: engine.Map{"principal": "${principal}"}},
		"second":    {Type: loginType, Properties: engine.Map{"principal": "${first.deputy}"}},
	}}
}

func TestRemoteComponent(t *testing.T) {
	t.Parallel()
	s := newStack(t).install("web", "component").up(logins(acme.Old))

	s.each("unchanged", func(t *testing.T, s stack) {
		o := s.upgrade(report.Current, "--protect")
		assert.Empty(t, o.Left)
		assert.Empty(t, o.Notes)
	})
	s.each("upgraded", func(t *testing.T, s stack) {
		s.write(logins(acme.New))
		require.True(t, s.Try(t, "preview", "--expect-no-changes").Failed, "without the upgrade")

		assert.Empty(t, s.upgrade(report.Upgraded).Left)
		state := s.MustExport(t)
		assert.Equal(t, newPrincipalID, state.Resource("first-password").Inputs["servicePrincipalId"])
		assert.Equal(t, acme.PrincipalPrefix+acme.UUID("first-deputy"), state.Resource("second-password").Inputs["servicePrincipalId"])
		assert.Equal(t, acme.PrincipalPrefix+acme.UUID("second-deputy"), state.Outputs()["deputy"])

		assert.Empty(t, s.Up(t, "--expect-no-changes").Writes())
		updated := s.MustExport(t)
		for _, name := range []string{"first", "second"} {
			assert.Equal(t, updated.Resource(name).Inputs, state.Resource(name).Inputs, name)
			assert.Equal(t, updated.Resource(name).Outputs, state.Resource(name).Outputs, name)
		}
	})
}
