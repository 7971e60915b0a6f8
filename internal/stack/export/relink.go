package export

import (
	"encoding/json"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/tidwall/gjson"
)

// Relink replaces every URN in the export with what the function to returns for it, in resources and in all
// references to them. A resource's type follows its URN. It returns the number of encrypted values, which it cannot
// enter.
func (e *Export) Relink(to func(resource.URN) resource.URN) (encrypted int) {
	for _, list := range [][]*Resource{e.Resources, e.Pending} {
		for _, r := range list {
			l := linker{to: to, text: r.text}
			l.resource(r)
			r.text, encrypted = l.result(), encrypted+l.encrypted
		}
	}
	for _, references := range e.snippets {
		l := linker{to: to, text: references.text}
		l.urns(span{text: l.text})
		references.text = l.result()
	}
	return encrypted
}

// SetParent changes the parent field alone. An empty parent removes it.
func (r *Resource) SetParent(parent resource.URN) {
	members := span{text: r.text}.appendMembers(nil)
	for i, m := range members {
		switch {
		case m.name != "parent":
			continue
		case parent != "":
			r.text = r.text[:m.value.start] + quote(string(parent)) + r.text[m.value.end():]
		case i == 0:
			r.text = r.text[:m.key.start] + r.text[members[1].key.start:]
		default:
			r.text = r.text[:members[i-1].value.end()] + r.text[m.value.end():]
		}
		return
	}
	if parent != "" {
		end := members[len(members)-1].value.end()
		r.text = r.text[:end] + "," + r.text[1:members[0].key.start] + `"parent": ` + quote(string(parent)) +
			r.text[end:]
	}
}

// SnippetReferences returns the resources that the stack's snippets refer to.
func (e *Export) SnippetReferences() (urns []resource.URN) {
	for _, references := range e.snippets {
		for _, m := range (span{text: references.text}).appendMembers(nil) {
			urns = append(urns, resource.URN(gjson.Parse(m.value.text).Str))
		}
	}
	return urns
}

func (e *Export) indexSnippets(snippets gjson.Result) {
	if !snippets.IsArray() {
		return
	}
	for _, snippet := range spanOf(snippets).appendMembers(nil) {
		for _, m := range snippet.value.appendMembers(nil) {
			if m.name == "references" {
				e.slots = append(e.slots, slot{
					start: m.value.start, end: m.value.end(), list: &e.snippets, index: len(e.snippets),
				})
				e.snippets = append(e.snippets, &Resource{text: m.value.text})
			}
		}
	}
}

// A linker replaces strings in one JSON text, from left to right.
type linker struct {
	to        func(resource.URN) resource.URN
	text      string
	out       strings.Builder
	done      int
	encrypted int
}

func (l *linker) result() string {
	if l.done == 0 {
		return l.text
	}
	return l.out.String() + l.text[l.done:]
}

// edit leaves s alone unless it is a string that change alters.
func (l *linker) edit(s span, change func(string) string) {
	if old := gjson.Parse(s.text).Str; old != "" {
		if changed := change(old); changed != old {
			l.out.WriteString(l.text[l.done:s.start])
			l.out.WriteString(quote(changed))
			l.done = s.end()
		}
	}
}

func (l *linker) resource(r *Resource) {
	urn := l.to(r.urn)
	if urn != r.urn && urn.Type() != r.urn.Type() {
		r.typ = urn.Type()
	}
	r.urn = urn
	for _, m := range (span{text: l.text}).appendMembers(nil) {
		switch m.name {
		case "type":
			l.edit(m.value, func(string) string { return string(r.typ) })
		case "urn", "parent", "dependencies", "propertyDependencies", "deletedWith", "replaceWith", "aliases", "viewOf":
			l.urns(m.value)
		case "provider":
			l.edit(m.value, l.provider)
		case "inputs", "outputs", "replacementTrigger":
			l.value(m.value)
		}
	}
}

// urns treats every string in s as a URN.
func (l *linker) urns(s span) {
	l.edit(s, func(urn string) string { return string(l.to(resource.URN(urn))) })
	for _, m := range s.appendMembers(nil) {
		l.urns(m.value)
	}
}

// provider leaves a malformed reference for the integrity check to report.
func (l *linker) provider(text string) string {
	old, err := providers.ParseReference(text)
	if err != nil || l.to(old.URN()) == old.URN() {
		return text
	}
	moved, err := providers.NewReference(l.to(old.URN()), old.ID())
	if err != nil {
		return text
	}
	return moved.String()
}

func (l *linker) value(s span) {
	if !strings.Contains(s.text, sig.Key) {
		return
	}
	members, kind := s.appendMembers(nil), ""
	for _, m := range members {
		if m.name == sig.Key {
			kind = gjson.Parse(m.value.text).Str
		}
	}
	for _, m := range members {
		switch {
		case kind == sig.ResourceReference && m.name == "urn":
			l.urns(m.value)
		case kind == sig.Secret && m.name == "ciphertext":
			l.encrypted++
		case kind == sig.Secret && m.name == "plaintext":
			l.edit(m.value, l.plaintext)
		default:
			l.value(m.value)
		}
	}
}

// plaintext enters the JSON that an export made with --show-secrets holds for a secret.
func (l *linker) plaintext(text string) string {
	if !json.Valid([]byte(text)) {
		return text
	}
	inner := linker{to: l.to, text: text}
	inner.value(span{text: text})
	return inner.result()
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
