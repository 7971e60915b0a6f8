package pulumicli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A Digest is what `pulumi preview --json` prints, and what only the engine's events have. Its secrets are masked.
type Digest struct {
	Steps       []Step
	Diagnostics []Diagnostic
	// Failed means that the preview has ended with an error.
	Failed bool
	// Violated means that a policy has a part in that.
	Violated bool `json:"-"`
	// ProviderInputs has the new inputs of each provider, default ones too, with their [InternalKey].
	ProviderInputs map[resource.URN]resource.PropertyMap `json:"-"`
}

// A Diagnostic is a message of the engine, a provider, a policy or the program.
type Diagnostic struct {
	URN               resource.URN
	Message, Severity string
}

// A Step is one thing that the engine would do to a resource.
type Step struct {
	Op                          apitype.OpType
	URN                         resource.URN
	OldState, NewState          apitype.ResourceV3
	DiffReasons, ReplaceReasons []resource.PropertyKey
}

// ParseDigest reads the output of a preview.
func ParseDigest(text []byte) (digest Digest, err error) {
	if _, rest, isPreceded := bytes.Cut(text, []byte("\n{\n")); isPreceded { // some warnings go to stdout
		text = append([]byte("{"), rest...)
	}
	if err := json.Unmarshal(text, &digest); err != nil {
		return digest, fmt.Errorf("reading the output of `pulumi preview --json`: %w", err)
	}
	for i, d := range digest.Diagnostics {
		digest.Diagnostics[i].Message = colorCodes.ReplaceAllString(colors.Never.Colorize(d.Message), "")
	}
	return digest, nil
}

var colorCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Errors joins the preview's errors, but for those about some resources and the closing line.
func (d Digest) Errors(except map[resource.URN]bool) string {
	var messages []string
	for _, diagnostic := range d.Diagnostics {
		message := strings.TrimSpace(diagnostic.Message)
		// The bridge logs a panic unredacted, and the call that met it fails with an error of its own.
		if strings.HasPrefix(message, "error: Bridged provider panic") {
			continue
		}
		if diagnostic.Severity == "error" && !except[diagnostic.URN] && message != "error: preview failed" {
			messages = append(messages, message)
		}
	}
	return strings.Join(messages, "\n")
}

// Reason says why a preview failed. Some language hosts only print that, as Go does with a compiler's errors.
func (d Digest) Reason() string { return d.ReasonBut(nil) }

// ReasonBut is [Digest.Reason] without the errors about some resources.
func (d Digest) ReasonBut(except map[resource.URN]bool) string {
	said := d.Errors(except)
	if said == "" && d.Errors(nil) != "" {
		return ""
	}
	var printed strings.Builder
	for _, diagnostic := range d.Diagnostics {
		if diagnostic.Severity == "info#err" {
			printed.WriteString(diagnostic.Message)
		}
	}
	return strings.TrimSpace(printed.String() + "\n" + said)
}

// DeletesAndCreates returns the resources that an update would delete and create, replacements aside.
func (d Digest) DeletesAndCreates() (deleted, created []apitype.ResourceV3) {
	for _, step := range d.Steps {
		switch step.Op {
		case apitype.OpDelete:
			deleted = append(deleted, step.OldState)
		case apitype.OpCreate:
			created = append(created, step.NewState)
		}
	}
	return deleted, created
}
