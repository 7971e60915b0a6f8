package shim_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

func TestUpgraderLogsAndGivesAFixWithoutSecrets(t *testing.T) {
	own := shim.WithUpgrader(upgrader(func(ctx context.Context, m resource.PropertyMap) error {
		key := m["key"].StringValue()
		shim.Logf(ctx, diag.Warning, "%s is weak", key)
		return fmt.Errorf("version 0: %w", shim.ErrorWithFix(fmt.Errorf("cannot parse %q", key), "Rotate "+key+"."))
	}))
	bothWays(t, "a failure", func(t *testing.T, start starter) {
		f := &fake{}
		r := start(t, f, own)
		_, err := r.Diff(t.Context(), step{inputs: `{'key':secret('hunter2')}`, news: `{}`}.diffRequest())
		require.Equal(t, `cannot migrate thing "web": version 0: cannot parse "[secret]".`+
			"\nIts state is unchanged. Rotate [secret].", status.Convert(err).Message())
		require.Equal(t, "warning: [secret] is weak", r.logged())
		f.requireNoCloudCall(t)
	})
}

func TestGoRuleGivesAFixWithoutSecrets(t *testing.T) {
	r := start(t, &fake{}, rules(migrate.Func("parse", func(m resource.PropertyMap) (resource.PropertyMap, error) {
		return nil, shim.ErrorWithFix(errors.New("bad key"), "Rotate "+m["key"].StringValue()+".")
	})))
	_, err := r.Diff(t.Context(), step{inputs: `{'key':secret('hunter2')}`, news: `{}`}.diffRequest())
	require.ErrorContains(t, err, "bad key. Rotate [secret].")
}

func TestErrorWithFixWrapsItsCause(t *testing.T) {
	require.NoError(t, shim.ErrorWithFix(nil, "Try again."))
	require.ErrorIs(t, shim.ErrorWithFix(context.Canceled, "Try again."), context.Canceled)
}

func TestLogfOutsideAnUpgraderIsHarmless(t *testing.T) {
	require.NotPanics(t, func() { shim.Logf(t.Context(), diag.Info, "hello") })
}

// A key in PEM form ends with a newline. Redacting finds a secret only if the message has all of it.
func TestErrorWithFixKeepsASecretWhole(t *testing.T) {
	for _, key := range []string{`hunter2\n`, "hunter2.", "hunter2 "} {
		fail := func(m resource.PropertyMap) error {
			key := m["key"].StringValue()
			return shim.ErrorWithFix(errors.New("cannot parse "+key), "Rotate "+key)
		}
		for _, opt := range []shim.Option{
			rules(migrate.Func("parse", func(m resource.PropertyMap) (resource.PropertyMap, error) {
				return nil, fail(m)
			})),
			shim.WithUpgrader(upgrader(func(_ context.Context, m resource.PropertyMap) error {
				return errors.New("version 0: " + fail(m).Error())
			})),
		} {
			req := step{inputs: `{'key':secret('` + key + `')}`, news: `{}`}.diffRequest()
			_, err := start(t, &fake{}, opt).Diff(t.Context(), req)
			require.ErrorContains(t, err, "cannot parse [secret]")
			require.NotContains(t, err.Error(), "hunter2")
		}
	}
}
