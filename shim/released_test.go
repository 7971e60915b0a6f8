package shim_test

import (
	"context"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/migrate"
)

// releasedAt is the upgrader of a released binary with that schema version.
type releasedAt struct {
	migrator.None
	version int
}

func (r releasedAt) SchemaVersion(context.Context, resource.URN, migrate.State) (int, bool) {
	return r.version, true
}

func released(s *settings.Settings) { s.Upgrader = releasedAt{} }

func TestSecretThatAReleasedBinaryMovesIntoAnObject(t *testing.T) {
	const stored, want = `{'token':secret('a-long-credential')}`, `{'auth':secret({'token':'a-long-credential'})}`
	const upgraded = `{'auth':{'token':'a-long-credential'}}`
	r := start(t, &fake{cloud: &pulumirpc.ReadResponse{Id: "1", Properties: props(upgraded)}},
		func(s *settings.Settings) { s.Upgrader = releasedAt{version: 1} })
	s := step{inputs: `{}`, outputs: stored, news: upgraded}
	requireProps(t, want, r.update(s.diffRequest()))
	requireProps(t, want, r.read(s).GetProperties())
}

func TestReleasedBinaryGetsAKindOfValueThatWeDoNotKnow(t *testing.T) {
	const novel = `{'` + resource.SigKey + `':'novel'}`
	r := start(t, &fake{computed: []string{"data"}}, released)
	s := step{inputs: `{'a':1}`, outputs: `{'a':1,'data':` + novel + `}`, news: `{'a':2}`}
	requireProps(t, `{'a':2,'data':`+novel+`}`, r.update(r.checked(s)))
}

const notUTF8 = `{'` + resource.SigKey + `':'803fd3297a5875dc03ca845dda5d2a98','value':'/w=='}`

func TestRuleMovesAStringThatIsNotUTF8(t *testing.T) {
	r := start(t, &fake{}, released, rules(migrate.Rename("old", "new")))
	req := r.checked(step{inputs: `{'old':` + notUTF8 + `}`, news: `{'new':` + notUTF8 + `}`})
	requireStateOnly(t, r.diff(req))
	requireProps(t, `{'new':`+notUTF8+`}`, r.update(req))
}

func TestStringThatIsNotUTF8IsMarkedWhole(t *testing.T) {
	encoding := upgrading(func(m resource.PropertyMap) {
		m["data"].ObjectValue()["value"] = resource.NewProperty("/w==")
		delete(m, "key")
	})
	stored := `{'key':secret('hunter2'),'data':` + strings.Replace(notUTF8, "/w==", "/g==", 1) + `}`
	r := start(t, &fake{computed: []string{"data"}}, encoding)
	outputs := r.update(r.checked(step{inputs: `{}`, outputs: stored, news: `{}`}))
	requireProps(t, `{'data':secret(`+notUTF8+`),`+version1+`}`, outputs)
}

func TestSecretListOfAReleasedBinaryThatWritesNoDelta(t *testing.T) {
	r := start(t, &fake{computed: []string{"keys"}}, released)
	s := step{inputs: `{'a':1,'__defaults':[]}`, outputs: `{'a':1,'keys':secret(['hunter2'])}`, news: `{'a':2}`}
	requireProps(t, `{'a':2,'keys':secret(['hunter2'])}`, r.update(r.checked(s)))
}
