// Package shim is middleware for a Pulumi resource provider's gRPC server. It migrates stored state
// on its way to the provider, so that the first preview after an upgrade is right.
//
// [Wrap] and [UnaryServerInterceptor] guarantee that:
//
//  1. A program gets migrated outputs in the first preview, through an update that changes only state.
//  2. Migrating creates, updates, replaces and deletes nothing. It reads only for a refresh rule.
//  3. An upgrader never runs on state that it has upgraded.
//  4. State that cannot be migrated is an error, and stays as it was. What was secret stays secret.
//  5. Nothing of the shim's own is stored: the bare provider reads all that it writes.
//  6. With nothing to migrate the engine sees what it would see without the shim, apart from the
//     delete guard, and from secret marks that stay on outputs that may have moved.
//
// The environment variable STATESHIM_DISABLE turns parts off: "migrate", "guard", or both with a comma.
//
// This package knows no Terraform. Bridged providers use package provider.
package shim

import (
	"errors"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
)

// Wrap puts the shim in front of a provider. It fails on a mistake in the rules or the options.
func Wrap(server pulumirpc.ResourceProviderServer, opts ...Option) (pulumirpc.ResourceProviderServer, error) {
	if server == nil {
		return nil, errors.New("stateshim: there is no provider to wrap")
	}
	return buildLayers(server, opts)
}

// UnaryServerInterceptor is [Wrap] for a provider that sets up its own gRPC server. Use one
// interceptor for one provider. Calls to other services pass through.
//
// It cannot see streams, so a List query reaches the provider with its secret marks.
func UnaryServerInterceptor(opts ...Option) (grpc.UnaryServerInterceptor, error) {
	bottom := &rest{}
	top, err := buildLayers(bottom, opts)
	if err != nil {
		return nil, err
	}
	return intercept(top, bottom), nil
}
