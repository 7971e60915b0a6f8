package python

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
)

func TestUses(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	const site = "env/lib/python3.12/site-packages/"
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"an installed package counts before a pin": {map[string]string{
			"env/pyvenv.cfg":                             "",
			site + "pulumi_aws/pulumi-plugin.json":       `{"resource": true, "name": "aws", "version": "7.1.0"}`,
			site + "pulumi_tls/pulumi-plugin.json":       `{"resource": true, "name": "tls"}`,
			site + "pulumi_tls-5.0.0.dist-info/METADATA": "",
			site + "pulumi_policy/pulumi-plugin.json":    `{"resource": false}`,
			"requirements.txt":                           "pulumi-aws==6.0.0\n",
			"sdks/acme/pulumi_acme/pulumi-plugin.json": `{"resource": true, "name": "terraform-provider", "version": "1.0.0",
				"parameterization": {"name": "acme", "version": "2.0.0", "value": "e30="}}`,
		}, []string{"acme@2.0.0", "aws@7.1.0", "tls@5.0.0"}},
		"only exact pins": {map[string]string{
			"requirements.txt": "pulumi==3.0.0\r\npulumi_azure_native == 3.1.0 # why\r\npulumi-gcp>=8.0.0\r\n# pulumi-tls==4.0.0\r\npulumi-a==1.0.0rc1",
			"pyproject.toml":   "dependencies = ['pulumi-aws==7.0.0']\npulumi-random = \"4.1.0\"\npulumi-okta = \"^4.0.0\"\n",
			"uv.lock":          "[[package]]\nname = \"pulumi-gcp\"\nversion = \"8.2.0\"\n",
		}, []string{"azure-native@3.1.0", "aws@7.0.0", "random@4.1.0", "gcp@8.2.0"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.files["Pulumi.yaml"] = "name: test\nruntime: {name: python, options: {virtualenv: env}}\n"
			assert.ElementsMatch(t, c.want, fixtest.Uses(t, Language{}, fixtest.Write(t, c.files)))
		})
	}
}
