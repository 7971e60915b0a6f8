package pulumicli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
)

// Preview returns the resources that an update would delete and create, replacements aside. Their
// secrets are masked.
func (s Stack) Preview(ctx context.Context) (deleted, created []apitype.ResourceV3, err error) {
	cmd := s.command(ctx, "preview", "--json")
	cmd.Env = append(cmd.Environ(), "PULUMI_ENABLE_STREAMING_JSON_PREVIEW=false")
	text, runErr := cmd.Output()
	var digest struct {
		Steps []struct {
			Op                 apitype.OpType
			OldState, NewState apitype.ResourceV3
		}
		Diagnostics []struct{ Message, Severity string }
	}
	err = json.Unmarshal(text, &digest)
	if runErr != nil {
		var reasons strings.Builder
		for _, d := range digest.Diagnostics {
			if d.Severity == "error" {
				reasons.WriteString("\n" + strings.TrimSpace(d.Message))
			}
		}
		return nil, nil, fmt.Errorf("%w%s", failed("preview", runErr), &reasons)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("reading the output of `pulumi preview --json`: %w", err)
	}
	for _, step := range digest.Steps {
		switch step.Op {
		case apitype.OpDelete:
			deleted = append(deleted, step.OldState)
		case apitype.OpCreate:
			created = append(created, step.NewState)
		}
	}
	return deleted, created, nil
}
