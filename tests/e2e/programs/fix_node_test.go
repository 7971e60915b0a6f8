//go:build node

package programs

import (
	_ "embed"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

var (
	//go:embed testdata/fix/sdk.js
	installedSDK string
	//go:embed testdata/fix/shop.ts
	shopProgram string
)

const sdkManifest = `{
  "name": "@pulumi/acme", "version": %q, "pulumi": {"resource": true, "name": "acme"},
  "inputs": ["name", "value", %s], "outputs": [%q]
}`

const sdkTypes = `import * as pulumi from "@pulumi/pulumi";

declare class Resource<Args> extends pulumi.CustomResource {
    constructor(name: string, args: Args & { name: pulumi.Input<string> });
}
type Verification = { methods: { record: string }[] };

export declare class Certificate extends Resource<{ %s }> {}
export declare class DnsRecord extends Resource<{ value: pulumi.Input<string> }> {}
export declare class Gateway extends Resource<{ %s }> {}
export declare class CustomDomain extends Resource<{}> {
    readonly %s;
}
`

// sdkFiles are what a package manager leaves for a release.
func sdkFiles(release acme.Release) engine.Files {
	manifest := fmt.Sprintf(sdkManifest, release, `"subjects", "throttle"`, "verification")
	types := fmt.Sprintf(sdkTypes,
		"subjects?: { commonName: string }[]", "throttle?: { burst: number }", "verification: pulumi.Output<Verification>")
	if release == acme.New {
		manifest = fmt.Sprintf(sdkManifest, release, `"subject", "throttles"`, "verifications")
		types = fmt.Sprintf(sdkTypes,
			"subject?: { commonName: string }", "throttles?: { burst: number }[]", "verifications: pulumi.Output<Verification[]>")
	}
	return engine.Files{
		"package.json":                           fmt.Sprintf(`{"name": "shop", "dependencies": {"@pulumi/acme": %q}}`, release),
		"node_modules/@pulumi/acme/package.json": manifest,
		"node_modules/@pulumi/acme/index.js":     installedSDK,
		"node_modules/@pulumi/acme/index.d.ts":   types,
	}
}

func TestNodeFixAndUpgrade(t *testing.T) {
	t.Parallel()
	s := newNodeStack(t).write(engine.Node{"index.ts": shopProgram}).up(sdkFiles(acme.Old))
	s.write(sdkFiles(acme.New))
	s.Fails(t, "preview")

	fixed := s.Stateshim(t, "fix")
	require.False(t, fixed.Failed, fixed.Output)
	assert.Contains(t, fixed.Output, "Edited index.ts")
	assert.Empty(t, fixed.Calls)

	assert.Empty(t, s.upgrade(report.Upgraded).Left)
	s.Succeeds(t, "preview", "--expect-no-changes")
}
