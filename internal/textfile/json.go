package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/stateshim/stateshim/internal/textfile/limit"
)

// CheckJSON returns an error, with name and the line, unless text is one JSON value within the nesting limit.
func CheckJSON(name string, text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return fmt.Errorf("%s is empty", name)
	}
	if at := tooDeep(text); at >= 0 {
		return fmt.Errorf("%s:%d: values are nested deeper than the limit of %d",
			name, lineAfter(text[:at]), limit.Nesting)
	}
	if json.Valid(text) {
		return nil
	}
	// Only Unmarshal says where and why.
	err := json.Unmarshal(text, new(json.RawMessage))
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		name = fmt.Sprintf("%s:%d", name, lineAfter(text[:max(syntax.Offset-1, 0)]))
	}
	return fmt.Errorf("%s: not valid JSON: %w; the file must be plain JSON, saved as UTF-8", name, err)
}

// tooDeep is the offset of the first bracket past the nesting limit, or -1. The limit in encoding/json is ten times
// ours, and cannot be set.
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
			depth++
			if depth > limit.Nesting {
				return i
			}
		case '}', ']':
			depth--
		}
	}
	return -1
}
