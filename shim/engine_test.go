package shim_test

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

// An answer to Handshake changes what the engine assumes.
func TestHandshakeIsTheProviders(t *testing.T) {
	bothWays(t, "implemented or not", func(t *testing.T, start starter) {
		_, err := start(t, &fake{}).Handshake(t.Context(), &pulumirpc.ProviderHandshakeRequest{})
		require.Equal(t, codes.Unimplemented, status.Code(err))

		f := &fake{handshake: &pulumirpc.ProviderHandshakeResponse{AcceptResources: true}}
		resp, err := start(t, f).Handshake(t.Context(), &pulumirpc.ProviderHandshakeRequest{})
		require.NoError(t, err)
		require.True(t, proto.Equal(&pulumirpc.ProviderHandshakeResponse{AcceptResources: true, AcceptSecrets: true}, resp))
	})
}
