package facts_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/facts"
	"github.com/stateshim/stateshim/internal/fix/fixtest"
)

func inputsOf(t *testing.T, old, now, rules string) *facts.Node {
	t.Helper()
	const template = `{"name": "acme", "meta": {"moduleFormat": "(.*)(?:/[^/]*)"}, "resources": {
		"acme:s3/bucket:Bucket": {"inputProperties": {%s}, "properties": {"algorithm": {"type": "string"}}},
		"acme:s3/bucketVersioning:BucketVersioning": {}}}`
	u := fixtest.Upgrade{Old: fixtest.Schema(t, fmt.Sprintf(template, old)), New: fixtest.Schema(t, fmt.Sprintf(template, now))}
	if rules != "" {
		u.Rules = "{version: 1, resources: {'acme:s3/bucket:Bucket': {rules: [" + rules + "]}}}"
	}
	subject := u.Facts(t).Subject([]string{"s3", "Bucket"})
	require.NotNil(t, subject)
	return subject.Inputs
}

func TestAnInputIsDeadOnlyOnEvidence(t *testing.T) {
	for _, c := range []struct {
		name, notice string
		isDead       bool
	}{
		{"legacy", "This is now ignored.", true},
		{"legacy", "The API no longer supports it.", true},
		{"legacy", "The service doesn't support this anymore.", true},
		{"algorithm", "", true},
		{"legacy", "", false},
		{"legacy", "It will be removed.", false},
		{"legacy", "This is ignored. Use the policy resource instead.", false},
		{"versioning", "This is now ignored.", false},
	} {
		old := fmt.Sprintf(`%q: {"type": "string", "deprecationMessage": %q}`, c.name, c.notice)
		n := inputsOf(t, old, "", "").Inner[c.name]
		assert.Equal(t, c.isDead, n.Dead, "%+v", c)
		assert.Equal(t, c.isDead, n.Manual == nil, "%+v", c)
	}
}

func TestASplitNamesItsType(t *testing.T) {
	n := inputsOf(t, `"versioning": {"type": "boolean"}`, "", "").Inner["versioning"]
	assert.Equal(t, "acme:s3/bucketVersioning:BucketVersioning", n.Manual.SplitInto)
}

func TestARuleSettlesRivals(t *testing.T) {
	const old, now = `"name": {"type": "string"}`, `"dbName": {"type": "string"}, "hostName": {"type": "string"}`
	assert.NotNil(t, inputsOf(t, old, now, "").Inner["name"].Manual)

	n := inputsOf(t, old, now, "{rename: {from: name, to: dbName}}").Inner["name"]
	assert.Equal(t, []string{"dbName"}, n.To)
	assert.Nil(t, n.Manual)
	assert.False(t, n.Inferred)
}

func TestARulesPathHasTheEarlierRulesNames(t *testing.T) {
	const rules = "{rename: {from: a, to: list}}, {wrap: list}, {rename: {from: 'list[*].x', to: 'list[*].y'}}"
	n := inputsOf(t, "", "", rules).Inner["a"]
	assert.True(t, n.Wrap)
	assert.Equal(t, []string{"y"}, n.Inner["x"].To)
}

func TestARuleThatTestsAValueIsForAPerson(t *testing.T) {
	const rule = "{rename: {from: a, to: b}, when: {equals: {kind: disk}}}"
	assert.NotNil(t, inputsOf(t, "", "", rule).Inner["a"].Manual)
}

func TestAnInputCanBecomeRequiredUnderANewName(t *testing.T) {
	const template = `{"name": "acme", "resources": {"acme:index:Table": {"inputProperties": {%s}, "requiredInputs": [%s]}}}`
	u := fixtest.Upgrade{
		Old: fixtest.Schema(t, fmt.Sprintf(template, `"key": {"type": "string"}`, "")),
		New: fixtest.Schema(t, fmt.Sprintf(template, `"keys": {"type": "array", "items": {"type": "string"}}`, `"keys"`)),
	}
	wanted := u.Facts(t).Subject([]string{"Table"}).Inputs.Wanted
	require.Len(t, wanted, 1)
	assert.EqualValues(t, []any{"keys"}, wanted[0].Change.At)
}
