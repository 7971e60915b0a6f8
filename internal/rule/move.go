package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
)

// destination is where a rename takes the value at a place.
func destination(r *Rule, at Path) Path {
	return slices.Concat(bind(r.To, r.Path, at))
}

func (p *pass) rename(c *Change, n *node) (bool, error) {
	r := c.Rule
	c.To = destination(r, c.From)
	intoItself, outOfParent := Within(c.To, c.From), Within(c.From, c.To)
	if n.isNull() && (intoItself || outOfParent || !slices.Equal(c.From[:len(c.From)-1], c.To[:len(c.To)-1])) {
		// A null is not worth an object to hold it.
		if !intoItself && !outOfParent {
			p.take(c.From)
		}
		return !intoItself && !outOfParent, nil
	}
	if intoItself && value.IsUnknown(n.value) {
		return false, nil
	}
	if where, blocker := p.obstacle(c.To); blocker != nil && !intoItself {
		if value.IsUnknown(blocker.value) {
			return false, nil
		}
		return false, &Error{
			Problem: fmt.Sprintf("%s cannot move to %s, because %s cannot hold it",
				p.show(c.From, r.Path), value.PathString(r.To), p.show(where, r.To[:len(where)])),
			Fix: fmt.Sprintf("Rule %s needs an earlier rule that moves that value away, or a `when`.", r.Title()),
		}
	}
	defer p.lift(c.From)()
	c.defaulted = n.defaulted
	target, _ := p.find(c.To)
	if outOfParent {
		if holdsAnything(target.content()) {
			return false, &Error{
				Problem: fmt.Sprintf("%s holds more than %s, which is to replace it",
					p.show(c.To, r.To), value.PathString(r.Path)),
				Fix: fmt.Sprintf("Rule %s needs earlier rules that move or drop the rest.", r.Title()),
			}
		}
		target = nil
	}
	if target != nil && n.isNull() {
		return true, nil
	}
	if target != nil && (!value.IsBlank(p.read(c.To)) || value.IsEmpty(n.content()) && !target.isNull()) {
		c.contested = !value.IsBlank(n.content()) && !value.Equal(n.content(), target.content())
		if !p.oldWins || !c.contested {
			// The new name may be a copy of what was secret under the old one.
			if old, now := n.close(), target.close(); old.ContainsSecrets() && !now.ContainsSecrets() ||
				secrets.Exposes(now, old) {
				target.secret = true
				p.edit(c.To[:len(c.To)-1])
			}
			return true, nil
		}
	}
	n.raw.name, n.raw.ignored = upstreamName(c.From, c.To, n), false
	p.put(c.To, n)
	return true, nil
}

func holdsAnything(container resource.PropertyValue) bool {
	if container.IsArray() {
		return slices.ContainsFunc(container.ArrayValue(), func(item resource.PropertyValue) bool {
			return !item.IsNull()
		})
	}
	return container.IsObject() && len(value.ChangedKeys(container.ObjectValue(), nil)) > 0
}

// upstreamName is the Terraform attribute behind a renamed value, unless that is its new name in
// snake case. The bridge may make the name of any list plural, as when a block stops being a list of one.
func upstreamName(from, to Path, n *node) string {
	oldKey, _ := from[len(from)-1].(string)
	newKey, _ := to[len(to)-1].(string)
	if (n.raw.isFlattened() || n.value.IsArray()) && bridgestate.IsPluralOf(newKey, oldKey) {
		if n.raw.name != "" {
			return n.raw.name
		}
		return bridgestate.Snake(oldKey)
	}
	if strings.EqualFold(oldKey, newKey) {
		return n.raw.name
	}
	return ""
}

func (p *pass) wrap(at Path, n *node) bool {
	if v := p.read(at); v.IsNull() || v.IsArray() || value.IsUnknown(v) {
		return false
	}
	list := newList(n)
	n.raw.unflatten()
	list.secret, n.secret = n.secret, false
	list.encoded, n.encoded = n.encoded, false
	p.put(at, list)
	return true
}

func (p *pass) unwrap(c *Change, n *node) (bool, error) {
	if !p.read(c.From).IsArray() {
		return false, nil
	}
	n.open()
	switch len(n.items) {
	case 0:
		p.take(c.From)
	case 1:
		item := n.items[0]
		item.secret = item.secret || n.secret
		item.encoded = n.encoded && !item.value.IsString()
		item.raw.flattened = true
		p.put(c.From, item)
	default:
		return false, TooManyItems(p.show(c.From, c.Rule.Path), len(n.items))
	}
	return true, nil
}

// TooManyItems is the error for a list that is to become its only element.
func TooManyItems(path string, count int) error {
	return &Error{
		Problem: fmt.Sprintf("%s has %d items, and now holds one", path, count),
		Fix:     "Remove all but one with the previous provider version, then upgrade.",
	}
}
