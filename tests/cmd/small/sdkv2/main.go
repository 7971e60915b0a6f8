// Command sdkv2 is the small provider with the shim and a rule file.
package main

import (
	"github.com/stateshim/stateshim/provider/sdkv2"
	"github.com/stateshim/stateshim/tests/internal/provider/small"
)

func main() {
	sdkv2.Main("small", "1.0.0", small.Provider(), nil, sdkv2.WithRuleFile([]byte("version: 1")))
}
