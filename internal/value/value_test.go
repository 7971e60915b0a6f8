package value_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/value/testprops"
)

func TestComparisons(t *testing.T) {
	for _, c := range []struct {
		why, before, after string
		changed, news      bool
	}{
		{"marks do not count", `{'a':{'$secret':1}}`, `{'a':1}`, false, false},
		{"null is absent", `{}`, `{'a':null}`, false, false},
		{"bookkeeping does not count", `{'a':{'__defaults':['x']}}`, `{'a':{}}`, false, false},
		{"other keys with underscores do", `{'a':{'__x':1}}`, `{'a':{'__x':2}}`, true, true},
		{"a blank is no news", `{}`, `{'a':[]}`, true, false},
		{"nor is an attribute that left", `{'a':1}`, `{}`, true, false},
		{"a value that is blanked is", `{'a':'x'}`, `{'a':''}`, true, true},
		{"so is false", `{}`, `{'a':false}`, true, true},
		{"and another order", `{'a':[1,2]}`, `{'a':[2,1]}`, true, true},
	} {
		before, after := testprops.Parse(c.before), testprops.Parse(c.after)
		assert.Equal(t, c.changed, len(value.ChangedKeys(before, after)) > 0, c.why)
		assert.Equal(t, c.news, len(value.VisiblyChangedKeys(before, after)) > 0, c.why)
	}
}

func TestGetCarriesAMarkFromAround(t *testing.T) {
	m := testprops.Parse(`{'a':{'$secret':{'b':[1]}}}`)
	assert.Equal(t, resource.MakeSecret(resource.NewProperty(1.0)), value.Get(m, resource.PropertyPath{"a", "b", 0}))
	assert.True(t, value.Get(m, resource.PropertyPath{"a", "c"}).IsNull())
}
