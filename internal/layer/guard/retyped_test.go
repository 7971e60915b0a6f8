package guard_test

import (
	"context"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/layer/guard"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rule/ruleset"
)

// adopter creates every resource with one ID.
type adopter struct {
	*disks
	id string
}

func (a adopter) Create(context.Context, *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return &pulumirpc.CreateResponse{Id: a.id}, nil
}

func TestDeleteOfAnIDThatAnotherTypeWasCreatedWith(t *testing.T) {
	const move = `{from: "old", to: "new", type: "other:index:Volume", when: {type: "acme:index:Disk"}}`
	const secret = `{'name':{'4dabf18193072939515e22adb298388d':'1b47061264138c4ac30d75fd1eb44270','value':'mail'}}`
	for why, c := range map[string]struct{ created, deleted, engine, inputs, want string }{
		"another provider made it": {"mail", "mail", "one", `{}`, move},
		"the ID is a secret":       {"mail", "mail", "one", secret, `has the ID "[secret]"`},
		"another ID":               {"post", "mail", "one", `{}`, ""},
		"another operation":        {"mail", "mail", "two", `{}`, ""},
		"a placeholder":            {"missing ID", "missing ID", "one", `{}`, ""},
	} {
		all, provider := &operation.Registry{}, adopter{&disks{}, c.created}
		join := func(engine string) *guard.Layer {
			p := &operation.Process{}
			p.Rules.Store(&ruleset.Index{})
			all.Join(p, engine)
			return guard.New(p, provider, provider, guard.Unmigrated{})
		}
		_, err := join(c.engine).Create(t.Context(),
			&pulumirpc.CreateRequest{Urn: "urn:pulumi:dev::app::other:index:Volume::new"})
		require.NoError(t, err)
		_, err = join("one").Delete(t.Context(),
			&pulumirpc.DeleteRequest{Urn: urn + "old", Id: c.deleted, OldInputs: props(c.inputs)})
		require.Equal(t, c.want == "", provider.deleted, why)
		if c.want == "" {
			require.NoError(t, err, why)
		} else {
			require.ErrorContains(t, err, c.want, why)
		}
	}
}
