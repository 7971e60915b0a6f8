package pulumicli

import "context"

// Schema returns the schema of a plugin, given as NAME@VERSION. Pulumi installs one that is missing.
func (s Stack) Schema(ctx context.Context, plugin string) ([]byte, error) {
	text, err := s.pulumi(ctx, "package", "get-schema", plugin).Output()
	if err != nil {
		return nil, failed("package get-schema "+plugin, err)
	}
	return text, nil
}
