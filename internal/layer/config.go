package layer

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
)

// applyConfig runs the config rules. urn is that of the provider resource, if the call has one.
func (l *Layer) applyConfig(ctx context.Context, urn string, config resource.PropertyMap) (rule.Result, error) {
	result, err := l.Migrator.Config(ctx, resource.URN(urn), config)
	return result, forEngine(err)
}

// CurrentConfig returns config as the provider is to see it; config itself if the rules fail on it.
func (l *Layer) CurrentConfig(ctx context.Context, config resource.PropertyMap) resource.PropertyMap {
	if result, err := l.applyConfig(ctx, "", config); err == nil {
		return result.Properties
	}
	return config
}

// migrateConfig applies the config rules to fields of a copied request, and returns what they did to the last.
func (l *Layer) migrateConfig(
	ctx context.Context, urn string, fields ...**structpb.Struct,
) (last rule.Result, err error) {
	if len(l.process.Rules.Load().Config) == 0 {
		return last, nil
	}
	for _, field := range fields {
		config, err := rpc.Decode(*field)
		if err != nil {
			return last, err
		}
		if last, err = l.applyConfig(ctx, urn, config); err != nil {
			return last, err
		}
		if len(last.Changes) > 0 {
			if *field, err = rpc.Encode(last.Properties); err != nil {
				return last, err
			}
		}
	}
	return last, nil
}

// CheckConfig answers under the program's own names. The engine restores secret marks by name here,
// whatever the provider accepts, so a renamed key would be stored in plain text.
func (l *Layer) CheckConfig(ctx context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	migrated := rpc.Copy(req)
	news, err := l.migrateConfig(ctx, req.GetUrn(), &migrated.Olds, &migrated.News)
	if err != nil {
		return nil, err
	}
	resp, err := l.next().CheckConfig(ctx, migrated)
	if err != nil || len(news.Changes) == 0 || resp.GetInputs() == nil {
		return resp, err
	}
	answer := map[string]*structpb.Value{}
	maps.Copy(answer, resp.GetInputs().GetFields())
	for _, change := range news.Changes {
		for _, path := range []rule.Path{change.From, change.To} {
			key := string(rule.Root(path))
			delete(answer, key)
			if req.GetNews().GetFields()[key] != nil {
				answer[key] = req.GetNews().GetFields()[key]
			}
		}
	}
	// The provider marks what it knows to be sensitive, but only under the new name.
	sensitive := maps.Clone(resp.GetInputs().GetFields())
	for _, change := range slices.Backward(news.Changes) {
		from := string(rule.Root(change.From))
		if marked := sensitive[string(rule.Root(change.To))]; marked != nil && sensitive[from] == nil {
			sensitive[from] = marked
		}
	}
	resp = rpc.Copy(resp)
	resp.Inputs = secrets.Restore(&structpb.Struct{Fields: answer}, &structpb.Struct{Fields: sensitive})
	return resp, nil
}

// DiffConfig migrates both sides.
func (l *Layer) DiffConfig(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	req = rpc.Copy(req)
	if _, err := l.migrateConfig(ctx, req.GetUrn(), &req.Olds, &req.OldInputs, &req.News); err != nil {
		return nil, err
	}
	return l.next().DiffConfig(ctx, req)
}

// Handshake learns what the provider supports. One that answers this call supports previews.
func (l *Layer) Handshake(
	ctx context.Context, req *pulumirpc.ProviderHandshakeRequest,
) (*pulumirpc.ProviderHandshakeResponse, error) {
	resp, err := l.next().Handshake(ctx, req)
	l.handshook.Store(err == nil)
	l.mayAskForRefreshes.Store(req.GetSupportsRefreshBeforeUpdate())
	return resp, err
}

// Configure migrates the config, which may be stored inputs that no CheckConfig saw.
func (l *Layer) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	req = rpc.Copy(req)
	if _, err := l.migrateConfig(ctx, req.GetUrn(), &req.Args); err != nil {
		return nil, err
	}
	//nolint:staticcheck // providers still read Variables
	if err := l.migrateVariables(ctx, req.GetUrn(), &req.Variables); err != nil {
		return nil, err
	}
	resp, err := l.next().Configure(ctx, req)
	if err != nil {
		return nil, err
	}
	supported := l.handshook.Load() || resp.GetSupportsPreview()
	l.process.Previews.Store(supported)
	l.standsInForPreviews.Store(!supported || l.SkipsPreviews)
	if !supported {
		resp = rpc.Copy(resp)
		resp.SupportsPreview = true
	}
	return resp, nil
}

// migrateVariables migrates the older form of config: strings under keys such as "acme:config:region".
func (l *Layer) migrateVariables(ctx context.Context, urn string, variables *map[string]string) error {
	if len(l.process.Rules.Load().Config) == 0 || len(*variables) == 0 {
		return nil
	}
	config, prefix := resource.PropertyMap{}, ""
	for key, text := range *variables {
		const separator = ":config:"
		if pkg, name, found := strings.Cut(key, separator); found {
			prefix, key = pkg+separator, name
		}
		config[resource.PropertyKey(key)] = resource.NewProperty(text)
	}
	result, err := l.applyConfig(ctx, urn, config)
	if err != nil || len(result.Changes) == 0 {
		return err
	}
	*variables = map[string]string{}
	for key, v := range result.Properties {
		text, isString := v.V.(string)
		if !isString {
			encoded, _ := json.Marshal(value.ToJSON(v)) // it came from JSON, or from a rule's constant
			text = string(encoded)
		}
		if !v.IsNull() {
			(*variables)[prefix+string(key)] = text
		}
	}
	return nil
}
