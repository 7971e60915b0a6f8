package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/value"
)

// A patcher writes a changed value, and reuses the old text for every part that is the same.
type patcher struct {
	out strings.Builder
	err error
	// stack holds the members of the containers being written, so that they share one allocation.
	stack []member
}

// A layout is the white space around a value, for new text to imitate. The zero value is compact.
type layout struct{ newline, indent, step string }

// layoutOf takes the white space before the first member of a container, and after the last.
func layoutOf(lead, trail string) layout {
	indent := lead[strings.LastIndexByte(lead, '\n')+1:]
	l := layout{
		newline: "\n", indent: indent, step: strings.TrimPrefix(indent, trail[strings.LastIndexByte(trail, '\n')+1:]),
	}
	switch {
	case strings.Contains(lead, "\r\n"):
		l.newline = "\r\n"
	case !strings.Contains(lead, "\n"):
		return layout{}
	}
	return l
}

func (p *patcher) patch(old span, before, after resource.PropertyValue, around layout) {
	if Same(before, after) {
		p.out.WriteString(old.text)
		return
	}
	depth := len(p.stack)
	p.stack = old.appendMembers(p.stack)
	members := p.stack[depth:]
	switch {
	case len(members) > 0 && old.text[0] == '{' && before.IsObject() && after.IsObject() &&
		len(after.ObjectValue()) > 0:
		p.object(old, members, before.ObjectValue(), after.ObjectValue())
	case len(members) > 0 && old.text[0] == '[' && before.IsArray() && after.IsArray() &&
		len(before.ArrayValue()) == len(members) && len(after.ArrayValue()) == len(members):
		p.list(old, members, before.ArrayValue(), after.ArrayValue())
	default:
		p.fresh(after, around)
	}
	p.stack = p.stack[:depth]
}

func (p *patcher) object(old span, members []member, before, after resource.PropertyMap) {
	first, last := members[0], members[len(members)-1]
	lead := old.between(old.start+1, first.key.start)
	trail := old.between(last.value.end(), old.end())
	inside := layoutOf(lead, strings.TrimSuffix(trail, "}"))

	p.out.WriteString("{")
	wrote := false
	for i, m := range members {
		key := resource.PropertyKey(m.name)
		v, stays := after[key]
		if !stays {
			continue
		}
		if wrote {
			p.out.WriteString(old.between(members[i-1].value.end(), m.value.start))
		} else {
			p.out.WriteString(lead + old.between(m.key.start, m.value.start))
		}
		p.patch(m.value, before[key], v, inside)
		wrote = true
	}
	var added []resource.PropertyKey
	for key := range after {
		if _, had := before[key]; !had {
			added = append(added, key)
		}
	}
	slices.Sort(added)
	for _, key := range added {
		if wrote {
			p.out.WriteString(",")
		}
		p.out.WriteString(lead)
		p.fresh(resource.NewProperty(string(key)), layout{})
		p.out.WriteString(old.between(first.key.end(), first.value.start))
		p.fresh(after[key], inside)
		wrote = true
	}
	p.out.WriteString(trail)
}

func (p *patcher) list(old span, members []member, before, after []resource.PropertyValue) {
	trail := old.between(members[len(members)-1].value.end(), old.end())
	inside := layoutOf(old.between(old.start+1, members[0].value.start), strings.TrimSuffix(trail, "]"))
	done := old.start
	for i, m := range members {
		p.out.WriteString(old.between(done, m.value.start))
		p.patch(m.value, before[i], after[i], inside)
		done = m.value.end()
	}
	p.out.WriteString(trail)
}

func (p *patcher) fresh(v resource.PropertyValue, around layout) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(around.indent, around.step)
	p.err = errors.Join(p.err, encoder.Encode(value.ToJSON(v)))
	p.out.WriteString(strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", around.newline))
}
