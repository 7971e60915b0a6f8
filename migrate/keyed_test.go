package migrate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/value/testprops"
	m "github.com/stateshim/stateshim/migrate"
)

func applyTo(outputs string, all ...m.Rule) (m.State, error) {
	return m.Resource{Rules: all}.Apply(m.State{Outputs: testprops.Parse(outputs)})
}

func TestKeyByAndKeys(t *testing.T) {
	t.Parallel()
	keyBy, keys := m.KeyBy("l", "k"), m.Keys("l")
	for _, c := range []struct {
		why      string
		rule     m.Rule
		from, to string
	}{
		{"the key leaves the object", keyBy, `{'l':[{'k':'a','v':1},{'k':80}]}`, `{'l':{'a':{'v':1},'80':{}}}`},
		{"and its defaults", keyBy, `{'l':[{'k':'a','__defaults':['k']}]}`, `{'l':{'a':{'__defaults':[]}}}`},
		{"an empty list", keyBy, `{'l':[]}`, `{'l':{}}`},
		{"an unknown key", keyBy, `{'l':[{'k':'a'},{'k':'$unknown'}]}`, `{'l':[{'k':'a'},{'k':'$unknown'}]}`},
		{"a secret key", keyBy, `{'l':[{'k':{'$secret':'a'}}]}`, `{'l':{'$secret':{'a':{}}}}`},
		{"a secret item", keyBy, `{'l':[{'$secret':{'k':'a'}}]}`, `{'l':{'$secret':{'a':{'$secret':{}}}}}`},
		{"a secret list", keyBy, `{'l':{'$secret':[{'k':'a'}]}}`, `{'l':{'$secret':{'a':{}}}}`},
		{"a secret value", keyBy, `{'l':[{'k':'a','v':{'$secret':1}}]}`, `{'l':{'a':{'v':{'$secret':1}}}}`},
		{"keys are sorted", keys, `{'l':{'b':1,'a':{},'__defaults':[]}}`, `{'l':['a','b']}`},
		{"an empty map", keys, `{'l':{}}`, `{'l':[]}`},
		{"a secret map", keys, `{'l':{'$secret':{'a':1}}}`, `{'l':{'$secret':['a']}}`},
	} {
		t.Run(c.why, func(t *testing.T) {
			t.Parallel()
			for _, from := range []string{c.from, c.to} {
				got, err := applyTo(from, c.rule)
				require.NoError(t, err)
				requireProps(t, c.to, got.Outputs)
			}
		})
	}
}

func TestKeyByLosesNothing(t *testing.T) {
	t.Parallel()
	for from, want := range map[string]string{
		`{'l':[{'k':'hunter2'},{'k':'hunter2'}]}`: "the k of item 1 repeats an earlier one",
		`{'l':[{'v':'hunter2'}]}`:                 "the k of item 0 is missing",
		`{'l':['hunter2']}`:                       "the k of item 0 is missing",
		`{'l':[{'k':['hunter2']}]}`:               "is no key",
		`{'l':[{'k':'__defaults'}]}`:              "reserves",
	} {
		_, err := applyTo(from, m.KeyBy("l", "k"))
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "hunter2")
	}
	_, err := applyTo(`{}`, m.Rename("a", "l").Keep(), m.Keys("l"))
	require.ErrorContains(t, err, "remove `keep`")
}
