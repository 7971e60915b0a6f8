package programs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// inlineProgram has an ID that changes, a resource that holds it, and a secret input that is renamed.
func inlineProgram(release string) pulumi.RunFunc {
	return func(ctx *pulumi.Context) error {
		var err error
		register := func(kind, name string, inputs pulumi.Map, secretOutputs ...string) *pulumi.CustomResourceState {
			r := &pulumi.CustomResourceState{}
			err = errors.Join(err, ctx.RegisterResource(string(acme.Token(kind)), name, inputs, r,
				pulumi.Version(release), pulumi.AdditionalSecretOutputs(secretOutputs)))
			return r
		}
		principal := register("service_principal", "principal", pulumi.Map{"name": pulumi.String("deployer")})
		register("service_principal_password", "password", pulumi.Map{"name": pulumi.String("ci"), "servicePrincipalId": principal.ID()})
		key := map[acme.Release]string{acme.Old: "password", acme.New: "adminPassword"}[acme.Release(release)]
		password, _ := ctx.GetConfig("shop:password")
		register("database", "db", pulumi.Map{"name": pulumi.String("orders"), key: pulumi.ToSecret(password)}, "dsn", "connectionString")
		ctx.Export("id", principal.ID())
		return err
	}
}

// runInline takes a release, and the operations to run. It adds a line to the file `outcomes` for each.
func runInline() error {
	ctx := context.Background()
	stack, err := auto.UpsertStackInlineSource(ctx, "dev", engine.ProjectName, inlineProgram(os.Args[1]))
	if err != nil {
		return err
	}
	if err := stack.SetConfig(ctx, "password", auto.ConfigValue{Value: programs.DatabasePassword, Secret: true}); err != nil {
		return err
	}
	outcomes, err := os.OpenFile("outcomes", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	for _, operation := range os.Args[2:] {
		var preview auto.PreviewResult
		switch operation {
		case "preview":
			preview, err = stack.Preview(ctx)
		case "up":
			_, err = stack.Up(ctx)
		case "remove":
			err = stack.Workspace().RemoveStack(ctx, "dev")
		}
		if _, err := fmt.Fprintln(outcomes, operation, err == nil, preview.ChangeSummary); err != nil {
			return err
		}
	}
	return errors.Join(err, outcomes.Close())
}

func inline(release acme.Release, operations ...string) []string {
	return append([]string{"env", roleVariable + "=inline", self, string(release)}, operations...)
}

// inline runs the program with plain Pulumi.
func (s stack) inline(release acme.Release, operations ...string) engine.Result {
	words := inline(release, operations...)
	return s.MustObserve(s.t, s.Tool(words[0], words[1:]...))
}

// outcomes is what the inline program has noted since the last call.
func (s stack) outcomes() string {
	s.t.Helper()
	path := filepath.Join(s.Command().Dir, "outcomes")
	text, err := os.ReadFile(path)
	require.NoError(s.t, err)
	require.NoError(s.t, os.Remove(path))
	return string(text)
}

func TestInlineProgram(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	require.NoError(t, errors.Join(os.Remove(filepath.Join(s.Command().Dir, "Pulumi.yaml")), os.Remove(s.Settings("dev"))))
	deployed := s.inline(acme.Old, "up")
	require.False(t, deployed.Failed, deployed.Output)
	s.outcomes()
	after := func(words []string) []string { return append([]string{"--"}, words...) }

	s.each("is upgraded, and may not update afterwards", func(t *testing.T, s stack) {
		s.inline(acme.New, "preview")
		require.NotContains(t, s.outcomes(), "map[same:4]", "without the upgrade")

		o := s.upgrade(report.Upgraded, after(inline(acme.New, "preview", "up"))...)
		assert.NotEmpty(t, o.Repairs)
		assert.Empty(t, o.Left)
		outcomes := s.outcomes()
		assert.NotContains(t, outcomes, "preview false")
		assert.NotContains(t, outcomes, "up true")
		assert.Contains(t, outcomes, "up false")
		assert.Contains(t, s.checkpoint(), `"id":"`+newPrincipalID)
		assert.Empty(t, s.Leaks(t, acme.SecretPrefix))

		s.inline(acme.New, "preview")
		assert.Equal(t, "preview true map[same:4]\n", s.outcomes())

		undone := s.MustObserve(t, s.Tool("sh", "-c", o.Undo))
		require.False(t, undone.Failed, "%s\n%s", o.Undo, undone.Output)
		assert.NotContains(t, s.checkpoint(), newPrincipalID)
	})
	for operation, called := range map[string]string{"up": "`pulumi up`", "remove": "`pulumi stack rm`"} {
		s.each("may not "+operation, func(t *testing.T, s stack) {
			before := s.checkpoint()
			refused := s.Stateshim(t, append([]string{"upgrade", "--yes"}, after(inline(acme.New, operation))...)...)
			assert.True(t, refused.Failed)
			assert.Contains(t, refused.Output, "may make one preview, and no other operation, but it has called "+called)
			assert.Empty(t, refused.Calls)
			assert.Equal(t, before, s.checkpoint())
		})
	}
}
