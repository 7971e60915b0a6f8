package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/operation/replacement"
	"github.com/stateshim/stateshim/internal/upgrade/plan"
	"github.com/stateshim/stateshim/internal/value"
)

var (
	planSources = map[plan.Source]Source{
		plan.Upgrader: FromUpgrader, plan.DeclaredRule: FromRule, plan.Reference: FromReference, plan.Schema: FromSchema,
		plan.Read: FromRead, plan.Hash: FromHash, plan.Guess: FromGuess, plan.NewVersion: FromNewVersion, plan.Consequence: FromConsequence,
	}
	authorSources = map[replacement.Author]Source{
		replacement.Program: FromProgram, replacement.Provider: FromNewVersion,
		replacement.Drift: FromDrift, replacement.Unknown: FromUnknown,
	}
)

const (
	hiddenValue  = `"[secret]"`
	unknownValue = "[unknown]"
)

// A shower writes values as JSON, without their secrets.
type shower struct{ redact func(string) string }

// show is nil for null. A value is hidden whole if it has a secret, or a copy of one.
func (s shower) show(v resource.PropertyValue) json.RawMessage {
	if value.IsNull(v) {
		return nil
	}
	if v.ContainsSecrets() {
		return json.RawMessage(hiddenValue)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value.ToJSON(presentable(v))) // it has only what JSON has
	shown := bytes.TrimSpace(text.Bytes())
	if s.redact(string(shown)) != string(shown) || s.redact(v.String()) != v.String() {
		return json.RawMessage(hiddenValue)
	}
	return shown
}

// presentable leaves out bookkeeping, and has a word for each value that JSON has none for.
func presentable(v resource.PropertyValue) resource.PropertyValue {
	switch inner := v.V.(type) {
	case nil, bool, string:
		return v
	case float64:
		if math.IsNaN(inner) || math.IsInf(inner, 0) {
			return resource.NewProperty(fmt.Sprint(inner))
		}
		return v
	case []resource.PropertyValue:
		items := make([]resource.PropertyValue, len(inner))
		for i, item := range inner {
			items[i] = presentable(item)
		}
		return resource.NewProperty(items)
	case resource.PropertyMap:
		fields := resource.PropertyMap{}
		for key, field := range inner {
			if !bridgestate.IsReserved(key) {
				fields[key] = presentable(field)
			}
		}
		return resource.NewProperty(fields)
	}
	if value.IsUnknown(v) {
		return resource.NewProperty(unknownValue)
	}
	return resource.NewProperty("[file or reference]")
}

// differences goes down through objects to what differs. It stops at a secret, whose keys are secret too.
func (s shower) differences(like Change, path resource.PropertyPath, from, to resource.PropertyValue) (all []Change) {
	if from.IsObject() && to.IsObject() {
		for _, key := range value.ChangedKeys(from.ObjectValue(), to.ObjectValue()) {
			at := append(slices.Clip(path), string(key))
			all = append(all, s.differences(like, at, from.ObjectValue()[key], to.ObjectValue()[key])...)
		}
		return all
	}
	like.Path = s.redact(value.PathString(path))
	like.From, like.To = s.show(from), s.show(to)
	if from.ContainsSecrets() && like.To != nil {
		like.To = json.RawMessage(hiddenValue)
	}
	if to.ContainsSecrets() && like.From != nil {
		like.From = json.RawMessage(hiddenValue)
	}
	return []Change{like}
}

// stored lists the changes to a resource's ID and properties that a person could see.
func (s shower) stored(changes []plan.Change) (all []Change) {
	for _, c := range changes {
		like := Change{Field: c.Field, Source: planSources[c.Source]}
		isProperty := (c.Field == plan.Inputs || c.Field == plan.Outputs) && !strings.HasPrefix(string(c.Key), "__")
		switch {
		case c.Field == plan.ID:
			if value.IsBlank(c.From) {
				c.From = resource.NewNullProperty()
			}
			all = append(all, s.differences(like, nil, c.From, c.To)...)
		case isProperty && !value.Equal(c.From, c.To) && (!value.IsBlank(c.From) || !value.IsBlank(c.To)):
			all = append(all, s.differences(like, resource.PropertyPath{string(c.Key)}, c.From, c.To)...)
		}
	}
	return all
}

// pending lists what a real change would do to the inputs.
func (s shower) pending(diff plan.Diff, authors map[resource.PropertyKey]replacement.Author) (all []Change) {
	for _, key := range slices.Sorted(maps.Keys(authors)) {
		like := Change{Field: plan.Inputs, Source: authorSources[authors[key]]}
		path := resource.PropertyPath{string(key)}
		from := diff.Sides.Outputs[key]
		if authors[key] == replacement.Program || value.IsNull(from) {
			from = diff.Sides.Inputs[key]
		}
		found := s.differences(like, path, from, diff.Sides.News[key])
		if len(found) == 0 {
			like.Path = value.PathString(path)
			found = []Change{like}
		}
		all = append(all, found...)
	}
	return all
}

func (s shower) edit(e plan.Edit) *Edit {
	edit := &Edit{Option: e.Option, From: s.redact(e.Old), To: s.redact(e.New), Value: s.show(e.Value)}
	if string(edit.Value) == hiddenValue {
		edit.Value = nil
	}
	return edit
}

// property is the top-level one that a change is in.
func (c Change) property() string {
	if roots := value.Roots([]string{c.Path}); len(roots) > 0 {
		return string(roots[0])
	}
	return c.Path
}

func isBlank(shown json.RawMessage) bool {
	return slices.Contains([]string{"", `""`, "[]", "{}"}, string(shown))
}
