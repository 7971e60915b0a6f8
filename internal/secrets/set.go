// Package secrets keeps what was secret from reaching state or a message in plain text.
//
// The engine restores secret marks by name, so it misses a value that has moved. Three things here make up for
// that. The [Adapter] shows the marks to the shim. [Follow] finds secrets in the results of upgraders and Go rules.
// And all state leaves for the engine through an [Exit].
package secrets

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// A kind is what a piece of text is in the value that has it. The later kinds say more.
type kind int

const (
	boolean kind = iota + 1
	mapKey
	number
	text
)

// Shorter text than this turns up inside other text by chance.
const (
	shortestToken    = 3
	shortestFragment = 4
)

// A Set is all the text that is under a secret mark: strings, numbers, booleans and the keys of maps.
type Set map[string]kind

// Of collects the secrets of the maps.
func Of(sources ...resource.PropertyMap) Set {
	s := Set{}
	for _, m := range sources {
		s.add(resource.NewProperty(m))
	}
	return s
}

// OfConfig is [Of] for config, in which a secret object is JSON text. A provider may quote any value in that.
func OfConfig(config resource.PropertyMap) Set {
	s := Of(config)
	for secret := range maps.Clone(s) {
		if inner, err := value.FromJSON([]byte(secret)); err == nil && (inner.IsObject() || inner.IsArray()) {
			maps.Copy(s, Set{}.add(resource.MakeSecret(inner)).filter(func(_ string, k kind) bool { return k == text }))
		}
	}
	return s
}

func (s Set) add(v resource.PropertyValue) Set {
	eachText(v, false, func(piece string, k kind, marked bool) {
		if marked {
			s[piece] = max(s[piece], k)
		}
	})
	return s
}

// without returns the secrets of s that known does not have.
func (s Set) without(known Set) Set {
	return s.filter(func(secret string, _ kind) bool { return known[secret] == 0 })
}

func (s Set) filter(keep func(string, kind) bool) Set {
	kept := maps.Clone(s)
	maps.DeleteFunc(kept, func(secret string, k kind) bool { return !keep(secret, k) })
	return kept
}

// Values leaves out the keys and booleans, which unrelated values often have too.
func (s Set) Values() Set { return s.filter(func(_ string, k kind) bool { return k >= number }) }

// eachText visits the text in v, bookkeeping aside.
func eachText(v resource.PropertyValue, marked bool, visit func(piece string, k kind, marked bool)) {
	switch v := v.V.(type) {
	case *resource.Secret:
		eachText(v.Element, true, visit)
	case []resource.PropertyValue:
		for _, item := range v {
			eachText(item, marked, visit)
		}
	case resource.PropertyMap:
		for key, field := range v {
			if !bridgestate.IsReserved(key) && key != resource.SigKey {
				visit(string(key), mapKey, marked)
				eachText(field, marked, visit)
			}
		}
	case string:
		if v != "" {
			visit(v, text, marked)
		}
	case float64:
		visit(strconv.FormatFloat(v, 'f', -1, 64), number, marked)
	case bool:
		visit(strconv.FormatBool(v), boolean, marked)
	}
}

// reveals is the one definition of a copy: piece is a secret, holds one, or is a good part of one.
func (s Set) reveals(piece string, k kind) bool {
	if s[piece] != 0 {
		return true
	}
	if k == text && len(s) > 0 && slices.ContainsFunc(decodings(piece), s.isWholeIn) {
		return true
	}
	for secret, secretKind := range s {
		switch {
		case k == boolean || secretKind == boolean:
		case k == mapKey && secretKind == mapKey: // names of fields resemble each other
		case strings.Contains(piece, secret) && (len(secret) >= shortestToken || secretKind == text && k == text):
			return true
		case k != mapKey && secretKind != mapKey && len(piece) >= shortestFragment && strings.Contains(secret, piece):
			return true
		}
	}
	return false
}

// ShownIn reports whether v has a copy of a secret with no mark around it.
func (s Set) ShownIn(v resource.PropertyValue) (found bool) {
	if len(s) > 0 {
		eachText(v, false, func(piece string, k kind, marked bool) { found = found || !marked && s.reveals(piece, k) })
	}
	return found
}

// NewInID reports whether a changed ID holds a secret that the old one did not. An ID cannot be marked, so a match
// fails the migration. To avoid false matches, a short secret counts only as a whole word.
func (s Set) NewInID(old, id string) bool {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	const shortestInsideAWord = 6
	for secret, k := range s {
		if k == boolean || len(secret) < shortestToken || !strings.Contains(id, secret) ||
			strings.Contains(old, secret) {
			continue
		}
		whole := strings.ContainsFunc(secret, isSeparator) ||
			slices.Contains(strings.FieldsFunc(id, isSeparator), secret)
		if whole || len(secret) >= shortestInsideAWord && k != mapKey {
			return true
		}
	}
	return false
}

// Redact replaces every secret in a message, also where it was quoted.
func (s Set) Redact(message string) string { return s.Redactor()(message) }

// Redactor is [Set.Redact] for many messages.
func (s Set) Redactor() func(message string) string {
	longestFirst := slices.SortedFunc(maps.Keys(s), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range longestFirst {
		quoted := strconv.Quote(secret)
		pairs = append(pairs, quoted, `"[secret]"`)
		if s[secret] != boolean && len(secret) >= shortestToken {
			inJSON, _ := json.Marshal(secret) // a string
			forms := []string{secret, quoted[1 : len(quoted)-1], string(inJSON[1 : len(inJSON)-1])}
			if s[secret] == text && len(secret) >= shortestFragment {
				forms = append(forms, encodings(secret)...)
			}
			for _, form := range forms {
				pairs = append(pairs, form, "[secret]")
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace
}

// Exposes reports whether a has a value in plain text that b has only under a secret mark. The two
// need not have the same shape.
func Exposes(a, b resource.PropertyValue) (found bool) {
	if !b.ContainsSecrets() {
		return false
	}
	plainInB := map[string]bool{}
	eachText(b, false, func(piece string, k kind, marked bool) {
		if k != mapKey {
			plainInB[piece] = plainInB[piece] || !marked
		}
	})
	eachText(a, false, func(piece string, k kind, marked bool) {
		plain, inB := plainInB[piece]
		found = found || k != mapKey && !marked && inB && !plain
	})
	return found
}

// ExposedKeys lists the stored outputs that have in plain text what migrating makes secret.
func ExposedKeys(stored, migrated resource.PropertyMap) []resource.PropertyKey {
	return slices.DeleteFunc(migrated.StableKeys(), func(key resource.PropertyKey) bool {
		old, now := stored[key], migrated[key]
		firstMark := !value.IsBlank(old) && !old.ContainsSecrets() && now.ContainsSecrets()
		return bridgestate.IsReserved(key) || !firstMark && !Exposes(old, now)
	})
}
