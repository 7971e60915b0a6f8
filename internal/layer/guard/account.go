package guard

import (
	"context"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

// A configuration is what the engine gave a provider process.
type configuration struct {
	urn    resource.URN // of the provider resource; older engines do not say
	config resource.PropertyMap
}

// Configure remembers the config, which says which account the process works in.
func (l *Layer) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	args, _ := rpc.Decode(req.GetArgs()) // the layers below report what is wrong with it
	config := l.migrator.CurrentConfig(ctx, args)
	l.configured.Store(&configuration{resource.URN(req.GetUrn()), value.Plain(config)})
	return l.ResourceProviderServer.Configure(ctx, req)
}

// Config implements [operation.Judge].
func (l *Layer) Config() resource.PropertyMap {
	config := l.configured.Load().config.Copy()
	for _, key := range []resource.PropertyKey{"version", "pluginDownloadURL", "__internal"} {
		delete(config, key)
	}
	return config
}

// serves reports whether a resource may be of this provider's package.
func (l *Layer) serves(urn resource.URN) bool {
	provider := l.configured.Load().urn
	pkg, _, _ := strings.Cut(string(l.entry(urn).Type), ":")
	return !provider.IsValid() || string(provider.Type()) == "pulumi:providers:"+pkg
}

// sameAccount reports whether another process has this one's config. A new version of a provider may add a default
// or drop one, so a key that only one has is a difference, unless it is a default of that provider.
func (l *Layer) sameAccount(ctx context.Context, peer operation.Judge) bool {
	own := l.Config()
	theirs := l.migrator.CurrentConfig(ctx, peer.Config())
	var onlyOwn, onlyTheirs []resource.PropertyKey
	for _, key := range value.ChangedKeys(own, theirs) {
		switch {
		case value.IsNull(theirs[key]):
			onlyOwn = append(onlyOwn, key)
		case value.IsNull(own[key]):
			onlyTheirs = append(onlyTheirs, key)
		default:
			return false
		}
	}
	return l.FillsIn(ctx, onlyOwn) && peer.FillsIn(ctx, onlyTheirs)
}

// FillsIn implements [operation.Judge].
func (l *Layer) FillsIn(ctx context.Context, keys []resource.PropertyKey) bool {
	if len(keys) == 0 {
		return true
	}
	configured := l.configured.Load()
	given := configured.config.Copy()
	for _, key := range keys {
		delete(given, key)
	}
	req := &pulumirpc.CheckRequest{Urn: string(configured.urn)}
	if (rpc.Fields{&req.News: given, &req.Olds: {}}).Encode() != nil {
		return false
	}
	resp, err := l.provider.CheckConfig(ctx, req)
	checked, _ := rpc.Decode(resp.GetInputs()) // what cannot be read is absent
	for _, key := range keys {
		if err != nil || value.IsNull(checked[key]) || !value.Equal(checked[key], configured.config[key]) {
			return false
		}
	}
	return true
}
