package secrets

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// A trial takes one vault through some calls, as the engine would, and notes each leak in the answers.
type trial struct {
	t *testing.T
	vault
	provider        *process
	inputs, outputs resource.PropertyMap
	leaks           []string
	operations      int
}

// urn is another in each operation. One process plays them all, and must not recall the earlier ones.
func (r *trial) urn() resource.URN {
	return resource.NewURN("dev", "shop", "", acme.Token("vault"), fmt.Sprint(r.id, "-", r.operations))
}

// eachText visits the strings and keys of a value, and says whether each is under a secret mark.
func eachText(v resource.PropertyValue, marked bool, visit func(text string, marked bool)) {
	switch {
	case v.IsSecret():
		eachText(v.SecretValue().Element, true, visit)
	case v.IsString():
		visit(v.StringValue(), marked)
	case v.IsArray():
		for _, item := range v.ArrayValue() {
			eachText(item, marked, visit)
		}
	case v.IsObject():
		for key, field := range v.ObjectValue() {
			visit(string(key), marked)
			eachText(field, marked, visit)
		}
	}
}

// holds reports whether a value has a text under a secret mark, and whether it has it in the open.
func holds(v resource.PropertyValue, secret string) (marked, open bool) {
	eachText(v, false, func(text string, isMarked bool) {
		if strings.Contains(text, secret) {
			marked, open = marked || isMarked, open || !isMarked
		}
	})
	return marked, open
}

// inspect notes the leaks in one answer. Anything in it but a property map counts as plain text.
func (r *trial) inspect(call string, parts ...any) {
	for _, part := range parts {
		properties, isMap := part.(resource.PropertyMap)
		if !isMap {
			properties = resource.PropertyMap{"its text": resource.NewProperty(fmt.Sprintf("%+v", part))}
		}
		for _, key := range properties.StableKeys() {
			for _, secret := range r.secrets() {
				if _, open := holds(properties[key], secret); open {
					r.leaks = append(r.leaks, fmt.Sprintf("%s gives %s in %s: %v", call, secret, key, properties[key]))
				}
			}
		}
	}
}

func (r *trial) check(release acme.Release) (resource.PropertyMap, error) {
	r.operations++
	resp, err := r.provider.Check(r.t.Context(), plugin.CheckRequest{
		URN: r.urn(), Olds: r.inputs, News: r.program(release), RandomSeed: []byte(r.id),
	})
	r.inspect("Check", resp.Properties, resp.Failures, err)
	require.Empty(r.t, resp.Failures)
	return resp.Properties, err
}

func (r *trial) create(release acme.Release) error {
	inputs, err := r.check(release)
	require.NoError(r.t, err)
	resp, err := r.provider.Create(r.t.Context(), plugin.CreateRequest{URN: r.urn(), Properties: inputs})
	r.inputs, r.outputs = inputs, resp.Properties
	// The engine marks these by name, as the program's additionalSecretOutputs asks.
	for _, key := range []resource.PropertyKey{"issued", "credential"} {
		if v, has := r.outputs[key]; has {
			r.outputs[key] = resource.MakeSecret(v)
		}
	}
	r.inspect("Create", resp.ID, r.outputs, err)
	return err
}

// up gives the vault a note with the new release. It previews an update first, and stores a partial failure.
func (r *trial) up(note string) error {
	r.note = note
	for _, preview := range []bool{true, false} {
		inputs, err := r.check(acme.New)
		if err != nil {
			return err
		}
		diff, err := r.provider.Diff(r.t.Context(), plugin.DiffRequest{
			URN: r.urn(), ID: resource.ID(r.id), OldInputs: r.inputs, OldOutputs: r.outputs, NewInputs: inputs,
		})
		r.inspect("Diff", diff, err)
		if err != nil || diff.Changes == plugin.DiffNone {
			return err
		}
		require.False(r.t, diff.Replace())
		resp, err := r.provider.Update(r.t.Context(), plugin.UpdateRequest{
			URN: r.urn(), ID: resource.ID(r.id), OldInputs: r.inputs, OldOutputs: r.outputs, NewInputs: inputs,
			Preview: preview,
		})
		r.inspect(fmt.Sprintf("Update (preview: %t)", preview), resp.Properties, err)
		if !preview && len(resp.Properties) > 0 {
			r.inputs, r.outputs = inputs, resp.Properties
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *trial) refresh() error {
	r.operations++
	resp, err := r.provider.Read(r.t.Context(), plugin.ReadRequest{
		URN: r.urn(), ID: resource.ID(r.id), Inputs: r.inputs, State: r.outputs,
	})
	r.inspect("Read", resp.ID, resp.Inputs, resp.Outputs, err)
	if err == nil {
		r.inputs, r.outputs = resp.Inputs, resp.Outputs
	}
	return err
}

func (r *trial) delete() error {
	r.operations++
	_, err := r.provider.Delete(r.t.Context(), plugin.DeleteRequest{
		URN: r.urn(), ID: resource.ID(r.id), Inputs: r.inputs, Outputs: r.outputs,
	})
	r.inspect("Delete", err)
	return err
}

// lost lists the outputs that should hold a marked secret by now, and do not.
func (r *trial) lost() (keys []resource.PropertyKey) {
	for key, secret := range r.migratedOutputs() {
		if marked, _ := holds(r.outputs[key], secret); !marked {
			keys = append(keys, key)
		}
	}
	return keys
}
