package value

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// shortestFragment is the length from which one string inside another is taken for a copy and not
// for chance.
const shortestFragment = 4

// Secrets is the text of the strings, numbers and booleans that are under a secret mark.
type Secrets map[string]bool

// SecretsOf collects the secrets of the maps, bookkeeping aside.
func SecretsOf(sources ...resource.PropertyMap) Secrets {
	secrets := Secrets{}
	for _, m := range sources {
		eachScalar(resource.NewProperty(m), false, func(text string, secret bool) {
			if secret {
				secrets[text] = true
			}
		})
	}
	return secrets
}

func eachScalar(v resource.PropertyValue, secret bool, visit func(text string, secret bool)) {
	switch v := v.V.(type) {
	case *resource.Secret:
		eachScalar(v.Element, true, visit)
	case []resource.PropertyValue:
		for _, item := range v {
			eachScalar(item, secret, visit)
		}
	case resource.PropertyMap:
		for key, field := range v {
			if !IsReserved(key) {
				eachScalar(field, secret, visit)
			}
		}
	case string:
		if v != "" {
			visit(v, secret)
		}
	case float64:
		visit(strconv.FormatFloat(v, 'f', -1, 64), secret)
	case bool:
		visit(strconv.FormatBool(v), secret)
	}
}

// Redact replaces every secret in a message, also where it was quoted.
func (s Secrets) Redact(message string) string {
	longestFirst := slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range longestFirst {
		quoted := strconv.Quote(secret)
		pairs = append(pairs, quoted, `"[secret]"`)
		if isDistinctive(secret) {
			inJSON, _ := json.Marshal(secret) // a string
			pairs = append(pairs, secret, "[secret]", quoted[1:len(quoted)-1], "[secret]", string(inJSON[1:len(inJSON)-1]), "[secret]")
		}
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// reveals reports whether text is a secret, holds one, or is part of one.
func (s Secrets) reveals(text string) bool {
	if s[text] {
		return true
	}
	for secret := range s {
		if min(len(secret), len(text)) >= shortestFragment &&
			(strings.Contains(text, secret) || strings.Contains(secret, text)) {
			return true
		}
	}
	return false
}

// CopiedInto reports whether v holds a secret with no mark around it.
func (s Secrets) CopiedInto(v resource.PropertyValue) (found bool) {
	eachScalar(v, false, func(text string, marked bool) {
		for secret := range s {
			found = found || !marked && isDistinctive(secret) && strings.Contains(text, secret)
		}
	})
	return found
}

// Exposes reports whether a has a value in plain text that b has only under a secret mark. The two
// need not have the same shape.
func Exposes(a, b resource.PropertyValue) (found bool) {
	if !b.ContainsSecrets() {
		return false
	}
	plainInB := map[string]bool{}
	eachScalar(b, false, func(text string, marked bool) { plainInB[text] = plainInB[text] || !marked })
	eachScalar(a, false, func(text string, marked bool) {
		plain, inB := plainInB[text]
		found = found || !marked && inB && !plain
	})
	return found
}

// KeepMarks returns after with the secret marks that before has in the same places, and on any changed
// value that holds one of those secrets.
func KeepMarks(before, after resource.PropertyValue) resource.PropertyValue {
	return follow(markChangedLists(before, after), after, SecretsOf(resource.PropertyMap{"before": before}).CopiedInto)
}

// markChangedLists makes a list of before wholly secret if it holds a secret, and after has it changed
// and with no marks. It may be in another order, with a new secret.
func markChangedLists(before, after resource.PropertyValue) resource.PropertyValue {
	switch {
	case before.IsObject() && after.IsObject():
		fields := before.ObjectValue().Copy()
		for key, field := range fields {
			fields[key] = markChangedLists(field, after.ObjectValue()[key])
		}
		return resource.NewProperty(fields)
	case before.IsArray() && before.ContainsSecrets() && !after.ContainsSecrets() && !Equal(before, after):
		return resource.MakeSecret(before)
	}
	return before
}

func isDistinctive(secret string) bool {
	return len(secret) >= shortestFragment && secret != "true" && secret != "false"
}

// FollowSecrets marks the secrets of before in after, which code that we cannot see into made from
// before's plain values. What was secret under a name stays so. A changed value is secret if it
// reveals a secret; and if a secret is nowhere to be found, it may have been encoded, so every
// changed value is. The ID is never marked. Neither map is changed.
func FollowSecrets(before, after resource.PropertyMap) resource.PropertyMap {
	secrets := SecretsOf(before)
	missing := maps.Clone(secrets)
	eachScalar(resource.NewProperty(after), false, func(text string, _ bool) { delete(missing, text) })
	tainted := func(v resource.PropertyValue) bool {
		found := len(missing) > 0 && !IsBlank(v)
		eachScalar(v, false, func(text string, _ bool) { found = found || secrets.reveals(text) })
		return found
	}
	marked := follow(resource.NewProperty(before), resource.NewProperty(after), tainted).ObjectValue()
	// __meta changes with every upgrade, so only a copy of a secret counts there.
	if meta, has := after[MetaKey]; has {
		marked[MetaKey] = follow(before[MetaKey], meta, secrets.CopiedInto)
	}
	if delta, has := after[DeltaKey]; has {
		marked[DeltaKey] = markRawValues(delta)
	}
	if id, has := after[IDKey]; has && !before[IDKey].IsSecret() {
		marked[IDKey] = id
	}
	return marked
}

// markRawValues marks a delta's "replace" entries, as the bridge does. No other entry holds values.
func markRawValues(delta resource.PropertyValue) resource.PropertyValue {
	entry, isObject := delta.V.(resource.PropertyMap)
	if !isObject {
		return delta
	}
	if replace, _ := entry["replace"].V.(resource.PropertyMap); replace.HasValue("raw") {
		return resource.MakeSecret(delta)
	}
	marked := make(resource.PropertyMap, len(entry))
	for key, member := range entry {
		marked[key] = markRawValues(member)
	}
	return resource.NewProperty(marked)
}

func follow(before, after resource.PropertyValue, tainted func(resource.PropertyValue) bool) resource.PropertyValue {
	switch {
	case after.IsSecret():
		return after
	case before.IsSecret():
		return resource.MakeSecret(after)
	case before.IsObject() && after.IsObject() && !after.ObjectValue().HasValue(resource.SigKey): // a byte string has no parts
		fields := make(resource.PropertyMap, len(after.ObjectValue()))
		for key, field := range after.ObjectValue() {
			if !IsReserved(key) {
				field = follow(before.ObjectValue()[key], field, tainted)
			}
			fields[key] = field
		}
		return resource.NewProperty(fields)
	case before.IsArray() && after.IsArray() && len(before.ArrayValue()) == len(after.ArrayValue()):
		items := make([]resource.PropertyValue, len(after.ArrayValue()))
		for i, item := range after.ArrayValue() {
			items[i] = follow(before.ArrayValue()[i], item, tainted)
		}
		return resource.NewProperty(items)
	case before.ContainsSecrets(), !Equal(before, after) && tainted(after):
		return resource.MakeSecret(after)
	}
	return after
}
