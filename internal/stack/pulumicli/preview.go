package pulumicli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A Digest is what `pulumi preview --json` prints. Its secrets are masked.
type Digest struct {
	Steps       []Step
	Diagnostics []struct {
		URN               resource.URN
		Message, Severity string
	}
}

// A Step is one thing that the engine would do to a resource.
type Step struct {
	Op                          apitype.OpType
	URN                         resource.URN
	OldState, NewState          apitype.ResourceV3
	DiffReasons, ReplaceReasons []resource.PropertyKey
}

// PreviewArgs are the arguments of a preview that prints a [Digest], and refreshes nothing.
func (s Stack) PreviewArgs() []string {
	return s.withName("preview", "--json", "--refresh=false", "--show-replacement-steps", "--non-interactive")
}

// RefreshPreviewArgs are those of a refresh of some resources that stores nothing, and prints a [Digest].
func (s Stack) RefreshPreviewArgs(targets []resource.URN) []string {
	args := s.withName("refresh", "--preview-only", "--json", "--run-program=false", "--non-interactive")
	for _, urn := range targets {
		args = append(args, "--target="+string(urn))
	}
	return args
}

// Preview runs a plain preview. If that fails, the digest has what it came to.
func (s Stack) Preview(ctx context.Context) (Digest, error) {
	cmd := s.pulumi(ctx, s.PreviewArgs()...)
	cmd.Env = append(cmd.Environ(), "PULUMI_ENABLE_STREAMING_JSON_PREVIEW=false")
	text, runErr := cmd.Output()
	digest, err := ParseDigest(text)
	if runErr != nil {
		err = fmt.Errorf("%w\n%s", failed("preview", runErr), digest.Reason())
	}
	return digest, err
}

// ParseDigest reads the output of a preview.
func ParseDigest(text []byte) (digest Digest, err error) {
	if _, rest, isPreceded := bytes.Cut(text, []byte("\n{\n")); isPreceded { // some warnings go to stdout
		text = append([]byte("{"), rest...)
	}
	if err := json.Unmarshal(text, &digest); err != nil {
		return digest, fmt.Errorf("reading the output of `pulumi preview --json`: %w", err)
	}
	return digest, nil
}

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

// Reason says why a preview failed. Some language hosts only print that.
func (d Digest) Reason() string {
	var printed strings.Builder
	for _, diagnostic := range d.Diagnostics {
		if diagnostic.Severity == "info#err" {
			printed.WriteString(diagnostic.Message)
		}
	}
	return cmp.Or(d.Errors(nil), colorCodes.ReplaceAllString(printed.String(), ""))
}

var colorCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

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
