package shim

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/settings"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/internal/wire"
)

// The engine restores secret marks by name. This file has the marks that it would miss because a
// value has moved.

// exposedKeys lists the stored outputs that have in plain text what migrating makes secret.
func exposedKeys(stored, migrated resource.PropertyMap) []resource.PropertyKey {
	return slices.DeleteFunc(migrated.StableKeys(), func(key resource.PropertyKey) bool {
		old, now := stored[key], migrated[key]
		firstMark := !value.IsBlank(old) && !old.ContainsSecrets() && now.ContainsSecrets()
		return value.IsReserved(key) || !firstMark && !value.Exposes(old, now)
	})
}

// markNewSecrets marks the outputs of a state-only update. An input may have become secret in this
// very run, and was still plain when migrating copied it.
func (p *plan) markNewSecrets(encoded *structpb.Struct) *structpb.Struct {
	encoded = wire.Mark(encoded, p.req.GetNews())
	secrets := secretsBeyond(p.news, p.storedOutputs)
	if len(secrets) == 0 {
		return encoded
	}
	return edited(encoded, func(outputs resource.PropertyMap) resource.PropertyMap {
		for _, key := range value.ChangedKeys(p.storedOutputs, p.outputs) {
			if key != value.IDKey && secrets.CopiedInto(outputs[key]) {
				outputs[key] = resource.MakeSecret(outputs[key])
			}
		}
		return outputs
	})
}

// keepSecret marks the outputs of a real update that may have been secret under another name, which
// the program may still list in additionalSecretOutputs. Marks that came from inputs follow those.
func (c *call) keepSecret(p *plan, outputs resource.PropertyMap) resource.PropertyMap {
	inputs := p.oldInputs
	if inputs == nil {
		inputs, _ = wire.Decode(p.stored.inputs) // without them, more stays secret
	}
	for key, old := range p.migration.outputs {
		v, present := outputs[key]
		if !present || value.IsReserved(key) || !old.ContainsSecrets() {
			continue
		}
		fromInput := inputs[key].ContainsSecrets() && len(secretsBeyond(resource.PropertyMap{key: old}, resource.PropertyMap{key: inputs[key]})) == 0
		outlivesInput := p.req.GetNews().GetFields()[string(key)] == nil && !value.IsBlank(v)
		if (!fromInput || outlivesInput) && c.mayHaveMoved(p, key) {
			outputs[key] = value.KeepMarks(old, v)
		}
	}
	return outputs
}

// mayHaveMoved reports whether a secret output may have got its mark from migrating, now or in an earlier run.
func (c *call) mayHaveMoved(p *plan, key resource.PropertyKey) bool {
	stored, path := p.storedOutputs[key], rule.Path{string(key)}
	if !stored.ContainsSecrets() || value.Exposes(stored, p.migration.outputs[key]) || c.entry.Rules.MovesTo(path) || p.rules.MovesTo(path) {
		return true
	}
	// An upgrader or a hook can move anything. The bridge renames a list that becomes its element, or the reverse.
	if hooks, ok := c.Upgrader.(settings.HookReporter); ok && hooks.HasHooks(c.entry.Type) {
		return true
	}
	version := c.schemaVersion(c.entry.Type)
	if c.Probe != nil && (isBridged(p.stored.outputs) || p.stored.inputs.GetFields()[value.DefaultsKey] != nil) {
		version = c.probedVersion()
	}
	content, whole := value.Unwrap(stored)
	return version != nil && (*version > 0 || whole && (content.IsArray() || content.IsObject()))
}

func isBridged(outputs *structpb.Struct) bool {
	return outputs.GetFields()[value.MetaKey] != nil || outputs.GetFields()[value.DeltaKey] != nil
}

// secretsBeyond collects the secrets of m that known does not have.
func secretsBeyond(m, known resource.PropertyMap) value.Secrets {
	secrets := value.SecretsOf(m)
	if len(secrets) > 0 {
		for secret := range value.SecretsOf(known) {
			delete(secrets, secret)
		}
	}
	return secrets
}

// movedSecrets picks, from the encoded outputs, those that migrating changed. A provider derives the
// inputs that it reads from outputs, under names that the stored inputs may not have.
func (m *migration) movedSecrets(outputs *structpb.Struct) *structpb.Struct {
	moved := map[string]*structpb.Value{}
	for _, key := range value.ChangedKeys(m.storedOutputs, m.outputs) {
		moved[string(key)] = outputs.GetFields()[string(key)]
	}
	return &structpb.Struct{Fields: moved}
}

// markUpgraded follows the secrets of sent into the outputs that a released binary made from it. Its
// upgraders run inside the call, and may move a secret to any path.
func (c *call) markUpgraded(outputs, sent *structpb.Struct) *structpb.Struct {
	if c.Probe == nil || outputs == nil || !wire.HasSecrets(structpb.NewStructValue(sent)) {
		return outputs
	}
	outputs = wire.MarkRenamed(outputs, sent)
	if !isBridged(sent) || !c.isBehind(sent) {
		return outputs
	}
	before, _ := wire.Decode(sent) // the provider has accepted it
	return edited(outputs, func(after resource.PropertyMap) resource.PropertyMap { return value.FollowSecrets(before, after) })
}
