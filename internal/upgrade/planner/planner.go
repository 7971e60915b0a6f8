// Package planner runs the previews of `stateshim upgrade`. It stands between the engine and both the providers and
// the program:
//
//	program -> planner -> engine -> planner -> migration -> secrets adapter -> provider
//
// It lets no change reach a provider, and decides nothing. What it sees goes to the judge.
package planner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/host/aliases"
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
	// Tried counts resources, for the progress line.
	Tried *atomic.Int64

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
	dir, err := os.MkdirTemp("", "stateshim-upgrade-")
	if err != nil {
		return observed.Preview{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	events := filepath.Join(dir, "events.json") // its secrets are masked

	r := p.newRun()
	defer r.origins.close()
	var seen observed.Preview
	args := append(p.Stack.PreviewArgs(), "--show-sames", "--event-log="+events)
	planning := r.interceptor(func(p *provider) pulumirpc.ResourceProviderServer { return p })
	seen.Digest, seen.Failed, err = r.execute(ctx, planning, args, pulumicli.EventLogVariable)
	if err != nil {
		return seen, err
	}
	inputs, err := pulumicli.ReadProviders(events)
	for urn, masked := range inputs {
		r.noteProvider(urn, func(provider *observed.Provider) { provider.Inputs = masked })
	}
	seen.Outcomes, seen.Providers = r.outcomes(seen.Steps), r.providers
	seen.Registrations, seen.Warnings = r.registrations, r.warnings
	return seen, err
}

// execute runs a Pulumi command that prints a digest.
func (r *run) execute(
	ctx context.Context, planner interceptor, args []string, env ...string,
) (_ pulumicli.Digest, failed bool, err error) {
	rules, err := host.ApplyRules(r.rules)
	if err != nil {
		return pulumicli.Digest{}, false, err
	}
	rules.WithoutKeptNames = true

	var stdout, stderr bytes.Buffer
	code, err := host.Run(ctx, host.Config{
		Args: slices.Concat([]string{cmp.Or(r.Stack.CLI, "pulumi")}, args), Dir: r.Stack.Dir,
		Env:          slices.Concat(r.Stack.Environ(), env, []string{"PULUMI_PARALLEL_DIFF=true"}), // each Diff may read the cloud
		Interceptors: []host.Interceptor{rules, aliases.Of(r.moves), planner},
		OnWarning:    func(warning string) { r.locked(func() { r.warnings = append(r.warnings, warning) }) },
		Stdout:       &stdout, Stderr: &stderr,
	})
	if ctx.Err() != nil {
		return pulumicli.Digest{}, false, errors.New("interrupted, so nothing was written")
	}
	if err != nil {
		return pulumicli.Digest{}, false, err
	}
	digest, err := pulumicli.ParseDigest(stdout.Bytes())
	if err != nil || code != 0 && digest.Reason() == "" {
		return digest, true, fmt.Errorf("`pulumi %s` failed: %s", args[0], cmp.Or(strings.TrimSpace(stderr.String()), fmt.Sprint(err)))
	}
	return digest, code != 0, nil
}
