package checks

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/value"
)

// checkChange looks at a Diff that asks for a real change.
func checkChange(t trial, diff migrator.Diff) (found findings) {
	change := func(check Check, path, what string) Finding {
		return Finding{Check: check, Path: path, Problem: "an unchanged program would " + what, isSymptom: true}
	}
	replacing := innermost(diff.Replacing)
	for _, path := range replacing {
		if path == bridgestate.MetaKey { // the bridge's name for a cause that it cannot place
			path = ""
		}
		found = found.with(change(NoReplacement, path, "replace it"))
	}
	for _, path := range innermost(diff.Differing) {
		// A replacement also computes the outputs anew.
		if len(replacing) == 0 || !slices.Contains(replacing, path) && t.schema.hasInput(rootOf(path)) {
			found = found.with(change(NoCloudCall, path, "update it in the cloud"))
		}
	}
	if len(diff.Differing) == 0 {
		found = found.with(change(NoCloudCall, "", "update it in the cloud, and the provider does not say why"))
	}
	return found.where(func(f Finding) bool { return !lacksDemandedInput(t, rootOf(f.Path)) })
}

// lacksDemandedInput reports whether Check misses a required input. No program gets as far as Diff without it.
func lacksDemandedInput(t trial, key resource.PropertyKey) bool {
	return slices.Contains(t.schema.RequiredInputs, string(key)) && !t.result.Inputs.HasValue(key) &&
		t.findings.has(Finding{Check: InputsAccepted, Path: string(key)})
}

// innermost writes the paths of a diff with [*] for each index, and leaves out those that hold another.
func innermost(texts []string) []string {
	var all []string
	for _, text := range texts {
		if path, err := resource.ParsePropertyPath(text); err == nil {
			text = value.Pattern(path)
		}
		all = append(all, text)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(slices.Clone(all)), func(outer string) bool {
		return slices.ContainsFunc(all, func(inner string) bool {
			return strings.HasPrefix(inner, outer+".") || strings.HasPrefix(inner, outer+"[")
		})
	})
}

func rootOf(path string) resource.PropertyKey {
	if roots := value.Roots([]string{path}); len(roots) > 0 {
		return roots[0]
	}
	return resource.PropertyKey(path)
}
