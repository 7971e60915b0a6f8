package yaml

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// A place is where a character of a scalar's value is written.
type place struct{ start, end int }

// align finds the place of each byte of a scalar's value, and the scalar's end. Every style of scalar keeps the characters
// that are not white space, in order, so those are matched. White space gets no place.
func (n *node) align() (places []place, end int, err error) {
	d := n.doc
	at := n.start
	if n.isQuoted() {
		at++
	} else if n.isBlockScalar() {
		at = d.lineEnd(at)
	}

	places = make([]place, len(n.Value))
	for i, wanted := range n.Value {
		for !isSpace(wanted) {
			r, size := n.character(at)
			if size == 0 || r != wanted && !isSpace(r) {
				return nil, 0, fmt.Errorf("%s:%d: this value is written in a way that cannot be edited", d.file, n.Line)
			}
			at += size
			if r == wanted {
				for j := range utf8.RuneLen(r) {
					places[i+j] = place{at - size, at}
				}
				break
			}
		}
	}

	switch {
	case n.isQuoted():
		for r, size := n.character(at); isSpace(r); r, size = n.character(at) {
			at += size
		}
		at++
	case n.isBlockScalar():
		at = d.lineEnd(at)
	}
	return places, min(at, len(d.text)), nil
}

var escape = regexp.MustCompile(`(?s)^\\(x..|u....|U........|.)`)

// character reads one character of a scalar, which may be escaped.
func (n *node) character(at int) (r rune, size int) {
	rest := n.doc.text[at:]
	if n.Style&yaml.SingleQuotedStyle != 0 && strings.HasPrefix(rest, "''") {
		return '\'', 2
	}
	if n.Style&yaml.DoubleQuotedStyle != 0 && strings.HasPrefix(rest, `\`) {
		written := escape.FindString(rest)
		var meant string
		if err := yaml.Unmarshal([]byte(`"`+written+`"`), &meant); err != nil || meant == "" {
			return ' ', len(written) // an escaped line break
		}
		r, _ = utf8.DecodeRuneInString(meant)
		return r, len(written)
	}
	return utf8.DecodeRuneInString(rest)
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || isBreak(r) }

var (
	plainText = regexp.MustCompile(`^[A-Za-z_]([\w./:-]*\w)?$`)
	// keywords are not strings to one YAML parser or another.
	keywords = []string{"true", "false", "null", "yes", "no", "on", "off", "y", "n"}
)

// quote writes a string in a scalar's style if that can hold it, and else as in JSON. The result fits in any context.
func quote(text string, style yaml.Style) string {
	isPrintable := !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
	switch {
	case style&yaml.SingleQuotedStyle != 0 && isPrintable:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case style&yaml.DoubleQuotedStyle == 0 && plainText.MatchString(text) && !slices.Contains(keywords, strings.ToLower(text)):
		return text
	}

	quoted := []byte{'"'}
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case !unicode.IsPrint(r) && r <= 0xFFFF:
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		default:
			quoted = utf8.AppendRune(quoted, r)
		}
	}
	return string(quoted) + `"`
}
