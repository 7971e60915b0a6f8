package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"

	"github.com/stateshim/stateshim/internal/rule"
)

// A rejection is one reason why Check refuses some inputs.
type rejection struct {
	// at is empty if the provider does not say which input it means.
	at     rule.Path
	reason string
}

func (r rejection) finding() Finding {
	return Finding{
		Check: InputsAccepted, Path: string(rule.Root(r.at)), at: r.at, isSymptom: true,
		Problem: "Check rejects the migrated inputs: " + r.reason,
	}
}

// failuresOf counts an error of Check as a failure.
func failuresOf(resp *pulumirpc.CheckResponse, err error) []*pulumirpc.CheckFailure {
	if err != nil {
		return []*pulumirpc.CheckFailure{{Reason: status.Convert(err).Message()}}
	}
	return resp.GetFailures()
}

// rejectionsIn sorts them, since the provider's order is not fixed.
func rejectionsIn(t target, failures []*pulumirpc.CheckFailure) (all []rejection) {
	for _, failure := range failures {
		at, _ := resource.ParsePropertyPath(failure.GetProperty()) // an empty one names no value
		if len(at) == 0 {
			at = mentioned(t, failure.GetReason())
		}
		all = append(all, rejection{at, failure.GetReason()})
	}
	slices.SortFunc(all, func(a, b rejection) int { return cmp.Compare(a.reason, b.reason) })
	return all
}

// rejectionsOf is what Check says to a program.
func rejectionsOf(t target, program resource.PropertyMap) []rejection {
	_, rejections := engine{t, t.kit.newProcess()}.check(program)
	return rejections
}

var (
	word = regexp.MustCompile(`\w+`)
	// The bridge ends a failure of Check with the resource's name and the path.
	bridgePath = regexp.MustCompile(`Examine values at '[^']*'`)
	// The shim's own words around an error may be the names of properties too.
	framing = regexp.MustCompile(
		`^cannot migrate \w+ "[^"]*"|upgrade from schema version \d+ to \d+ failed|Its state is unchanged`)
)

// mentioned finds the property that a message is about. Providers seldom say so in a field.
func mentioned(t target, message string) rule.Path {
	_, text, _ := strings.Cut(strings.TrimSuffix(bridgePath.FindString(message), "'"), t.urn.Name()+".")
	if path, err := resource.ParsePropertyPath(text); err == nil && len(path) > 0 {
		return path
	}
	if root := word.FindString(text); root != "" {
		return rule.Path{root}
	}
	found := ""
	for _, name := range word.FindAllString(framing.ReplaceAllString(message, ""), -1) {
		key := resource.PropertyKey(name)
		isProperty := t.schema.hasInput(key) || t.stored.Inputs.HasValue(key) || t.stored.Outputs.HasValue(key)
		if isProperty && len(name) > len(found) {
			found = name
		}
	}
	if found == "" {
		return nil
	}
	return rule.Path{found}
}
