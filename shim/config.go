package shim

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

func (c *call) applyConfig(config resource.PropertyMap) (rule.Result, error) {
	result, err := contain(c, c.catalog.Config.HasFunc(), func(context.Context) (rule.Result, error) {
		return c.catalog.Config.ApplyConfig(config)
	})
	c.warn(result.Warnings)
	return result, c.fail(err, config)
}

// migrateConfig applies the config rules to fields of a copied request, and returns what they did to
// the last one.
func (c *call) migrateConfig(configs ...**structpb.Struct) (last rule.Result, err error) {
	if len(c.catalog.Config) == 0 {
		return last, nil
	}
	for _, field := range configs {
		config, err := wire.Decode(*field)
		if err != nil {
			return last, c.fail(err)
		}
		if last, err = c.applyConfig(config); err != nil {
			return last, err
		}
		if len(last.Changes) > 0 {
			if err := encodeInto(fields{field: last.Properties}); err != nil {
				return last, c.fail(err, config)
			}
		}
	}
	return last, nil
}

// checkConfig answers under the program's own names. The engine restores secret marks by name here,
// whatever the provider accepts, so a renamed key would be stored in plain text.
func (c *call) checkConfig(req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	migrated := wire.Copy(req)
	news, err := c.migrateConfig(&migrated.Olds, &migrated.News)
	if err != nil {
		return nil, err
	}
	resp, err := send(c.next, c.next.method, migrated, c.next.server.CheckConfig)
	if err != nil || len(news.Changes) == 0 || resp.GetInputs() == nil {
		return resp, err
	}
	answer := map[string]*structpb.Value{}
	maps.Copy(answer, resp.GetInputs().GetFields())
	for _, change := range news.Changes {
		for _, path := range []rule.Path{change.From, change.To} {
			key := string(rule.Root(path))
			if delete(answer, key); req.GetNews().GetFields()[key] != nil {
				answer[key] = req.GetNews().GetFields()[key]
			}
		}
	}
	// The provider marks what it knows to be sensitive, but only under the new name.
	sensitive := maps.Clone(resp.GetInputs().GetFields())
	for _, change := range slices.Backward(news.Changes) {
		if marked := sensitive[string(rule.Root(change.To))]; wire.HasSecrets(marked) {
			sensitive[string(rule.Root(change.From))] = marked
		}
	}
	resp = wire.Copy(resp)
	resp.Inputs = wire.Mark(&structpb.Struct{Fields: answer}, &structpb.Struct{Fields: sensitive})
	return resp, nil
}

func (c *call) diffConfig(req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	req = wire.Copy(req)
	if _, err := c.migrateConfig(&req.Olds, &req.OldInputs, &req.News); err != nil {
		return nil, err
	}
	return send(c.next, c.next.method, req, c.next.server.DiffConfig)
}

// configure migrates the config, which may be stored inputs that no CheckConfig saw, and accepts
// secrets on the provider's behalf.
func (c *call) configure(req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	req = wire.Copy(req)
	if _, err := c.migrateConfig(&req.Args); err != nil {
		return nil, err
	}
	if err := c.migrateVariables(&req.Variables); err != nil { //nolint:staticcheck // providers still read it
		return nil, err
	}
	if c.Probe == nil {
		_ = grpc.SetHeader(c.ctx, metadata.Pairs(settings.LinkedHeader, "true")) // fails if this is no gRPC call
	}
	resp, err := send(c.next, c.next.method, req, c.next.server.Configure)
	if err != nil || c.handshook.Load() || !req.GetAcceptSecrets() || resp.GetAcceptSecrets() {
		return resp, err
	}
	c.marksSecrets.Store(true)
	resp = wire.Copy(resp)
	resp.AcceptSecrets = true
	return resp, nil
}

// migrateVariables migrates the older form of config: strings under keys such as "acme:config:region".
func (c *call) migrateVariables(variables *map[string]string) error {
	if len(c.catalog.Config) == 0 || len(*variables) == 0 {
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
	result, err := c.applyConfig(config)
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
