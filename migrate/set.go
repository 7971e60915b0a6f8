// Package migrate declares how a Pulumi provider's stored state changes between versions.
//
// A [Set] holds the rules for each resource type. Write one in Go, or read a rule file with [Parse],
// and hand it to package provider or shim.
//
// Paths are Pulumi property paths: a.b, a[0], a["x.y"], with [*] for every element of a list or
// value of a map. Rules look through secrets and leave unknowns alone; a path that matches nothing
// does nothing. They go by shape, so nothing is stored to mark migrated state. In return they must
// be idempotent: when rules change something they run once more, and a second change is an error.
package migrate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/rule"
)

// A Set is the rules of one provider: what a rule file holds.
type Set struct {
	// Provider names the package, and Since its first version that expects the new shapes. They are
	// needed by `stateshim run`. The dynamic bridge applies Config only to that package.
	Provider, Since string
	// Until is the first version that the set no longer covers; empty if there is none.
	Until string
	// Config migrates provider config. These rules enter JSON inside strings.
	Config []Rule
	// Resources is by type token, or by a pattern such as "aws:*" or "aws:s3/*". The rules of a pattern apply to
	// every matching type, before those of a narrower pattern and the type's own.
	Resources map[tokens.Type]Resource
	// Accepted has the breaking changes that `stateshim derive --check` lets through. The shim ignores it.
	Accepted []Acceptance
}

// An Acceptance is a breaking change that needs no rule.
type Acceptance struct {
	Type   string // a type token, or "config"
	Path   string // as derive reports it; empty for the type itself
	Reason string
}

// A Resource is what is declared for one resource type.
type Resource struct {
	// Rules apply in order, to the stored inputs and to the outputs, each on its own.
	Rules []Rule
	// Formerly lists old type tokens whose Read, Diff and Delete now belong to this type. It makes
	// no alias: the provider's schema declares that.
	Formerly []tokens.Type
	Identity Identity
	// Origin is the file and line that [Parse] read this from, for messages.
	Origin string
}

// Identity tells the delete guard when two resources are the same object. The zero value goes by
// the ID.
type Identity struct {
	// Paths make two resources the same object when their values there are equal, whatever the IDs.
	Paths      []string
	IgnoreCase bool
	// None turns the guard off for the type.
	None bool
}

// State is what Pulumi stores for a resource.
type State struct {
	ID      resource.ID
	Inputs  resource.PropertyMap
	Outputs resource.PropertyMap
}

// Apply runs the rules on a resource's state as the shim does, for testing them. It leaves its
// argument unchanged. Upstream upgraders and [Refresh] rules need the provider, and do not run.
func (r Resource) Apply(state State) (State, error) {
	chain := rule.ChainOf(r.Rules)
	if err := validateChain(chain, "rules", false); err != nil {
		return State{}, err
	}
	inputs, outputs, err := chain.ApplyBoth(state.Inputs, state.Outputs, rule.Context{ID: string(state.ID)})
	if err != nil {
		return State{}, err
	}
	return State{
		ID: resource.ID(outputs.ID), Inputs: inputs.Properties, Outputs: chain.WithKept(outputs.Properties),
	}, nil
}

// Validate returns the first mistake in the set.
func (s Set) Validate() error {
	if _, err := semver.ParseTolerant(s.Since); s.Since != "" && err != nil {
		return fmt.Errorf("since: %q is not a version; write it like 2.0.0", s.Since)
	}
	if err := s.validateUntil(); err != nil {
		return fmt.Errorf("until: %w", err)
	}
	if err := validateChain(rule.ChainOf(s.Config), "config", true); err != nil {
		return err
	}
	owners := map[tokens.Type]tokens.Type{}
	for _, token := range slices.Sorted(maps.Keys(s.Resources)) {
		r := s.Resources[token]
		if err := validateChain(rule.ChainOf(r.Rules), string(token), false); err != nil {
			return err
		}
		if err := s.validateDeclarations(token, owners); err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(r.Origin, string(token)), err)
		}
	}
	// Rules that are right on their own may still clash with those that run before them.
	patterns := rule.Patterns(maps.Keys(s.Resources))
	own := func(token tokens.Type) rule.Chain { return rule.ChainOf(s.Resources[token].Rules) }
	for _, token := range slices.Sorted(maps.Keys(s.Resources)) {
		if inherited := rule.Inherited(patterns, token, own); len(inherited) > 0 {
			if err := validateChain(append(inherited, own(token)...), string(token), false); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s Set) validateUntil() error {
	if s.Until == "" {
		return nil
	}
	until, err := semver.ParseTolerant(s.Until)
	if err != nil {
		return fmt.Errorf("%q is not a version; write it like 3.0.0", s.Until)
	}
	if since, err := semver.ParseTolerant(s.Since); err == nil && until.LTE(since) {
		return fmt.Errorf("no version is from %s and below %s; `until` must be above `since`", s.Since, s.Until)
	}
	return nil
}

var typePattern = regexp.MustCompile(`^[^:*\s\x{a0}]+:([^:*\s\x{a0}]+[/:])?\*$`)

func validatePattern(pattern tokens.Type, r Resource) error {
	if !typePattern.MatchString(string(pattern)) {
		return fmt.Errorf("%q is not a type pattern; write it like 'aws:*' or 'aws:s3/*'", pattern)
	}
	if len(r.Formerly) > 0 || r.Identity.None || r.Identity.IgnoreCase || len(r.Identity.Paths) > 0 {
		return fmt.Errorf("the pattern %s can have only rules; put `formerly` and `identity` under a type", pattern)
	}
	return nil
}

// validateDeclarations checks all but the rules of a resource. owners maps each former token seen
// so far to its type.
func (s Set) validateDeclarations(token tokens.Type, owners map[tokens.Type]tokens.Type) error {
	r := s.Resources[token]
	if strings.Contains(string(token), rule.Wildcard) {
		return validatePattern(token, r)
	}
	for _, t := range append([]tokens.Type{token}, r.Formerly...) {
		if parts := strings.Split(string(t), ":"); len(parts) != 3 || parts[0] == "" || parts[2] == "" ||
			strings.ContainsAny(string(t), "* \t\u00a0") {
			return fmt.Errorf("%q is not a type token; write it like acme:index/zone:Zone", t)
		}
	}
	for _, former := range r.Formerly {
		if _, declared := s.Resources[former]; declared {
			return fmt.Errorf("%s is in `formerly` and has an entry of its own; keep its rules under the new type",
				former)
		}
		if owner, taken := owners[former]; taken {
			return fmt.Errorf("%s is already in the `formerly` of %s; remove one", former, owner)
		}
		owners[former] = token
	}
	if r.Identity.None && len(r.Identity.Paths) > 0 || r.Identity.IgnoreCase && len(r.Identity.Paths) == 0 {
		return fmt.Errorf("identity is either none or has paths, such as {paths: [name], ignoreCase: %t}",
			r.Identity.IgnoreCase)
	}
	for _, text := range r.Identity.Paths {
		path, err := rule.ParsePath(text)
		if err != nil {
			return fmt.Errorf("identity: %w", err)
		}
		if slices.Contains(path, any(rule.Wildcard)) {
			return fmt.Errorf("identity: %s has a wildcard; name the whole list", text)
		}
	}
	return nil
}

func validateChain(chain rule.Chain, owner string, config bool) error {
	i, err := chain.Validate(config)
	if err == nil {
		return nil
	}
	where := chain[i].Origin
	if where == "" {
		where = fmt.Sprintf("%s, rule %d", owner, i+1)
	}
	return fmt.Errorf("%s: %s: %w", where, chain[i].Kind, err)
}
