// Package planner runs the previews of `stateshim upgrade`. It stands between the engine and both the providers and
// the program:
//
//	program -> planner -> engine -> planner -> migration -> secrets adapter -> provider
//
// It lets no change reach a provider, and decides nothing. What it sees goes to the judge.
package planner

import (
	"context"
	"maps"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/value"
)

// A Planner previews one stack.
type Planner struct {
	Stack   pulumicli.Stack
	Stored  []observed.Entry
	Others  []observed.OtherStack
	Rules   []host.RuleFile
	Moves   *moves.Set
	Allowed observed.Allowance
	NoRead  bool
	// SavesRules has it check that the repairs work as declared rules.
	SavesRules bool
	*Shared

	mu     sync.Mutex
	hidden secrets.Set
	// configured has the secrets that are in config.
	configured secrets.Set
}

// Secrets is all that the planner has seen under a secret mark, and the stack's secret config.
func (p *Planner) Secrets() secrets.Set {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := secrets.Set{}
	maps.Copy(all, p.hidden)
	maps.Copy(all, p.configured)
	for _, r := range p.Stored {
		maps.Copy(all, secrets.OfConfig(r.Values.Inputs))
		maps.Copy(all, secrets.Of(r.Values.Outputs))
	}
	return all
}

func (p *Planner) hide(into *secrets.Set, more secrets.Set) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if *into == nil {
		*into = secrets.Set{}
	}
	maps.Copy(*into, more)
}

func (p *Planner) showsSecretConfig(v resource.PropertyValue) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !value.IsBlank(v) && v.IsString() && p.configured.Values().ShownIn(v)
}

// Preview runs the program on migrated state. It holds errors back, so that one preview finds as much as it can.
func (p *Planner) Preview(ctx context.Context) (observed.Preview, error) {
	r := p.newRun()
	defer r.origins.close()
	planning := r.interceptor(func(p *provider) pulumirpc.ResourceProviderServer { return p })
	digest, err := p.Stack.Preview(ctx, planning.runner, "--show-sames")
	if err != nil {
		return observed.Preview{}, err
	}
	for urn, masked := range digest.ProviderInputs {
		r.noteProvider(urn, func(provider *observed.Provider) { provider.Inputs = masked })
	}
	return observed.Preview{
		Digest: digest, Outcomes: r.outcomes(digest.Steps), Providers: r.providers, Objects: r.objects, Positions: r.positions,
		Registrations: r.registrations, MigratedByProgram: r.migratedByProgram, Warnings: r.warnings,
	}, nil
}
