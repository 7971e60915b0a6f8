package checks

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/ruleset/pschema"
	"github.com/stateshim/stateshim/internal/ruleset/ruletext"
	"github.com/stateshim/stateshim/internal/textfile"
	"github.com/stateshim/stateshim/internal/value"
)

const adjustAdvice = "if a made-up value is to blame, correct it with Generator.Adjust, or export with --show-secrets"

func (t *trial) explainMisfit(m *pschema.Misfit, side rule.Side) Finding {
	path, have := value.PathString(m.Path), value.TypeOf(m.Value)
	finding := Finding{Path: path, Problem: fmt.Sprintf("the migrated %s have the type %s here, and the schema has %s", side, have, m.Want)}
	if m.Want == "" {
		finding.Problem = fmt.Sprintf("the migrated %s have this property, and the schema does not", side)
	}
	// An upgrader that moved the output has left the input behind.
	if root := rule.Root(m.Path); side == rule.Inputs && len(m.Path) == 1 {
		if moved := t.upgradedTo(root); moved != "" {
			finding.Rule = fmt.Sprintf("{%s, only: inputs, when: {is: {%s: %s}}}", ruletext.Rename(path, string(moved)), ruletext.Quote(path), have)
			return finding
		}
	}
	if m.Want != "" {
		if finding.Rule = ruletext.Reshape(path, have, m.Want); finding.Rule == "" {
			finding.Advice = "a `rename` with a `when` can move the value into or out of an object; otherwise write a Go function"
		}
		return finding
	}
	var free []string
	for name := range m.Siblings {
		if key := resource.PropertyKey(name); value.IsNull(m.Beside[key]) && !t.stored.Declared[key] {
			free = append(free, name)
		}
	}
	old := fmt.Sprint(m.Path[len(m.Path)-1])
	name := textfile.Nearest(old, slices.Values(free))
	want := pschema.TypeOf(t.spec, m.Siblings[name].TypeSpec)
	if related := bridgestate.IsPluralOf(name, old) || bridgestate.IsPluralOf(old, name); name == "" || !related && want != have {
		finding.Rule = "drop: " + ruletext.Quote(path)
		return finding
	}
	to := value.PathString(append(slices.Clone(m.Path[:len(m.Path)-1]), name))
	finding.Rule = strings.TrimSpace(ruletext.Rename(path, to) + "\n" + ruletext.Reshape(to, have, want))
	finding.Advice = fmt.Sprintf("or, if the two are unrelated, `drop: %s`", ruletext.Quote(path))
	return finding
}

// upgradedTo is the input that the provider's upgraders have moved an output to, if any.
func (t *trial) upgradedTo(old resource.PropertyKey) resource.PropertyKey {
	outputs := t.migratedOutputs()
	for _, key := range value.NewsKeys(t.stored.Outputs, outputs) {
		_, isInput := t.spec.Resources[string(t.urn.Type())].InputProperties[string(key)]
		if isInput && key != old && !value.IsBlank(outputs[key]) && value.Equal(outputs[key], t.stored.Outputs[old]) {
			return key
		}
	}
	return ""
}

// lostOutputLike finds the stored output that has left the schema, is nowhere in the result, and could
// most likely have become key.
func (t *trial) lostOutputLike(key resource.PropertyKey) resource.PropertyKey {
	properties := t.spec.Resources[string(t.urn.Type())].Properties
	ruled, _ := t.rules.Lookup(t.urn.Type()).Rules.Apply(rule.Outputs, t.stored.Outputs, rule.Context{})
	var lost []resource.PropertyKey
	for old, v := range ruled.Properties {
		_, known := properties[string(old)]
		elsewhere := func(other resource.PropertyKey) bool { return other != old && value.Equal(t.result.Outputs[other], v) }
		if !known && old != bridgestate.IDKey && !bridgestate.IsReserved(old) && !value.IsBlank(v) &&
			value.TypeOf(v) == pschema.TypeOf(t.spec, properties[string(key)].TypeSpec) &&
			!slices.ContainsFunc(value.NewsKeys(t.stored.Outputs, t.result.Outputs), elsewhere) {
			lost = append(lost, old)
		}
	}
	return textfile.Nearest(key, slices.Values(lost))
}

// explainChange proposes the rule that would make state agree with the checked inputs under a key.
func (t *trial) explainChange(key resource.PropertyKey) Finding {
	if cause := t.findings[InputsAccepted]; cause != nil && cause.Rule != "" {
		return Finding{Rule: cause.Rule}
	}
	have, want := t.result.Outputs[key], t.result.Inputs[key]
	haveText, _ := have.V.(string)
	wantText, _ := want.V.(string)
	switch {
	case value.IsNull(have) && t.lostOutputLike(key) != "":
		return Finding{Rule: ruletext.Rename(string(t.lostOutputLike(key)), string(key))}
	case have.ContainsSecrets() || want.ContainsSecrets() || value.IsNull(want):
	case value.IsNull(have):
		return Finding{Rule: fmt.Sprintf("default: {path: %s, value: %s}", ruletext.Quote(string(key)), masked(want))}
	case haveText != wantText && strings.EqualFold(haveText, wantText):
		return Finding{Rule: fmt.Sprintf("enum: {path: %s, values: [%s]}", ruletext.Quote(string(key)), ruletext.Quote(wantText))}
	case haveText != "" && haveText != wantText && strings.Contains(wantText, haveText):
		return Finding{Rule: rewriteRule(string(key), haveText, wantText)}
	}
	return Finding{Advice: "the migrated output differs from the checked input; a `set` or `rewrite` rule can make them agree"}
}

func (t *trial) explainError(message string) Finding {
	finding := Finding{Path: mentioned(message, t.stored.Outputs), Problem: message}
	rules := t.rules.Lookup(t.urn.Type()).Rules
	switch {
	case strings.Contains(message, "newer than this provider's"):
		finding.Path = bridgestate.MetaKey
		finding.Rule = fmt.Sprintf("{schemaVersion: %d, when: {schemaVersion: newer}}", t.schemaVersion(t.urn.Type()))
	case t.schemaVersion(t.urn.Type()) > 0 && slices.ContainsFunc(rules, func(r rule.Rule) bool { return r.Kind == rule.Rewrite && rule.Root(r.Path) == bridgestate.IDKey }):
		finding.Path = bridgestate.IDKey
		finding.Advice = "if the upgrader changes the ID too, remove the `rewrite` rule on id"
	case t.stored.MadeUp:
		finding.Advice = adjustAdvice
	}
	return finding
}

// mentioned finds the longest name of a property that a message holds. Providers seldom say otherwise.
func mentioned(message string, m resource.PropertyMap) string {
	found := ""
	for _, word := range regexp.MustCompile(`\w+`).FindAllString(message, -1) {
		if _, has := m[resource.PropertyKey(word)]; has && len(word) > len(found) {
			found = word
		}
	}
	return found
}

// masked writes a value or a map as JSON, with no secret in it.
func masked[T resource.PropertyValue | resource.PropertyMap](shown T) string {
	v, isValue := any(shown).(resource.PropertyValue)
	if !isValue {
		v = resource.NewProperty(any(shown).(resource.PropertyMap))
	}
	text, err := json.Marshal(v.MapRepl(nil, func(v resource.PropertyValue) (any, bool) {
		if v.IsArray() && len(v.ArrayValue()) == 0 {
			return []any{}, true
		}
		return "[secret]", v.IsSecret()
	}))
	if err != nil {
		return v.RedactSecrets()
	}
	return string(text)
}
