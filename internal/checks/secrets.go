package checks

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/secrets"
	"github.com/stateshim/stateshim/internal/value"
	"github.com/stateshim/stateshim/migrate"
)

// checkSecrets looks for a stored secret in plain text: in the result, in a log line or in an error.
func checkSecrets(t trial) (found findings) {
	// What is also stored in plain text, or is very short, shows up by chance.
	const shortest = 6
	hidden := secrets.Of(t.stored.Inputs, t.stored.Outputs).Values()
	exposed := func(state migrate.State, visit func(path, secret string)) {
		for _, m := range []resource.PropertyMap{state.Inputs, state.Outputs} {
			for _, leaf := range value.Strings(m, func(text string) bool { return text != "" }) {
				for secret := range hidden {
					if strings.Contains(leaf.Text, secret) && !value.Get(m, leaf.Path).IsSecret() {
						visit(value.Pattern(leaf.Path), secret)
					}
				}
			}
		}
	}
	for secret := range hidden {
		if len(secret) < shortest {
			delete(hidden, secret)
		}
	}
	exposed(t.stored.State, func(_, secret string) { delete(hidden, secret) })
	exposed(t.result, func(path, _ string) {
		found = found.with(Finding{
			Check: SecretsStay, Path: path, Problem: "a secret is stored here in plain text",
			Advice: "look for a hook or callback that copies the value, and mark its target sensitive",
		})
	})
	var messages []string
	for _, event := range t.events {
		messages = append(messages, event.Message())
	}
	for _, f := range t.findings.failures() {
		messages = append(messages, f.Problem)
	}
	for _, message := range messages {
		for secret := range hidden {
			if strings.Contains(message, secret) {
				found = found.with(Finding{
					Check: SecretsStay, Problem: "a secret is in this message: " + message,
					Advice: "do not quote values in errors",
				})
			}
		}
	}
	return found
}

// secretsOf has the values that are marked, or that the schema calls secret, here and in the resources that this one
// refers to.
func secretsOf(t trial) secrets.Set {
	hidden := secrets.Of(t.kit.config)
	var fields []string
	add := func(more secrets.Set) {
		for secret, kind := range more {
			hidden[secret] = max(hidden[secret], kind)
		}
	}
	for _, m := range []resource.PropertyMap{t.stored.Inputs, t.stored.Outputs, t.result.Inputs, t.result.Outputs} {
		add(secrets.Of(t.schema.marked(m)))
		fields = append(fields, t.schema.fieldNames(m)...)
	}
	for _, r := range referencesOf(t.target) {
		add(secrets.Of(r.to.stored.Inputs, r.to.stored.Outputs))
	}
	// The keys of a secret map are secret, but not the names of a secret block's fields.
	values := hidden.Values()
	for _, name := range fields {
		if _, isValue := values[name]; !isValue {
			delete(hidden, name)
		}
	}
	return hidden
}

// redact takes the secrets out of the findings. A path can hold one as the key of a map.
func redact(t trial) trial {
	if len(t.findings) == 0 {
		return t
	}
	hidden := secretsOf(t)
	t.findings = slices.Clone(t.findings)
	for i, f := range t.findings {
		f.hidden = hidden
		f.Problem = hidden.Redact(f.Problem)
		if root := string(rootOf(f.Path)); strings.HasPrefix(f.Path, root) {
			f.Path = root + hidden.Redact(f.Path[len(root):])
		}
		t.findings[i] = f
	}
	return t
}

// showsSecret reports whether a rule holds a secret of the state, or a value of the provider's config.
func showsSecret(t trial, rules string) bool {
	config := resource.PropertyMap{}
	for key, v := range t.kit.config {
		config[key] = resource.MakeSecret(v)
	}
	hidden := secretsOf(t)
	maps.Copy(hidden, secrets.Of(config))
	return hidden.Values().Redact(rules) != rules
}
