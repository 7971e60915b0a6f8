package pulumicli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// InternalKey is the input of a provider in which the engine keeps its plugin, download URL and parameterization.
const InternalKey = "__internal"

// addEvents takes from the event log what the printed digest lacks: default providers, and violations of policies.
func (d *Digest) addEvents(log []byte) error {
	d.ProviderInputs = map[resource.URN]resource.PropertyMap{}
	for line := range bytes.Lines(log) {
		if !bytes.Contains(line, []byte(`"type":"pulumi:providers:`)) && !bytes.Contains(line, []byte(`"policyEvent":`)) {
			continue
		}
		var event apitype.EngineEvent
		if err := json.Unmarshal(line, &event); err != nil {
			return fmt.Errorf("reading the preview's events: %w", err)
		}
		if policy := event.PolicyEvent; policy != nil && policy.EnforcementLevel != string(apitype.Advisory) {
			d.Diagnostics = append(d.Diagnostics, violation(policy))
			d.Violated = true
		}
		if event.ResourcePreEvent == nil {
			continue
		}
		if step := event.ResourcePreEvent.Metadata; step.New != nil && providers.IsProviderType(tokens.Type(step.Type)) {
			d.ProviderInputs[resource.URN(step.URN)] = resource.NewPropertyMapFromMap(step.New.Inputs)
		}
	}
	return nil
}

// violation has no URN, since it is the reason for the failure whatever else is known of that resource.
func violation(policy *apitype.PolicyEvent) Diagnostic {
	subject := "the stack"
	if urn := resource.URN(policy.ResourceURN); urn.IsValid() {
		subject = strconv.Quote(urn.Name())
	}
	return Diagnostic{Severity: "error", Message: fmt.Sprintf("error: %s violates the policy %s of %s: %s",
		subject, policy.PolicyName, policy.PolicyPackName, colors.Never.Colorize(policy.Message))}
}
