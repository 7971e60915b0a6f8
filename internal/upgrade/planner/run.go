package planner

import (
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/host"
	"github.com/stateshim/stateshim/internal/layer"
	"github.com/stateshim/stateshim/internal/stack/moves"
	"github.com/stateshim/stateshim/internal/upgrade/observed"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// A run is the planner's part in one Pulumi command.
type run struct {
	*Planner
	rules   []host.RuleFile
	moves   *moves.Set
	origins *origins
	// view is what the program is shown.
	view view

	mu            sync.Mutex
	checks        map[resource.URN]*layer.HeldCheck
	results       map[resource.URN]*result
	providers     map[resource.URN]*observed.Provider
	registrations observed.Registrations
	secretOutputs map[resource.URN][]string
	warnings      []string
	gets          map[get]bool

	objects           map[resource.URN]*observed.Object
	source            source
	positions         map[resource.URN]plan.Position
	migratedByProgram map[resource.URN]bool
}

func (p *Planner) newRun() *run {
	r := &run{
		Planner: p, rules: p.Rules, moves: p.Moves, origins: newOrigins(p.Stored, p.Shared),
		objects: map[resource.URN]*observed.Object{}, positions: map[resource.URN]plan.Position{},
		migratedByProgram: map[resource.URN]bool{}, gets: map[get]bool{},
		checks: map[resource.URN]*layer.HeldCheck{}, results: map[resource.URN]*result{},
		providers: map[resource.URN]*observed.Provider{}, secretOutputs: map[resource.URN][]string{},
		registrations: observed.Registrations{
			Inputs: map[resource.URN]resource.PropertyMap{}, Outputs: map[resource.URN]resource.PropertyMap{},
		},
	}
	r.view = view{state: r.plannedID, others: p.Others}
	return r
}

func (r *run) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

func (r *run) result(urn resource.URN) (found *result) {
	r.locked(func() { found = r.results[urn] })
	return found
}

func (r *run) noteProvider(urn resource.URN, edit func(*observed.Provider)) {
	r.locked(func() {
		if r.providers[urn] == nil {
			r.providers[urn] = &observed.Provider{}
		}
		edit(r.providers[urn])
	})
}
