package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/textfile/limit"
)

// CheckJSON returns an error, with name and the line, unless text is one JSON value in UTF-8 within
// the nesting limit.
func CheckJSON(name string, text []byte) error {
	fail := func(offset int, format string, args ...any) error {
		line := 1 + bytes.Count(text[:offset], []byte("\n"))
		return fmt.Errorf("%s:%d: %s", name, line, fmt.Sprintf(format, args...))
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return fmt.Errorf("%s is empty", name)
	}
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		at := bytes.IndexFunc(text, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		return fail(at, "this is not UTF-8 text; save the file as UTF-8, uncompressed")
	}
	if at := tooDeep(text); at >= 0 {
		return fail(at, "values are nested deeper than the limit of %d", limit.Nesting)
	}
	if gjson.ValidBytes(text) {
		return nil
	}
	// The standard decoder is slower, but says where and why.
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(text, new(json.RawMessage)), &syntax) {
		return fail(max(int(syntax.Offset)-1, 0), "not valid JSON: %v", syntax)
	}
	return fmt.Errorf("%s is not valid JSON", name)
}

// tooDeep is the offset of the first bracket past the nesting limit, or -1.
func tooDeep(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if depth++; depth > limit.Nesting {
				return i
			}
		case '}', ']':
			depth--
		}
	}
	return -1
}
