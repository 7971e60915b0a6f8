package protect

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/value"
)

const (
	undo    = "Undo that change."
	untaint = "Run `pulumi state untaint`, or leave the tainted resource out with --exclude."
	named   = "the command names it in --replace or --target-replace"
	unname  = "Take it out of that flag."
)

func replaced(urn resource.URN, cause, fix string) finding {
	return finding{urn: urn, what: "would be replaced: " + cause, fix: fix}
}

// forced reports whether a stored resource is to be replaced whatever its inputs are.
func (c *Command) forced(urn resource.URN) (finding, bool) {
	switch r, stored := c.byURN[urn]; {
	case r.Taint:
		return replaced(urn, replacement.Tainted, untaint), true
	case stored && Matches(c.Replace, urn):
		return replaced(urn, named, unname), true
	}
	return finding{}, false
}

// forcedUnderAlias judges the Create of a URN that state lacks. A forced replacement that has an alias looks just
// like a new resource, so one that could be that is stopped.
func (o *Operation) forcedUnderAlias(urn resource.URN) (finding, bool) {
	c := o.command
	candidates, cause, fix := c.tainted, "which is tainted", untaint
	if Matches(c.Replace, urn) {
		candidates, cause, fix = c.stored, "and "+named, unname
	}
	for _, r := range candidates {
		seen := o.record(r.URN)
		alike := r.Type == urn.Type() || r.URN.Name() == urn.Name()
		if alike && hasObject(r) && !r.Delete && !seen.checked && !seen.gone {
			what := fmt.Sprintf("may be replaced: it could be %s under an alias, %s", operation.Describe(r.URN), cause)
			return finding{urn: urn, what: what, fix: fix}, true
		}
	}
	return finding{}, false
}

// A change is a Diff that did not say "none", with the inputs that the program gave.
type change struct {
	program *structpb.Struct
	req     *pulumirpc.DiffRequest
	resp    *pulumirpc.DiffResponse
}

// explain gives the cause of a replacement. Where the engine made no Diff, it goes by the stored options.
func (w *watcher) explain(ctx context.Context, urn resource.URN, r record) finding {
	stored := w.command.byURN[urn]
	switch {
	case stored.PendingReplacement:
		return replaced(urn, replacement.Begun, "Finish that update without --protect.")
	case stored.External:
		return replaced(urn, "the program read it before, and now creates it", "Use the option import.")
	case r.change != nil:
		return w.explainChange(ctx, urn, r.change)
	case !r.existed && stored.URN != "" && stored.ReplacementTrigger == nil:
		return replaced(urn, "a resource that it depends on is replaced", undo)
	}
	var causes []string
	if stored.ReplacementTrigger != nil || stored.URN == "" {
		causes = append(causes, replacement.TriggerChanges)
	}
	if len(stored.ReplaceWith) > 0 || causes == nil || stored.URN == "" {
		causes = append(causes, "a resource in its replaceWith is replaced")
	}
	return replaced(urn, strings.Join(causes, ", or "), undo)
}

func (w *watcher) explainChange(ctx context.Context, urn resource.URN, c *change) finding {
	var sides replacement.Sides // the shim has refused what cannot be decoded
	sides.Program, _ = rpc.Decode(c.program)
	sides.News, _ = rpc.Decode(c.req.GetNews())
	sides.Inputs, _ = rpc.Decode(c.req.GetOldInputs())
	sides.Outputs, _ = rpc.Decode(c.req.GetOlds())
	if judge := w.process.Judge(); judge != nil {
		stored := operation.Resource{
			URN: urn, ID: c.req.GetId(), Inputs: c.req.GetOldInputs(), Outputs: c.req.GetOlds(),
		}
		sides.Inputs, sides.Outputs = judge.Migrated(ctx, stored)
	}

	f := finding{urn: urn, what: "would be replaced", fix: undo}
	keys := rpc.ReplacingKeys(c.resp)
	if len(keys) == 0 {
		f.what = f.what + ": " + replacement.OnChanges
		keys = rpc.DifferingKeys(c.resp)
	}
	if len(keys) == 0 { // the provider has left the comparison to the engine
		keys = asPaths(value.ChangedKeys(sides.Inputs, sides.News))
	}
	if !w.seesSecrets.Load() { // any nested key may be secret
		keys = asPaths(value.Roots(keys))
	}
	var byProvider bool
	f.details, byProvider = sides.Describe(keys)
	if byProvider {
		f.fix = replacement.KeepStoredValue
	}
	return f
}

func asPaths(keys []resource.PropertyKey) (paths []string) {
	for _, key := range keys {
		paths = append(paths, resource.PropertyPath{string(key)}.String())
	}
	return paths
}

// providerReplacement names only top-level keys, since config comes without secret marks.
func providerReplacement(urn resource.URN, keys []string) finding {
	return finding{
		urn: urn, what: replacement.OfProvider + strings.Join(asPaths(value.Roots(keys)), ", "),
		fix: "If the provider renamed that config, declare `config` rules. Otherwise undo that change.",
	}
}
