package shim

import (
	"context"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// releasedAt is the probe of a released binary with that schema version.
type releasedAt int

func (v releasedAt) SchemaVersion(context.Context, resource.URN) (int, bool) { return int(v), true }
func (releasedAt) Stale(context.Context, *pulumirpc.DiffRequest) bool        { return false }

func TestSecretThatAReleasedBinaryMovesIntoAnObject(t *testing.T) {
	const urn = "urn:pulumi:dev::shop::acme:index:Key::key"
	token := resource.NewProperty("a-long-credential")
	stored, err := wire.Encode(resource.PropertyMap{"token": resource.MakeSecret(token), value.MetaKey: value.Meta{}.WithVersion(1)})
	require.NoError(t, err)
	upgraded, err := wire.Encode(resource.PropertyMap{
		"auth": resource.NewProperty(resource.PropertyMap{"token": token}), value.MetaKey: value.Meta{}.WithVersion(2),
	})
	require.NoError(t, err)

	for method, c := range map[string]struct{ req, resp any }{
		pulumirpc.ResourceProvider_Update_FullMethodName: {
			&pulumirpc.UpdateRequest{Urn: urn, Id: "k", Olds: stored}, &pulumirpc.UpdateResponse{Properties: upgraded},
		},
		pulumirpc.ResourceProvider_Read_FullMethodName: {
			&pulumirpc.ReadRequest{Urn: urn, Id: "k", Properties: stored}, &pulumirpc.ReadResponse{Id: "k", Properties: upgraded},
		},
	} {
		intercept, err := UnaryServerInterceptor(func(s *settings.Settings) { s.Probe = releasedAt(2) })
		require.NoError(t, err)
		call := func(method string, req, resp any) any {
			info := &grpc.UnaryServerInfo{Server: &pulumirpc.UnimplementedResourceProviderServer{}, FullMethod: method}
			got, err := intercept(t.Context(), req, info, func(context.Context, any) (any, error) { return resp, nil })
			require.NoError(t, err)
			return got
		}
		call(pulumirpc.ResourceProvider_Configure_FullMethodName, &pulumirpc.ConfigureRequest{AcceptSecrets: true}, &pulumirpc.ConfigureResponse{})
		outputs, err := wire.Decode(call(method, c.req, c.resp).(interface{ GetProperties() *structpb.Struct }).GetProperties())
		require.NoError(t, err)
		assert.True(t, outputs["auth"].ContainsSecrets(), method)
	}
}
