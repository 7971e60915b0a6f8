package rule

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
)

// fill runs default and set.
func (p *pass) fill(c *Change, n *node) (bool, error) {
	parent, _ := p.find(c.From[:len(c.From)-1])
	if _, blocker := p.obstacle(c.From); parent.isNull() || blocker != nil {
		return false, nil
	}
	if !n.isNull() && (c.Rule.Kind == Default || value.IsUnknown(n.value)) {
		return false, nil
	}
	v, found, err := p.source(c)
	if err != nil || !found || value.Equal(p.read(c.From), v) {
		return false, err
	}
	p.replace(c.From, v)
	return true, nil
}

// source works out what fill writes. It finds nothing if a value that it needs is absent.
func (p *pass) source(c *Change) (v resource.PropertyValue, found bool, err error) {
	source := c.Rule.Source
	if source.From != nil {
		v = p.copyOf(slices.Concat(bind(source.From, c.Rule.Path, c.From)))
		return v, !value.IsNull(v), nil
	}
	if source.Template == nil {
		return source.Value, true, nil
	}
	var text strings.Builder
	secret := false
	for _, part := range source.Template {
		text.WriteString(part.Text)
		if part.Path == nil {
			continue
		}
		path := slices.Concat(bind(part.Path, c.Rule.Path, c.From))
		p.read(path)
		piece, marked := value.Unwrap(p.copyOf(path))
		if piece.IsNull() || value.IsUnknown(piece) || p.sealed != nil {
			return v, false, nil
		}
		secret = secret || marked
		piece, problem := convert(piece, "string")
		if problem == "" && part.Segment >= 0 {
			if segments := strings.Split(piece.StringValue(), "/"); part.Segment < len(segments) {
				piece = resource.NewProperty(segments[part.Segment])
			} else {
				problem = fmt.Sprintf("it has no segment %d", part.Segment)
			}
		}
		if problem != "" {
			return v, false, &Error{
				Problem: fmt.Sprintf("%s cannot be made from %s: %s",
					p.show(c.From, c.Rule.Path), p.show(path, part.Path), problem),
				Fix: "Correct the template of rule " + c.Rule.Title() + ", or give it a `when`.",
			}
		}
		text.WriteString(piece.StringValue())
	}
	v = resource.NewProperty(text.String())
	if secret {
		v = resource.MakeSecret(v)
	}
	return v, true, nil
}

// copyOf returns the value at path with every secret mark that covers it. The resource's ID stands
// in for an absent id.
func (p *pass) copyOf(path Path) resource.PropertyValue {
	n, inSecret := p.find(path)
	switch {
	case n == nil && p.id != "" && slices.Equal(path, Path{bridgestate.IDKey}):
		return resource.NewProperty(p.id)
	case n == nil:
		return resource.NewNullProperty()
	case inSecret && !n.secret:
		return resource.MakeSecret(n.close())
	}
	return n.close()
}

func (p *pass) relabel(version int) (bool, error) {
	meta, err := bridgestate.ReadMeta(p.original)
	if err != nil {
		return false, err
	}
	// State with no label at all may be taken for current, so version 0 is written out too.
	if n, _ := p.find(Path{bridgestate.MetaKey}); !n.isNull() && *p.version == version {
		return false, nil
	}
	p.replace(Path{bridgestate.MetaKey}, meta.WithVersion(version))
	p.version = &version
	return true, nil
}

// callFunc runs a Go function on a plain copy, and records a change for each property it altered.
func (p *pass) callFunc(c *Change) error {
	before := maps.Clone(p.root.content().ObjectValue())
	delete(before, bridgestate.MetaKey)
	delete(before, bridgestate.DeltaKey)
	after, err := recovering(c.Rule.Func, value.Plain(before))
	if err != nil {
		return &Error{
			Problem: fmt.Sprintf("rule %s failed: %s", c.Rule.Title(), secrets.Of(before).Redact(err.Error())),
		}
	}
	if after == nil && len(before) > 0 {
		return &Error{
			Problem: fmt.Sprintf("rule %s returned no properties", c.Rule.Title()),
			Fix:     "It must return the map that it was given.",
		}
	}
	after = secrets.Follow(before, after)
	changed := value.ChangedKeys(before, after)
	for _, key := range changed {
		at := Path{string(key)}
		if v, has := after[key]; has {
			p.replace(at, v)
		} else {
			p.take(at)
		}
		p.changes = append(p.changes, Change{Rule: c.Rule, From: at, To: at, index: c.index, before: before[key]})
	}
	if defaults, has := after[bridgestate.DefaultsKey]; has && len(changed) > 0 &&
		!defaults.DeepEquals(before[bridgestate.DefaultsKey]) {
		p.replace(Path{bridgestate.DefaultsKey}, defaults)
	}
	return nil
}

// recovering turns a panic into an error, so that the caller can redact the secrets that it may quote.
func recovering(
	f func(resource.PropertyMap) (resource.PropertyMap, error), m resource.PropertyMap,
) (_ resource.PropertyMap, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it panicked: %v", cause)
		}
	}()
	return f(m)
}
