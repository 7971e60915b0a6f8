package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"
)

var base64Alphabets = []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding}

// encodings lists the usual other forms of a text.
func encodings(plain string) []string {
	forms := []string{hex.EncodeToString([]byte(plain)), url.QueryEscape(plain), url.PathEscape(plain)}
	for _, alphabet := range base64Alphabets {
		forms = append(forms, alphabet.EncodeToString([]byte(plain)))
	}
	return forms
}

// decodings lists what a text, or a word in it, would stand for in each of those forms. That also finds a secret that
// was encoded together with other text, as in "Basic dXNlcjpwYXNz".
func decodings(encoded string) (texts []string) {
	add := func(decoded []byte, err error) {
		if err == nil && string(decoded) != encoded {
			texts = append(texts, string(decoded))
		}
	}
	for _, unescape := range []func(string) (string, error){url.QueryUnescape, url.PathUnescape} {
		text, err := unescape(encoded)
		add([]byte(text), err)
	}
	for word := range strings.FieldsFuncSeq(encoded, func(r rune) bool { return strings.ContainsRune(" \t=:,;\"'", r) }) {
		add(hex.DecodeString(word))
		for _, alphabet := range base64Alphabets {
			add(alphabet.DecodeString(word))
		}
	}
	return texts
}

// isWholeIn reports whether a text holds a secret string that is too long to be there by chance.
func (s Set) isWholeIn(decoded string) bool {
	for secret, k := range s {
		if k == text && len(secret) >= shortestFragment && strings.Contains(decoded, secret) {
			return true
		}
	}
	return false
}
