package framework

import (
	"context"

	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"

	"github.com/stateshim/stateshim/internal/upgrader/bridge"
)

// A reset is how a parameterized provider gives the bridge another upstream. The bridge puts one into the context
// of Parameterize, under a key that is internal.
type reset = func(context.Context, tfbridge.ProviderInfo, pfbridge.ProviderMetadata) error

// followResets returns metadata with which the upgrader follows the provider to each upstream that it takes.
func followResets(meta pfbridge.ProviderMetadata, upgrader *bridge.Upgrader) pfbridge.ProviderMetadata {
	parameterize := meta.XParamaterize
	if parameterize == nil {
		return meta
	}
	follow := func(bridges reset) reset {
		return func(ctx context.Context, info tfbridge.ProviderInfo, meta pfbridge.ProviderMetadata) error {
			var members []bridge.Member
			info.P = join(info.P, &info, &members)
			if err := bridges(ctx, info, followResets(meta, upgrader)); err != nil {
				return err
			}
			return upgrader.Use(info, members)
		}
	}
	meta.XParamaterize = func(ctx context.Context, req plugin.ParameterizeRequest) (plugin.ParameterizeResponse, error) {
		return parameterize(resetWatcher{ctx, follow}, req)
	}
	return meta
}

// A resetWatcher wraps the value in a context that is a [reset].
type resetWatcher struct {
	context.Context
	wrap func(reset) reset
}

func (w resetWatcher) Value(key any) any {
	value := w.Context.Value(key)
	if found, is := value.(reset); is {
		return w.wrap(found)
	}
	return value
}

// checkResets fails unless the bridge takes its [reset] from the context, and so would let a [resetWatcher] see it.
func checkResets(resetProvider reset) (err error) {
	err = bridge.OutOfReach("how a parameterized provider changes its upstream")
	defer func() { _ = recover() }()
	probe := func(context.Context, tfbridge.ProviderInfo, pfbridge.ProviderMetadata) error {
		err = nil
		return nil
	}
	_ = resetProvider(everyKey{context.Background(), probe}, tfbridge.ProviderInfo{}, pfbridge.ProviderMetadata{})
	return err
}

type everyKey struct {
	context.Context
	value reset
}

func (e everyKey) Value(any) any { return e.value }
