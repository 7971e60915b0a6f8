package planner

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/rpc"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// objectFor looks for the object of a resource that the program would create: by the move file's entry, or in an
// upgrade by the IDs that its inputs suggest. It returns nil if there is nothing to say.
func (p *provider) objectFor(ctx context.Context, req *pulumirpc.CreateRequest) *observed.Object {
	urn := resource.URN(req.GetUrn())
	var check *layer.HeldCheck
	p.run.locked(func() { check = p.run.checks[urn] })
	if check == nil || p.run.result(urn) != nil || p.run.Allowed.Has(urn) {
		return nil
	}
	if entry, isDeclared := p.run.moves.AdoptionOf(urn); isDeclared {
		object := p.lookUp(ctx, check.Request, req, entry)
		object.IsDeclared = true
		return object
	}
	if p.run.NoRead || !p.rises(urn.Type().Package()) {
		return nil
	}

	given, _ := rpc.Decode(check.Request.GetNews()) // the layer reports what is wrong with them
	for _, id := range idTemplates(given, p.run.isStoredID) {
		object := p.lookUp(ctx, check.Request, req, moves.Adoption{Name: urn.Name(), Type: string(urn.Type()), ID: id})
		if isConfirmed(object, given) {
			return object
		}
	}
	return nil
}

// rises reports whether the stack has a lower version of this provider.
func (p *provider) rises(pkg tokens.Package) bool {
	for urn, origin := range p.run.origins.providers {
		if providers.GetProviderPackage(urn.Type()) == pkg && p.isAbove(origin) {
			return true
		}
	}
	return false
}

func (r *run) isStoredID(text string) bool {
	return len(r.origins.byID[resource.ID(text)]) > 0
}

// shows reports whether the program is to see an object as its resource's. One that a stored resource has may be left
// as a create, of which a plain preview knows nothing.
func (r *run) shows(object *observed.Object) bool {
	holders := slices.Concat(r.origins.byID[object.State.ID], r.origins.byID[resource.ID(object.ImportID)])
	isStored := slices.ContainsFunc(holders, func(stored apitype.ResourceV3) bool { return slices.Contains(object.Types, stored.Type) })
	return object.State.ID != "" && (object.IsDeclared || !isStored)
}

var nameLike = regexp.MustCompile(`(?i)(name|key|id)$`)

// idTemplates lists the usual forms of an import ID, the likeliest first. A part of an object is known by the ID of its
// owner, alone or with a name.
func idTemplates(given resource.PropertyMap, isStoredID func(string) bool) (templates []string) {
	var owners, names []string
	for _, key := range given.StableKeys() {
		switch text, _ := given[key].V.(string); {
		case text == "":
		case isStoredID(text):
			owners = append(owners, "{"+string(key)+"}")
		case nameLike.MatchString(string(key)):
			names = append(names, "{"+string(key)+"}")
		}
	}
	templates = slices.Clone(owners)
	for _, separator := range []string{"/", ":", ","} {
		for _, owner := range owners {
			for _, name := range names {
				templates = append(templates, owner+separator+name)
			}
		}
	}
	const mostReads = 12
	if len(owners) == 0 {
		templates = names
	}
	return templates[:min(len(templates), mostReads)]
}

// isConfirmed wants more than a name, since some providers echo any ID. The object must need no replacement, and have a
// value that the program gives and the ID does not. If the program gives none, it must have others of its own.
func isConfirmed(object *observed.Object, given resource.PropertyMap) bool {
	if object.State.ID == "" || len(object.Replacing) > 0 {
		return false
	}
	inID := value.Roots(object.Entry.Inputs())
	differing := value.Roots(object.Diff.Paths)
	others := slices.DeleteFunc(given.StableKeys(), func(key resource.PropertyKey) bool {
		return slices.Contains(inID, key) || value.IsBlank(given[key]) || given[key].ContainsUnknowns()
	})
	outputs := object.State.Outputs
	if len(others) > 0 {
		return slices.ContainsFunc(others, func(key resource.PropertyKey) bool {
			return !value.IsBlank(outputs[key]) && !slices.Contains(differing, key) && (!object.Changes || len(differing) > 0)
		})
	}
	return !object.Changes && len(value.Strings(outputs, func(text string) bool {
		return text != "" && !strings.Contains(object.ImportID, text)
	})) > 0
}

// lookUp reads an object as an import does, and asks the provider how the program differs from it.
func (p *provider) lookUp(
	ctx context.Context, check *pulumirpc.CheckRequest, create *pulumirpc.CreateRequest, entry moves.Adoption,
) *observed.Object {
	object := &observed.Object{Entry: entry, Types: p.typesOf(resource.URN(create.GetUrn()).Type())}
	news, _ := rpc.Decode(create.GetProperties()) // the layer reports what is wrong with them
	object.ImportID, object.Unusable = entry.IDFor(news)
	if object.Unusable != "" {
		return object
	}
	if p.run.NoRead {
		object.Failure = "it must be read, and --no-read forbids that"
		return object
	}

	read, err := p.Layer.Read(ctx, &pulumirpc.ReadRequest{
		Id: object.ImportID, Urn: create.GetUrn(), Name: create.GetName(), Type: create.GetType(),
	})
	if err == nil && read.GetId() != "" {
		err = p.compareWith(ctx, object, check, read)
	}
	if err != nil {
		object.Failure = status.Convert(err).Message()
	}
	return object
}

func (p *provider) compareWith(
	ctx context.Context, object *observed.Object, check *pulumirpc.CheckRequest, read *pulumirpc.ReadResponse,
) error {
	inputs := cmp.Or(read.GetInputs(), &structpb.Struct{})
	check = rpc.Copy(check)
	check.Olds = inputs
	proposal, err := p.Propose(check, &pulumirpc.DiffRequest{
		Id: read.GetId(), Urn: check.GetUrn(), Name: check.GetName(), Type: check.GetType(),
		OldInputs: inputs, Olds: read.GetProperties(),
	})
	if err != nil {
		return err
	}
	proposal.AsStored = true // a read gives current state
	trial := p.Migrator.Try(ctx, proposal)
	if trial.Err != nil {
		return trial.Err
	}

	marks := secrets.Exit{Like: trial.News, NewInputs: trial.News}
	object.State = migrate.State{
		ID: trial.Stored.ID, Inputs: marks.Protect(trial.Stored.Inputs), Outputs: marks.Protect(trial.Stored.Outputs),
	}
	if !trial.Diff.Changes && !trial.News.ContainsUnknowns() {
		object.State.Inputs = trial.News
	}
	object.Changes = trial.Diff.Changes
	object.Replacing = trial.Diff.Replacing
	object.Diff = plan.Diff{Paths: trial.Diff.Differing, Sides: replacement.Sides{
		Inputs: object.State.Inputs, Outputs: object.State.Outputs, Program: trial.Program, News: trial.News,
	}}
	p.run.hide(&p.run.hidden, secrets.Of(object.State.Inputs, object.State.Outputs, trial.News))
	return nil
}

// typesOf lists a type, and those that the schema has as its aliases or whose alias it is.
func (p *provider) typesOf(token tokens.Type) []tokens.Type {
	types := []tokens.Type{token}
	if p.spec() == nil {
		return types
	}
	for name, r := range p.spec().Resources {
		for _, alias := range r.Aliases {
			if name == string(token) {
				types = append(types, tokens.Type(alias.Type))
			} else if alias.Type == string(token) {
				types = append(types, tokens.Type(name))
			}
		}
	}
	return types
}
