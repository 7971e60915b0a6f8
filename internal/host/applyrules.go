package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/stateshim/stateshim/internal/host/stub"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/migrate"
)

// Rules is the interceptor that gives each provider the rule files for its version.
type Rules struct {
	Passive
	// WithoutKeptNames is for a plan, since plain Pulumi will keep no old name.
	WithoutKeptNames bool

	files []RuleFile
	mu    sync.Mutex
	// uncovered has the files for which no plugin was installed when a program ran.
	uncovered []RuleFile
	// schemaChecks has one for each parameterized package and version, and served the names of those packages.
	schemaChecks map[string]func() error
	served       map[string]bool
	// misfit is what those checks have found. The engine buries it in an error for each resource.
	misfit error
}

// ApplyRules fails if the files contradict each other.
func ApplyRules(files []RuleFile) (*Rules, error) {
	r := &Rules{files: files, schemaChecks: map[string]func() error{}, served: map[string]bool{}}
	for _, file := range files {
		if _, err := ruleset.New(r.setsFor(file.set.Provider, file.since)...); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Rules) setsFor(name string, version semver.Version) (sets []migrate.Set) {
	for _, file := range r.files {
		if set, covers := file.For(name, version); covers {
			sets = append(sets, set)
		}
	}
	return sets
}

// Needs implements [Interceptor]. A schema with kept names must neither come from the cache nor go into it.
func (r *Rules) Needs() Needs {
	return Needs{EveryProvider: len(r.files) > 0, PrivateSchemas: !r.WithoutKeptNames && len(keptNamesOf(r.files)) > 0}
}

// Bypassed implements [Interceptor].
func (r *Rules) Bypassed(b Bypass) error {
	for _, file := range r.files {
		if b.Name == "" || file.mayCover(b.Name, b.Version) {
			return fmt.Errorf("cannot apply %s: %s. %s", file.name, b.Cause, b.Fix)
		}
	}
	return nil
}

// Admit stops an update that has no preview, if a rule file covers no installed plugin. The engine cannot download one,
// so it would fail too late, after other providers' changes.
func (r *Rules) Admit(_ context.Context, a *Admission) error {
	if !a.RunsProgram() {
		return nil // the plugins in state are all that it uses
	}
	stubbed := a.Providers()
	uncovered := slices.DeleteFunc(slices.Clone(r.files), func(file RuleFile) bool {
		return slices.ContainsFunc(stubbed, func(p stub.Plugin) bool { return file.mayCover(p.Name, p.Version) })
	})
	r.mu.Lock()
	r.uncovered = uncovered
	r.mu.Unlock()
	if len(uncovered) == 0 || !a.SkipPreview {
		return nil
	}

	stored, _ := pluginsOf(a.State()) // Pulumi reports what is wrong with it
	for _, file := range uncovered {
		if slices.ContainsFunc(stored, func(p workspace.PluginDescriptor) bool { return p.Name == file.set.Provider }) {
			problem, fix := file.lacksPlugin()
			return fmt.Errorf("%s, so nothing was changed. Run %s, or leave out --skip-preview", problem, fix)
		}
	}
	return nil
}

// Provider implements [Interceptor]. A parameterized provider says only later which package it is. If it is already
// configured by then, it keeps the rules for its own package too.
func (r *Rules) Provider(p *Provider) error {
	if len(r.files) == 0 {
		return nil
	}
	var mu sync.Mutex
	sets := r.setsOf(p, p.Plugin.Name, versionOf(p))
	p.onParameterize = append(p.onParameterize, func(ctx context.Context, became *pulumirpc.ParameterizeResponse) error {
		mu.Lock()
		defer mu.Unlock()
		own := r.setsOf(p, became.GetName(), became.GetVersion())
		sets = slices.DeleteFunc(sets, func(set migrate.Set) bool {
			return !p.configured.Load() || set.Provider == became.GetName()
		})
		sets = append(sets, own...)
		if err := r.use(p, sets); err != nil {
			return err
		}
		return r.checkAgainstSchema(ctx, p, became, own)
	})
	return r.use(p, sets)
}

// versionOf is empty if the plugin does not tell.
func versionOf(p *Provider) string {
	if p.Plugin.Version != "" {
		return p.Plugin.Version
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	info, _ := p.Binary.GetPluginInfo(ctx, &emptypb.Empty{})
	return info.GetVersion()
}

func (r *Rules) setsOf(p *Provider, name, version string) []migrate.Set {
	if parsed, err := semver.ParseTolerant(version); err == nil {
		return r.setsFor(name, parsed)
	}
	for _, file := range r.files {
		if file.set.Provider == name {
			p.Warn("a %s provider does not tell its version, so %s is not applied to it", name, file.name)
		}
	}
	return nil
}

func (r *Rules) use(p *Provider, sets []migrate.Set) error {
	rules, err := ruleset.New(sets...)
	if err != nil {
		return fmt.Errorf("%s %s: %w", p.Plugin.Name, p.Plugin.Version, err)
	}
	if r.WithoutKeptNames {
		rules.DropKeeps()
	}
	p.Process.Rules.Store(rules)
	return nil
}

// checkAgainstSchema is for a parameterized package. No plugin has its name, so nothing else would tell of rules that
// match nothing.
func (r *Rules) checkAgainstSchema(
	ctx context.Context, p *Provider, became *pulumirpc.ParameterizeResponse, sets []migrate.Set,
) error {
	check := func() error {
		resp, _ := p.Binary.GetSchema(ctx, &pulumirpc.GetSchemaRequest{
			SubpackageName: became.GetName(), SubpackageVersion: became.GetVersion(),
		})
		spec, err := pschema.Parse([]byte(resp.GetSchema()))
		if err != nil || len(spec.Resources) == 0 {
			return nil // a provider need not have one
		}
		rules, err := ruleset.New(sets...)
		if err != nil {
			return err
		}
		err = pschema.Check(spec, rules)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.misfit = errors.Join(r.misfit, err)
		return err
	}

	key := became.GetName() + "@" + became.GetVersion()
	r.mu.Lock()
	r.served[became.GetName()] = true
	if r.schemaChecks[key] == nil {
		r.schemaChecks[key] = sync.OnceValue(check)
	}
	once := r.schemaChecks[key]
	r.mu.Unlock()
	if len(sets) == 0 {
		return nil
	}
	return once()
}

// Finish implements [Interceptor]. Only now is it known which packages are parameterized.
func (r *Rules) Finish(o Outcome) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.misfit != nil {
		return r.misfit
	}
	for _, file := range r.uncovered {
		if !r.served[file.set.Provider] {
			problem, fix := file.lacksPlugin()
			o.Warn("%s. Run %s", problem, fix)
		}
	}
	if o.Succeeded && len(r.files) > 0 && !o.AnyProvider {
		return errors.New("no provider came through stateshim, so the rules were not applied. " + NothingCameThrough)
	}
	return nil
}
