package guard

import (
	"context"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/schema/pschema"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// differInUnstated reports whether two resources differ in a replacing input that both leave out, as when the
// provider chose each one's region. Only the schema tells such an input from an output that merely changes over time.
func (l *Layer) differInUnstated(ctx context.Context, urn resource.URN, a, b migrate.State) bool {
	unstated := resource.PropertyMap{}
	for _, key := range value.ChangedKeys(a.Outputs, b.Outputs) {
		x, y := a.Outputs[key], b.Outputs[key]
		// A Create that adopts an object may give it a new secret.
		if key == bridgestate.IDKey || value.IsBlank(x) || value.IsBlank(y) || x.ContainsSecrets() || y.ContainsSecrets() {
			continue
		}
		if !value.Equal(filledValue(a.Inputs[key], x, x), a.Inputs[key]) && l.isInput(ctx, l.entry(urn).Type, key) {
			unstated[key] = x
		}
	}
	if len(unstated) == 0 {
		return false
	}
	a.Inputs, b.Inputs = filled(a.Inputs, unstated, a.Outputs), filled(b.Inputs, unstated, b.Outputs)
	// A replacement is evidence only if the provider takes a resource's own outputs as its inputs.
	for _, state := range []migrate.State{a, b} {
		if stays, _ := l.becomes(ctx, urn, state, state.Inputs); !stays {
			return false
		}
	}
	same, err := l.eitherBecomes(ctx, urn, urn, a, b)
	return err == nil && !same
}

// schemaInputs has the inputs that the provider's schema does not call secret. It is read once, when first needed.
type schemaInputs struct {
	once sync.Once
	has  map[input]bool
}

type input struct {
	of  tokens.Type
	key resource.PropertyKey
}

func (l *Layer) isInput(ctx context.Context, token tokens.Type, key resource.PropertyKey) bool {
	l.inputs.once.Do(func() {
		resp, _ := l.provider.GetSchema(ctx, &pulumirpc.GetSchemaRequest{})
		spec, err := pschema.Parse([]byte(resp.GetSchema()))
		if err != nil {
			return // a provider need not have a schema
		}
		l.inputs.has = map[input]bool{}
		for name, res := range spec.Resources {
			for key, property := range res.InputProperties {
				l.inputs.has[input{tokens.Type(name), resource.PropertyKey(key)}] = !property.Secret
			}
		}
	})
	return l.inputs.has[input{token, key}]
}
