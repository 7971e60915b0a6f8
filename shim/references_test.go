package shim_test

import (
	"strings"
	"testing"

	"github.com/stateshim/stateshim/migrate"
)

func wantsFullID(inputs map[string]any) bool {
	ref, given := inputs["ref"].(string)
	return given && !strings.HasPrefix(ref, "/things/")
}

func TestReferencesAreTranslated(t *testing.T) {
	for why, outputs := range map[string]string{
		"the target migrates in this run":       `{'id':'1'}`,
		"the target migrated in an earlier run": `{'id':'/things/1',` + version1 + `}`,
	} {
		bothWays(t, why, func(t *testing.T, start starter) {
			f := &fake{replaces: []string{"ref", "objectId"}, rejects: wantsFullID}
			r := start(t, f, prefixing("id"))
			r.diff(r.checked(step{inputs: `{}`, outputs: outputs, news: `{}`}))

			const old, want = `{'ref':secret('1'),'objectId':'1'}`, `{'ref':secret('/things/1'),'objectId':'1'}`
			req := r.checked(step{urn: otherURN, id: "d", inputs: old, news: old})
			requireProps(t, want, req.GetNews())
			requireStateOnly(t, r.diff(req))
			requireProps(t, want, r.update(req))
			f.requireNoCloudCall(t)
		})
	}
}

func TestRewriteRuleNeedsNoMemory(t *testing.T) {
	for _, news := range []string{`{'ref':'1'}`, `{'ref':'/things/1'}`} {
		r := start(t, &fake{replaces: []string{"ref"}, rejects: wantsFullID}, rules(migrate.Rewrite("ref", `\d+`, "/things/$0")))
		requireStateOnly(t, r.diff(r.checked(step{inputs: `{'ref':'1'}`, news: news})))
	}
}
