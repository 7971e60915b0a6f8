// Package fix edits a program and its stack settings for the provider versions that it now uses.
package fix

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/rewrite"
	"github.com/stateshim/stateshim/internal/fix/source"
	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/stack/pulumicli"
)

// Options are what the user has asked for.
type Options struct {
	// Stack is the way to Pulumi. Its state is read only without From.
	Stack pulumicli.Stack
	From  []Release
	Rules []host.RuleFile
}

// An Upgrade is a package whose version has risen.
type Upgrade struct{ From, To Release }

// A Plan is the edits for a project. Nothing has been written.
type Plan struct {
	Upgrades []Upgrade
	Findings []rewrite.Finding
	Files    *source.Files
	// Texts has the new text of each file that changes.
	Texts map[string][]byte

	edits []source.Edit
}

// Make reads the project, and never runs its program.
func Make(ctx context.Context, o Options) (*Plan, error) {
	loaded, path, err := o.Stack.Project()
	if err != nil {
		return nil, err
	}
	project := source.Project{Project: loaded, File: filepath.Base(path), Files: &source.Files{Dir: filepath.Dir(path)}}
	language := languages[loaded.Runtime.Name()]
	if language == nil {
		return nil, fmt.Errorf("it cannot read a program of the runtime %q; `stateshim derive` lists what has changed",
			loaded.Runtime.Name())
	}
	hops, err := o.hops(ctx, language, project)
	if err != nil {
		return nil, err
	}

	plan := &Plan{Files: project.Files}
	packages := map[string]*facts.Package{}
	for _, h := range hops {
		plan.Upgrades = append(plan.Upgrades, Upgrade{h.from, h.to})
		if packages[h.to.Name], err = o.factsOf(ctx, h); err != nil {
			return nil, err
		}
	}
	if len(hops) == 0 {
		return plan, nil
	}

	for _, reader := range slices.Concat([]source.Language{language}, everywhere) {
		program, syntax, err := reader.Read(ctx, project, slices.Sorted(maps.Keys(packages)))
		if err != nil {
			return nil, err
		}
		result := rewrite.Plan(program, syntax, packages)
		plan.edits = append(plan.edits, result.Edits...)
		plan.Findings = append(plan.Findings, result.Findings...)
	}
	plan.Texts, err = project.Files.Edited(plan.edits)
	return plan, err
}

func (o Options) hops(ctx context.Context, language source.Language, project source.Project) ([]hop, error) {
	used, err := language.Uses(ctx, project)
	if err != nil {
		return nil, err
	}
	for i := range used {
		if used[i], err = pinned(used[i]); err != nil {
			return nil, err
		}
	}
	if len(o.From) > 0 {
		return hopsFrom(o.From, used)
	}
	return hopsOfStack(ctx, o.Stack, used)
}

// Line is the line of a span, before the edits or after them.
func (p *Plan) Line(at source.Span, isEdited bool) int {
	if isEdited {
		return p.Files.LineAfter(at, p.edits)
	}
	return p.Files.Line(at)
}
