package rule

import "slices"

// Follow says where the chain takes what a program calls path, such as an ignoreChanges entry.
// The first result is path itself, or its new spelling; any others are values that moved out of it.
// fired is what the rules did to the stored inputs: a conditional rename counts only if it ran,
// since its old name may mean something else now.
func (c Chain) Follow(path Path, fired []Change) []Path {
	paths := []Path{path}
	for i := range c {
		r := &c[i]
		ran := slices.ContainsFunc(fired, func(change Change) bool { return change.index == i })
		if !r.AppliesTo(Inputs) || r.Kind == Rename && len(r.When) > 0 && r.Keep == KeepNothing && !ran {
			continue
		}
		for j, p := range slices.Clone(paths) {
			paths[j] = r.follow(p)
			if r.Kind == Rename && len(p) < len(r.Path) && Overlap(p, r.Path) && !Within(r.To, p) {
				paths = append(paths, destination(r, slices.Concat(p, r.Path[len(p):])))
			}
		}
	}
	return paths
}

// final is where the value of a change is once every rule has run.
func (c Chain) final(change Change) Path { return c[change.index+1:].Move(change.To) }

// Move is where the rules take the value at path, whatever their conditions.
func (c Chain) Move(path Path) Path {
	for i := range c {
		path = c[i].follow(path)
	}
	return path
}

func (r *Rule) follow(path Path) Path {
	if r.Path == nil || !Within(path, r.Path) || path[0] == Wildcard {
		return path
	}
	at, rest := path[:len(r.Path)], path[len(r.Path):]
	switch {
	case r.Kind == Rename && !Within(r.To, r.Path) && (at[len(at)-1] != Wildcard):
		return slices.Concat(destination(r, at), rest)
	case r.Kind == Wrap && len(rest) > 0 && isKey(rest[0]):
		return slices.Concat(at, Path{0}, rest)
	case r.Kind == Unwrap && len(rest) > 0 && (rest[0] == 0 || rest[0] == Wildcard && len(rest) > 1):
		return slices.Concat(at, rest[1:])
	}
	return path
}

// Touched reports whether one of the changes left a value at path, inside it, or around it.
func (c Chain) Touched(path Path, changes []Change) bool {
	return slices.ContainsFunc(changes, func(change Change) bool { return Overlap(path, c.final(change)) })
}

// MovesTo reports whether a rule may put a value from elsewhere at path or inside it.
func (c Chain) MovesTo(path Path) bool {
	return slices.ContainsFunc(c, func(r Rule) bool {
		copies := r.Source.From != nil || r.Source.Template != nil
		return r.Kind == Func || r.Kind == Refresh || r.Kind == Rename && Overlap(r.To, path) ||
			copies && Overlap(r.Path, path)
	})
}

// Target is where the value that a rule writes is once every rule has run. There is none if the rule
// writes nothing, or if the value may be gone by then.
func (c Chain) Target(index int) (Path, bool) {
	r := &c[index]
	path := r.Path
	if r.Kind == Rename {
		path = r.To
	}
	// A rule for one old version may prepare what an upgrader then moves.
	if path == nil || r.Kind == Drop || c[index:index+1].NeedsVersion() {
		return nil, false
	}
	for _, later := range c[index+1:] {
		if later.Kind == Func || later.Kind == Drop && Within(path, later.Path) || later.dissolves(path) {
			return nil, false
		}
		path = later.follow(path)
	}
	return path, true
}
