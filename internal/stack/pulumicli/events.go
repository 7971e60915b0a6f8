package pulumicli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/textfile/limit"
)

// EventLogVariable unlocks the flag --event-log, as it does for the Automation API.
const EventLogVariable = "PULUMI_DEBUG_COMMANDS=true"

// InternalKey is the input of a provider in which the engine keeps its plugin, download URL and parameterization.
const InternalKey = "__internal"

// ReadProviders returns the new inputs of each provider in the event log of a preview, with their secrets masked.
// Neither the digest nor a saved plan has a default provider's [InternalKey].
func ReadProviders(path string) (map[resource.URN]resource.PropertyMap, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reading the preview's events: %w", err)
	}
	defer file.Close()
	inputs := map[resource.URN]resource.PropertyMap{}
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, int(limit.Export))
	for lines.Scan() {
		if !bytes.Contains(lines.Bytes(), []byte(`"type":"pulumi:providers:`)) {
			continue
		}
		var event apitype.EngineEvent
		if err := json.Unmarshal(lines.Bytes(), &event); err != nil {
			return nil, fmt.Errorf("reading the preview's events: %w", err)
		}
		if event.ResourcePreEvent == nil {
			continue
		}
		if step := event.ResourcePreEvent.Metadata; step.New != nil && providers.IsProviderType(tokens.Type(step.Type)) {
			inputs[resource.URN(step.URN)] = resource.NewPropertyMapFromMap(step.New.Inputs)
		}
	}
	return inputs, lines.Err()
}
