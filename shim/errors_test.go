package shim_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

func TestUnmigratableStateReachesNoProviderCall(t *testing.T) {
	bothWays(t, "a list too long to unwrap", func(t *testing.T, start starter) {
		f := &fake{}
		r, s := start(t, f, rules(migrate.Unwrap("subjects"))), step{inputs: `{'subjects':[1,2]}`, news: `{}`}
		_, diffErr := r.Diff(t.Context(), s.diffRequest())
		_, updateErr := r.Update(t.Context(), updateRequest(s.diffRequest()))
		_, readErr := r.Read(t.Context(), s.readRequest())
		_, deleteErr := r.Delete(t.Context(), s.deleteRequest())
		for _, err := range []error{diffErr, updateErr, readErr, deleteErr} {
			require.ErrorContains(t, err, `cannot migrate thing "web": subjects`)
		}
		f.requireNoCloudCall(t)
	})
}

func TestUpgraderCannotLeakSecretsInMessages(t *testing.T) {
	for why, misbehave := range map[string]func(string) error{
		"an error": func(s string) error { return fmt.Errorf("bad %q and %s", s, s) },
		"a panic":  func(s string) error { panic(s) },
		"an error that quotes JSON": func(s string) error {
			text, err := json.Marshal(s)
			return errors.Join(errors.New(string(text)), err)
		},
	} {
		t.Run(why, func(t *testing.T) {
			r := start(t, &fake{}, shim.WithUpgrader(upgrader(func(ctx context.Context, m resource.PropertyMap) error {
				migrator.Report(ctx, operation.Warning("saw %s", m["a"].StringValue()))
				return misbehave(m["a"].StringValue())
			})))
			_, err := r.Diff(t.Context(), step{inputs: `{'a':secret('hunter<2')}`, news: `{}`}.diffRequest())
			require.ErrorContains(t, err, "[secret]")
			require.NotContains(t, err.Error(), "hunter")
			require.Equal(t, "warning: saw [secret]", r.logged())
		})
	}
}

func TestHangingUpgraderIsLeftBehind(t *testing.T) {
	entered := make(chan struct{}, 2)
	hang := shim.WithUpgrader(upgrader(func(context.Context, resource.PropertyMap) error {
		entered <- struct{}{}
		<-t.Context().Done()
		return nil
	}))
	req := step{inputs: `{'a':1}`, news: `{}`}.diffRequest()
	_, err := start(t, &fake{}, hang, shim.WithTimeout(time.Millisecond)).Diff(t.Context(), req)
	require.ErrorContains(t, err, "did not finish within 1ms")
	<-entered

	r := start(t, &fake{}, hang)
	go func() {
		<-entered
		_, _ = r.Cancel(t.Context(), &emptypb.Empty{})
	}()
	_, err = r.Diff(t.Context(), req)
	require.Equal(t, codes.Canceled, status.Code(err))
}
