package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/fix/source"
)

func TestTextFromASchemaStaysText(t *testing.T) {
	assert.Equal(t, `"a\"\\\u{a}\u{2028}${b}"`, quote("a\"\\\n\u2028${b}", "`old`"))
	assert.Equal(t, `'it\'s'`, quote("it's", "'old'"))
	assert.Equal(t, `"a-b"`, key("a-b", "old"))
	assert.Equal(t, `["__proto__"]`, key("__proto__", "old"))
	assert.Equal(t, `?.["a-b"]?.c?.[0]`, onward(source.Placement{Path: []string{"x", "a-b", "c"}, InList: true}, "?.[0]"))

	mention := source.Mention{Target: source.Target{Path: []string{"Old"}}, Spans: []source.Span{{File: "a.ts"}}, Style: styleChain}
	assert.Empty(t, syntax{}.Mention(mention, source.Member{Path: []string{"New()"}}))
}
