//go:build node

package node_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
)

// sdkTypes is the new version of the SDK.
const sdkTypes = `import * as pulumi from "@pulumi/pulumi";
export declare class Database extends pulumi.CustomResource {
    constructor(name: string, args?: object, options?: pulumi.CustomResourceOptions);
    static get(name: string, id: string, state?: object): Database;
    readonly dbName: pulumi.Output<string>;
}
export declare class User {}
export declare class Topic {}
export interface TopicArgs {}
export declare const Tier: { Small: "s" }, getDatabase: any, getDatabaseOutput: any;`

// newProject writes a project that has an SDK of acme, and links to Pulumi's SDK and to TypeScript.
func newProject(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	all := map[string]string{
		"Pulumi.yaml":                              "name: shop\nruntime: nodejs\n",
		"package.json":                             `{"dependencies": {"@pulumi/acme": "2.0.0"}}`,
		"node_modules/@pulumi/acme/package.json":   `{"name": "@pulumi/acme", "version": "2.0.0", "pulumi": {"resource": true}}`,
		"node_modules/@pulumi/acme/index.d.ts":     `import * as sql from "./sql"; export { sql }; export const Provider: any, config: any, types: any;`,
		"node_modules/@pulumi/acme/sql/index.d.ts": sdkTypes,
		"node_modules/library/index.d.ts":          `export declare const db: import("@pulumi/acme/sql").Database, any: any; export function use(x: unknown): void;`,
	}
	maps.Copy(all, files)
	dir = fixtest.Write(t, all)

	installed, err := filepath.Abs("../../../bin/node/node_modules")
	require.NoError(t, err)
	require.DirExists(t, installed, "run `make bin/node` first")
	for _, module := range []string{"typescript", "@pulumi/pulumi"} {
		link := filepath.Join(dir, "node_modules", module)
		if _, err := os.Stat(link); err != nil {
			require.NoError(t, os.Symlink(filepath.Join(installed, module), link))
		}
	}
	return dir
}
