// Package direct calls a bridged provider as the engine would, without an engine.
package direct

import (
	"slices"
	"sync"
	"testing"

	pfbridge "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/upgrader/bridge"
	"github.com/stateshim/stateshim/internal/upgrader/bridge/framework"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/shim"
)

// State is a resource as the engine stores it.
type State struct {
	Type            tokens.Type
	ID              string
	Inputs, Outputs resource.PropertyMap
}

func (s State) urn() string { return string(resource.NewURN("test", "test", "", s.Type, "subject")) }

// WithoutDelta is the state as bridges wrote it before they recorded a raw state delta.
func (s State) WithoutDelta() State {
	s.Outputs = s.Outputs.Copy()
	delete(s.Outputs, bridgestate.DeltaKey)
	return s
}

// A Provider is one configured provider process. Methods that return no error fail the test on one.
type Provider struct {
	t              testing.TB
	server         pulumirpc.ResourceProviderServer
	acceptsSecrets bool

	mu  sync.Mutex
	log []string
}

func bridged(p info.Provider) bridge.Provider {
	metadata := pfbridge.ProviderMetadata{PackageSchema: []byte("{}")} // the mux parses it
	return framework.Link(p.Name, p.Version, p, metadata)
}

// Bare starts a provider without the shim.
func Bare(t testing.TB, provider info.Provider, config resource.PropertyMap) *Provider {
	t.Helper()
	server, _, err := bridged(provider).NewServer(t.Context(), nil)
	require.NoError(t, err)
	return (&Provider{t: t, server: server}).configure(config)
}

// Shimmed starts a provider behind the shim.
func Shimmed(t testing.TB, provider info.Provider, config resource.PropertyMap, opts ...shim.Option) *Provider {
	t.Helper()
	p := &Provider{t: t}
	capture := func(s *settings.Settings) {
		s.Log = func(_ diag.Severity, _ resource.URN, message string) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.log = append(p.log, message)
		}
	}
	var err error
	p.server, err = bridged(provider).NewShimmedServer(t.Context(), nil, append(slices.Clone(opts), capture)...)
	require.NoError(t, err)
	return p.configure(config)
}

func (p *Provider) configure(config resource.PropertyMap) *Provider {
	if config == nil {
		config = resource.PropertyMap{}
	}
	resp, err := p.server.Configure(p.t.Context(), &pulumirpc.ConfigureRequest{
		Args: p.encode(config), AcceptSecrets: true, SendsOldInputs: true, SendsOldInputsToDelete: true,
	})
	require.NoError(p.t, err)
	p.acceptsSecrets = resp.GetAcceptSecrets()
	return p
}

// In returns the same process, for use in another test.
func (p *Provider) In(t testing.TB) *Provider {
	return &Provider{t: t, server: p.server, acceptsSecrets: p.acceptsSecrets}
}

// Log returns the shim's messages so far.
func (p *Provider) Log() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.log)
}

func (p *Provider) encode(m resource.PropertyMap) *structpb.Struct {
	if !p.acceptsSecrets && m.ContainsSecrets() {
		m = value.Plain(m)
	}
	encoded, err := rpc.Encode(m)
	require.NoError(p.t, err)
	return encoded
}

// answer decodes a result, and restores the secret marks that encode took from what was sent.
func (p *Provider) answer(s *structpb.Struct, sent resource.PropertyMap) resource.PropertyMap {
	m, err := rpc.Decode(s)
	require.NoError(p.t, err)
	if !p.acceptsSecrets {
		markByName(m, sent)
	}
	return m
}

// markByName enters objects only, as the engine does: a list that held a secret is marked whole.
func markByName(m, sent resource.PropertyMap) {
	for key, v := range m {
		if v.IsObject() && sent[key].IsObject() {
			markByName(v.ObjectValue(), sent[key].ObjectValue())
		} else if !v.IsSecret() && sent[key].ContainsSecrets() {
			m[key] = resource.MakeSecret(v)
		}
	}
}
