package checks

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/value"
)

// sealed is what providertest records in place of a secret of any type. Ciphertext is read as the same.
const sealed = "REDACTED BY PROVIDERTEST"

func isSealed(text string) bool { return text == sealed }

// withStandIns replaces each sealed value, and keeps the real ones beside it. An output gets its input's value.
func withStandIns(k *Kit, s Stored) Stored {
	t := newTarget(k, s, nil)
	_, hadDelta := s.Outputs[bridgestate.DeltaKey]
	deltaHolds := len(value.Strings(resource.PropertyMap{"delta": s.Outputs[bridgestate.DeltaKey]}, isSealed)) == 0
	s.Inputs, s.sealedInputs = unseal(t, s.Inputs, nil)
	s.Outputs, s.sealedOutputs = unseal(t, s.Outputs, s.Inputs)
	for _, path := range s.sealedOutputs {
		// A delta describes the items of a list or an object.
		standIn, _ := value.Unwrap(value.Get(s.Outputs, path))
		deltaHolds = deltaHolds && !standIn.IsArray() && !standIn.IsObject()
	}
	if hadDelta && !deltaHolds {
		bridgestate.DropDelta(s.Outputs, 0)
	}
	return s
}

// unseal takes each stand-in from the same path in like, or else makes one up. It returns their paths, last first.
func unseal(t target, m, like resource.PropertyMap) (_ resource.PropertyMap, paths []rule.Path) {
	for _, leaf := range slices.Backward(value.Strings(m, isSealed)) {
		paths = append(paths, leaf.Path)
	}
	replace := func(path rule.Path, v resource.PropertyValue) resource.PropertyValue {
		if v.V != sealed || bridgestate.IsReserved(rule.Root(path)) {
			return v
		}
		standIn, _ := value.Unwrap(withoutBookkeeping(value.Get(like, path)))
		if standIn.IsNull() {
			property, found := t.schema.property(path)
			if !found {
				property, _ = t.schema.property(t.declaredRules().Move(path))
			}
			name, _ := path[len(path)-1].(string)
			standIn = newGenerator(t.kit.spec, 0, value.PathString(path)).value(name, property.TypeSpec, 0)
		}
		if value.Get(m, path).IsSecret() {
			return standIn
		}
		return resource.MakeSecret(standIn)
	}
	return value.Map(resource.NewProperty(m), replace).ObjectValue(), paths
}

// withoutBookkeeping is an input as an output has it.
func withoutBookkeeping(v resource.PropertyValue) resource.PropertyValue {
	return withoutFields(v, func(_ resource.PropertyMap, key resource.PropertyKey) bool {
		return bridgestate.IsReserved(key)
	})
}

func (s Stored) standIns() []rule.Path { return slices.Concat(s.sealedInputs, s.sealedOutputs) }

func blameStandIns(t trial) trial {
	t.findings = t.findings.blaming(byStandIn, func(f Finding) bool { return comesFromStandIn(t, f) })
	return t
}

// comesFromStandIn holds for a symptom that is at one, goes away without them, or is an error that changes with them.
func comesFromStandIn(t trial, f Finding) bool {
	paths := t.stored.standIns()
	if f.Check == InputsAccepted {
		paths = t.stored.sealedInputs
	}
	if len(paths) == 0 || f.isChange() && losesOutput(t, rootOf(f.Path)) {
		return false
	}
	at := f.place()
	if len(at) > 0 && slices.ContainsFunc(paths, func(path rule.Path) bool { return rule.Overlap(path, at) }) {
		return true
	}
	without := try(t.with(t.stored.without(paths...)))
	if without.clears(f) || f.Check != Migrates {
		return without.clears(f)
	}
	// A parser fails without the value too, but in other words. So does any code that needs the value to be there,
	// and a blank one tells the two apart.
	return !without.findings.repeat(f) && !try(t.with(t.stored.blanked(paths))).findings.repeat(f)
}

// losesOutput reports whether an input has no output after the upgrade, though it had one. No value causes that.
func losesOutput(t trial, key resource.PropertyKey) bool {
	for old := range t.stored.Inputs {
		if rule.Root(t.declaredRules().Move(rule.Path{string(old)})) == key && !value.IsBlank(t.stored.Outputs[old]) {
			return !value.IsBlank(t.program[key]) && value.IsBlank(t.result.Outputs[key])
		}
	}
	return false
}
