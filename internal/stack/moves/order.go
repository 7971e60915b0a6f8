package moves

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// sortResources returns an order in which each resource follows all that it refers to. A valid order
// is kept; otherwise a resource is brought forward to just before the first that needs it.
func sortResources(resources []apitype.ResourceV3) ([]int, error) {
	needs := prerequisites(resources)
	var order, path []int
	begun := make([]bool, len(resources))
	done := make([]bool, len(resources))
	var visit func(i int) error
	visit = func(i int) error {
		if done[i] {
			return nil
		}
		if begun[i] {
			var cycle []*node
			for _, j := range path[slices.Index(path, i):] {
				cycle = append(cycle, &node{urn: resources[j].URN})
			}
			return fmt.Errorf("these resources would form a cycle, each a child or dependent of the next; "+
				"choose another parent:%s", list(cycle...))
		}
		begun[i], path = true, append(path, i)
		for _, j := range needs[i] {
			if err := visit(j); err != nil {
				return err
			}
		}
		done[i], path, order = true, path[:len(path)-1], append(order, i)
		return nil
	}
	for i := range resources {
		if err := visit(i); err != nil {
			return nil, err
		}
	}
	return order, nil
}

// prerequisites resolves references to indexes. Of entries that share a URN, a reference means the
// nearest earlier one, as it does to the engine.
func prerequisites(resources []apitype.ResourceV3) [][]int {
	type instance struct {
		urn resource.URN
		id  resource.ID
	}
	first, earlier, instances := map[resource.URN]int{}, map[resource.URN]int{}, map[instance]int{}
	for i, r := range slices.Backward(resources) {
		first[r.URN], instances[instance{r.URN, r.ID}] = i, i
	}
	needs := make([][]int, len(resources))
	for i, r := range resources {
		for _, urn := range append(DependenciesOf(r), r.ViewOf) {
			if j, found := earlier[urn]; found {
				needs[i] = append(needs[i], j)
			}
		}
		// Only a parent or a provider can have come to lie ahead.
		needAnywhere := func(urn resource.URN) {
			if j, found := earlier[urn]; found {
				needs[i] = append(needs[i], j)
			} else if j, found := first[urn]; found {
				needs[i] = append(needs[i], j)
			}
		}
		needAnywhere(r.Parent)
		if ref, err := providers.ParseReference(r.Provider); err == nil {
			if j, found := instances[instance{ref.URN(), ref.ID()}]; found {
				needs[i] = append(needs[i], j)
			} else {
				needAnywhere(ref.URN())
			}
		}
		slices.Sort(needs[i])
		earlier[r.URN], instances[instance{r.URN, r.ID}] = i, i
	}
	return needs
}

func permute[T any](items []T, order []int) []T {
	permuted := make([]T, len(order))
	for to, from := range order {
		permuted[to] = items[from]
	}
	return permuted
}
