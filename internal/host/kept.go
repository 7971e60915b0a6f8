package host

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/rpc/relay"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
)

// keptNames makes additionalSecretOutputs cover both names of a rename that keeps the old one. No provider is told of
// that option, so a new resource would store the other name in plain text.
type keptNames []*ruleset.Index

// KeepNamesSecret returns the interceptor that does so.
func KeepNamesSecret(files []RuleFile) Interceptor {
	if kept := keptNamesOf(files); len(kept) > 0 {
		return NewMonitors(kept.handlers)
	}
	return Passive{}
}

// keptNamesOf is empty if no rule keeps a name.
func keptNamesOf(files []RuleFile) (all keptNames) {
	for _, file := range files {
		if rules, err := ruleset.New(file.set); err == nil && rules.Keeps() {
			all = append(all, rules)
		}
	}
	return all
}

func (k keptNames) handlers(r *relay.Relay) map[string]relay.Handler {
	register := func(_ context.Context, req *pulumirpc.RegisterResourceRequest) error {
		req.AdditionalSecretOutputs = k.complete(tokens.Type(req.GetType()), req.GetAdditionalSecretOutputs())
		return nil
	}
	return map[string]relay.Handler{pulumirpc.ResourceMonitor_RegisterResource_FullMethodName: relay.Edit(r, register)}
}

func (k keptNames) complete(token tokens.Type, names []string) []string {
	for i := 0; i < len(names); i++ { // one name may lead to the next
		for _, rules := range k {
			for _, r := range rules.Lookup(token).Rules {
				if r.Keep == rule.KeepNothing {
					continue
				}
				pair := []string{string(rule.Root(r.Path)), string(rule.Root(r.To))}
				if at := slices.Index(pair, names[i]); at >= 0 && !slices.Contains(names, pair[1-at]) {
					names = append(names, pair[1-at])
				}
			}
		}
	}
	return names
}
