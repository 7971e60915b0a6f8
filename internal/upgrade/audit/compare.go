package audit

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

// A comparer takes a URN that has moved, and a reference to such a provider, for unchanged.
type comparer struct{ moved map[string]string }

func (c comparer) follow(urn string) string { return cmp.Or(c.moved[urn], urn) }

func (c comparer) same(before, after gjson.Result) bool {
	switch {
	case before.Raw == after.Raw:
		return true
	case before.IsObject() && after.IsObject():
		return len(c.differingKeys(before, after)) == 0
	case before.IsArray() && after.IsArray():
		return slices.EqualFunc(before.Array(), after.Array(), c.same)
	case before.Type != gjson.String || after.Type != gjson.String:
		return false
	}
	provider := max(strings.LastIndex(before.Str, resource.URNNameDelimiter), 0)
	return after.Str == c.follow(before.Str) || after.Str == c.follow(before.Str[:provider])+before.Str[provider:]
}

func (c comparer) differingKeys(before, after gjson.Result) []string {
	old, now := before.Map(), after.Map()
	keys := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return c.same(old[key], now[key]) })
}

func member(object gjson.Result, key string) gjson.Result { return object.Get(gjson.Escape(key)) }

// isStoredAs compares a value with its JSON, marks included. Of a file or a reference it sees only that it is one.
func isStoredAs(v resource.PropertyValue, text gjson.Result) bool {
	switch v := v.V.(type) {
	case nil:
		return text.Exists() && text.Type == gjson.Null
	case string, bool, float64:
		return v == text.Value() || member(text, resource.SigKey).Exists() && !isSecret(text)
	case json.Number:
		return string(v) == text.Raw
	case *resource.Secret:
		return isSecret(text) && isStoredAs(v.Element, gjson.Parse(text.Get("plaintext").Str))
	case []resource.PropertyValue:
		return text.IsArray() && slices.EqualFunc(v, text.Array(), isStoredAs)
	case resource.PropertyMap:
		fields := text.Map()
		isAsPlanned := func(key resource.PropertyKey) bool { return isStoredAs(v[key], fields[string(key)]) }
		return text.IsObject() && len(fields) == len(v) && !slices.ContainsFunc(v.StableKeys(), not(isAsPlanned))
	}
	return member(text, resource.SigKey).Exists() || hasUnknown(text)
}

func not[T any](test func(T) bool) func(T) bool { return func(v T) bool { return !test(v) } }

func isSecret(text gjson.Result) bool { return member(text, resource.SigKey).Str == resource.SecretSig }

func hasUnknown(text gjson.Result) bool { return strings.Contains(text.Raw, plugin.UnknownStringValue) }

// isBookkeeping matches a bridge's notes on names and types.
func isBookkeeping(key string) bool { return strings.HasPrefix(key, "__") }

// plainTexts lists the strings that are under no secret mark.
func plainTexts(text gjson.Result) (texts []string) {
	switch {
	case text.Type == gjson.String && text.Str != "":
		return []string{text.Str}
	case text.Type == gjson.JSON && !isSecret(text):
		text.ForEach(func(key, item gjson.Result) bool {
			if !isBookkeeping(key.Str) {
				texts = append(texts, plainTexts(item)...)
			}
			return true
		})
	}
	return texts
}

// secretTexts is the strings that a resource had only under a mark.
type secretTexts map[string]bool

func secretsOf(changes []plan.Change, entry gjson.Result) secretTexts {
	found := secretTexts{}
	for _, c := range changes {
		if !isBookkeeping(string(c.Key)) {
			found.add(c.From, false)
		}
	}
	if len(found) > 0 {
		for _, text := range plainTexts(entry) {
			delete(found, text)
		}
	}
	return found
}

func (s secretTexts) add(v resource.PropertyValue, isMarked bool) {
	switch v := v.V.(type) {
	case string:
		if isMarked {
			s[v] = true
		}
	case *resource.Secret:
		s.add(v.Element, true)
	case []resource.PropertyValue:
		for _, item := range v {
			s.add(item, isMarked)
		}
	case resource.PropertyMap:
		for key, field := range v {
			if !isBookkeeping(string(key)) {
				s.add(field, isMarked)
			}
		}
	}
}

func (s secretTexts) isShownIn(text gjson.Result) bool {
	return slices.ContainsFunc(plainTexts(text), func(plain string) bool { return s[plain] })
}
