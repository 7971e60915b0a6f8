package host

import "context"

// An Interceptor takes part in a run. Its methods are called concurrently, and in the order of [Config.Interceptors].
// Embed [Passive] to leave some out.
type Interceptor interface {
	Needs() Needs
	// Admit sees each Pulumi command before that starts. An error stops it.
	Admit(ctx context.Context, a *Admission) error
	// Bypassed hears of a provider that the engine would reach without a stub. An error stops the command.
	Bypassed(b Bypass) error
	// Provider sees each provider process before the shim is put in front of that.
	Provider(p *Provider) error
	// Program sees each program that is about to run, if any interceptor needs the language hosts.
	Program(ctx context.Context, p *Program) error
	// Finish comes when the command has ended. An error fails the run.
	Finish(o Outcome) error
}

// Needs is what an interceptor needs of the run. Each costs something, so a run does only what is needed.
type Needs struct {
	// Languages stands in front of the language hosts, which Pulumi mentions. LanguagesOnDemand does so only after
	// [Admission.WatchProgram].
	Languages, LanguagesOnDemand bool
	// EveryProvider keeps Pulumi from downloading a plugin, since that would have no stub.
	EveryProvider bool
	// DynamicProviders stands in front of their hosts too.
	DynamicProviders bool
	// PrivateSchemas keeps schemas out of the engine's cache.
	PrivateSchemas bool
	// Restarts starts a provider again that has crashed. Only a preview's calls can be repeated.
	Restarts bool
	// NoPlugins means that the interceptor lets no operation run, so that none needs to be installed.
	NoPlugins bool
}

func needsOf(interceptors []Interceptor) (all Needs) {
	for _, i := range interceptors {
		n := i.Needs()
		all.Languages = all.Languages || n.Languages
		all.LanguagesOnDemand = all.LanguagesOnDemand || n.LanguagesOnDemand
		all.EveryProvider = all.EveryProvider || n.EveryProvider
		all.DynamicProviders = all.DynamicProviders || n.DynamicProviders
		all.PrivateSchemas = all.PrivateSchemas || n.PrivateSchemas
		all.Restarts = all.Restarts || n.Restarts
		all.NoPlugins = all.NoPlugins || n.NoPlugins
	}
	return all
}

// An Outcome is how a command has ended.
type Outcome struct {
	// Succeeded is set for an operation or a script whose exit status is 0.
	Succeeded bool
	// AnyProvider means that a provider has come through a stub.
	AnyProvider bool
	*Messages
}

// NothingCameThrough ends the error of an interceptor that has met nothing to apply to.
const NothingCameThrough = "If the command sets its own PULUMI_HOME or PATH, set them for `stateshim run` instead. " +
	"It may have changed the stack, so check that"

// Passive is the interceptor that does nothing.
type Passive struct{}

// Needs implements [Interceptor].
func (Passive) Needs() Needs { return Needs{} }

// Admit implements [Interceptor].
func (Passive) Admit(context.Context, *Admission) error { return nil }

// Bypassed implements [Interceptor].
func (Passive) Bypassed(Bypass) error { return nil }

// Provider implements [Interceptor].
func (Passive) Provider(*Provider) error { return nil }

// Program implements [Interceptor].
func (Passive) Program(context.Context, *Program) error { return nil }

// Finish implements [Interceptor].
func (Passive) Finish(Outcome) error { return nil }
