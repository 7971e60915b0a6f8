package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/upgrader/bridge/framework"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
	"github.com/stateshim/stateshim/shim"
)

// A Subject is the provider under test.
type Subject struct {
	// Config, if not nil, is given to Configure.
	Config   resource.PropertyMap
	Accepted []Acceptance
	start    func(context.Context) (pulumirpc.ResourceProviderServer, []shim.Option, error)
}

// Bridged is a provider behind the bridge.
func Bridged(info tfbridge.ProviderInfo, schema []byte, opts []shim.Option) Subject {
	return Subject{start: func(ctx context.Context) (pulumirpc.ResourceProviderServer, []shim.Option, error) {
		if info.P == nil {
			return nil, nil, errors.New("the ProviderInfo has no upstream provider in P")
		}
		info.Version = cmp.Or(info.Version, "0.0.0") // a test binary is seldom stamped with one
		p := framework.Link(info.Name, info.Version, info, pfbridge.ProviderMetadata{PackageSchema: schema})
		server, upgrader, err := p.NewServer(ctx, nil)
		return server, slices.Concat(p.ShimOptions(upgrader), opts), err
	}}
}

// Native is any other provider.
func Native(server pulumirpc.ResourceProviderServer, opts []shim.Option) Subject {
	return Subject{start: func(context.Context) (pulumirpc.ResourceProviderServer, []shim.Option, error) {
		return server, opts, nil
	}}
}

// A Kit is a started provider, and what is known about it.
type Kit struct {
	ctx      context.Context
	bare     pulumirpc.ResourceProviderServer
	opts     []shim.Option
	settings settings.Settings
	rules    *ruleset.Index
	spec     *schema.PackageSpec
	// aliased maps the old tokens that the schema has aliases for to their types.
	aliased map[tokens.Type]tokens.Type
	// config is nil if the provider is not configured.
	config resource.PropertyMap
	// acceptsSecrets is what the provider answered, if it was configured.
	acceptsSecrets bool
	accepted       []Acceptance
	warnings       []string
}

// warn notes a part of the set-up that has no effect.
func (k *Kit) warn(warning string) { k.warnings = append(k.warnings, warning) }

// configureAdvice is empty if the provider is configured.
func (k *Kit) configureAdvice() string {
	if k.config != nil {
		return ""
	}
	return "the provider is not configured; if it needs that, give it an offline config with Provider.Configured"
}

func newKit(ctx context.Context, subject Subject) (*Kit, error) {
	if subject.start == nil {
		return nil, errors.New("the provider is empty; make it with Bridged or Native")
	}
	if strings.Contains(strings.ToLower(os.Getenv("STATESHIM_DISABLE")), "migrate") {
		return nil, errors.New("STATESHIM_DISABLE turns off what is to be tested; unset it")
	}
	bare, opts, err := subject.start(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting the provider: %w", err)
	}
	k := &Kit{
		ctx: ctx, bare: bare, config: subject.Config, accepted: subject.Accepted,
		aliased: map[tokens.Type]tokens.Type{},
	}
	if err := k.useOptions(opts); err != nil {
		return nil, err
	}
	served, err := recovering(ctx, &pulumirpc.GetSchemaRequest{}, bare.GetSchema)
	if err != nil {
		return nil, fmt.Errorf("asking the provider for its schema: %w", err)
	}
	if k.spec, err = parseSchema("the provider's schema", []byte(served.GetSchema())); err != nil {
		return nil, err
	}
	if err := pschema.Check(k.spec, k.rules); err != nil {
		return nil, err
	}
	pschema.AddKept(k.spec, k.rules)
	for _, token := range slices.Sorted(maps.Keys(k.spec.Resources)) {
		for _, alias := range k.spec.Resources[token].Aliases {
			old := tokens.Type(alias.Type)
			k.aliased[old] = cmp.Or(k.aliased[old], tokens.Type(token))
		}
	}
	if subject.Config != nil {
		if err := k.configure(); err != nil {
			return nil, fmt.Errorf("configuring the provider: %s", secrets.Of(k.config).Redact(err.Error()))
		}
	}
	return k, nil
}

// configure sends the config in both forms, as the engine does.
func (k *Kit) configure() error {
	args, err := rpc.Encode(k.config)
	if err != nil {
		return err
	}
	variables := map[string]string{}
	for key, v := range value.Plain(k.config) {
		text, isString := v.V.(string)
		if !isString {
			text = masked(v)
		}
		variables[k.spec.Name+":config:"+string(key)] = text
	}
	resp, err := recovering(k.ctx, &pulumirpc.ConfigureRequest{
		Args: args, Variables: variables, AcceptSecrets: true, AcceptResources: true, SendsOldInputs: true,
	}, k.bare.Configure)
	k.acceptsSecrets = resp.GetAcceptSecrets()
	return err
}

func (k *Kit) useOptions(opts []shim.Option) (err error) {
	k.opts = opts
	k.settings = settings.Settings{}
	for _, opt := range opts {
		if opt == nil {
			return errors.New("an option is nil")
		}
		opt(&k.settings)
	}
	if k.rules, err = k.settings.Rules(); err != nil {
		return fmt.Errorf("stateshim: %w", err)
	}
	_, err = shim.Wrap(k.bare, func(s *settings.Settings) { *s = k.settings })
	return err
}

// withRules is the kit with more rules for a type; nil if there are none, or the provider would not start with them.
func (k *Kit) withRules(token tokens.Type, rules rule.Chain) *Kit {
	var added migrate.Resource
	for _, r := range rules {
		added.Rules = append(added.Rules, migrate.Rule(rule.Hide(r)))
	}
	set := migrate.Set{Resources: map[tokens.Type]migrate.Resource{token: added}}
	more := *k
	if len(rules) == 0 || more.useOptions(append(slices.Clip(k.opts), shim.WithRules(set))) != nil {
		return nil
	}
	return &more
}

func (k *Kit) schemaVersion(token tokens.Type) int {
	urn := resource.NewURN("", "", "", token, "")
	version, _ := k.settings.Upgraders().SchemaVersion(k.ctx, urn, migrate.State{})
	return version
}

// typeNow is the type that a program on the new version uses for a stored one; empty if there is none.
func (k *Kit) typeNow(stored tokens.Type) tokens.Type {
	token := k.rules.Lookup(stored).Type
	if _, found := k.spec.Resources[string(token)]; found {
		return token
	}
	return k.aliased[stored]
}
