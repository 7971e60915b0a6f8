package rule

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
)

// Graft returns base with what source has at the paths, and its delta adjusted. A path that is absent from source
// is absent from the result. A path may hold wildcards.
func Graft(base, source resource.PropertyMap, paths []Path) resource.PropertyMap {
	return graft(base, source, paths, false)
}

// GraftAside is [Graft] for values that are only for the program to see. Upstream does not get them.
func GraftAside(base, source resource.PropertyMap, paths []Path) resource.PropertyMap {
	return graft(base, source, paths, true)
}

func graft(base, source resource.PropertyMap, paths []Path, aside bool) resource.PropertyMap {
	to := newDocument(base)
	for _, pattern := range paths {
		from := newDocument(source)
		for _, path := range slices.Backward(to.expand(nil, pattern)) {
			// What cannot be reached in base comes with the value that is in the way.
			if where, blocker := to.obstacle(path); blocker != nil {
				path = where
			}
			if len(path) == 0 {
				continue
			}
			old, _ := to.find(path)
			if n, inSecret := from.find(path); n != nil {
				n.secret, n.raw.ignored = n.secret || inSecret || old != nil && old.secret, aside
				to.put(path, n)
			} else if old != nil {
				to.take(path)
			}
		}
	}
	return to.close()
}

// NamedPaths lists the paths that a rule's conditions look at.
func (r *Rule) NamedPaths() []Path {
	var paths []Path
	for _, c := range r.When {
		if c.Path != nil {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// MayChangeID reports whether a rule may give a resource another ID.
func (c Chain) MayChangeID() bool {
	return slices.ContainsFunc(c, func(r Rule) bool {
		return r.Kind == Func || r.Kind == Refresh || slices.Equal(r.Path, idPath) || slices.Equal(r.To, idPath)
	})
}

var idPath = Path{bridgestate.IDKey}
