package value

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// IsHashOf matches what an SDKv2 provider stores in place of a long or secret text.
func IsHashOf(output, input resource.PropertyValue) bool {
	output, _ = Unwrap(output)
	input, _ = Unwrap(input)
	if !output.IsString() || !input.IsString() {
		return false
	}
	hash := output.StringValue()
	for _, text := range []string{input.StringValue(), strings.TrimSpace(input.StringValue())} {
		if hash == fmt.Sprintf("%x", sha1.Sum([]byte(text))) || hash == fmt.Sprintf("%x", sha256.Sum256([]byte(text))) {
			return true
		}
	}
	return false
}
