package python

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/fix/source"
)

func TestTextFromASchemaStaysText(t *testing.T) {
	assert.Equal(t, `"a'\"\n\\"`, quoted("a'\"\n\\", `'like'`))
	assert.Regexp(t, identifier, Spell("1a=print(1),b\n"))

	at := source.Span{File: "a.py", End: 4}
	m := source.Mention{Target: source.Target{Path: []string{"Site"}}, Spans: []source.Span{at}, Style: styleAttribute}
	assert.Empty(t, syntax{}.Mention(m, source.Member{Path: []string{"Site;print(1)"}}))
}
