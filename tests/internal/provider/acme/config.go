package acme

import (
	"path/filepath"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
)

// config is a release's provider config. The old one kept upstream's spelling of assume_role, and
// called api_token token. Neither marks the token sensitive, so only the program makes it secret.
func config(release Release) (attributes, map[string]*info.Schema) {
	replaces := true
	role, token := &info.Schema{ForcesProviderReplace: &replaces}, "api_token"
	if release == Old {
		token = "token"
		role.Name = "assume_role"
		role.Elem = &info.Schema{Fields: map[string]*info.Schema{"role_arn": {Name: "role_arn"}}}
	}
	return attributes{
		token:         {},
		"assume_role": {Kind: adapter.Blocks, MaxItems: 1, Block: attributes{"role_arn": {}}},
	}, map[string]*info.Schema{"assume_role": role}
}

// fillEndpoint adds a default to the config, which the engine then stores.
func fillEndpoint(settings resource.PropertyMap, _ tfshim.ResourceConfig) error {
	if !settings.HasValue("endpoint") {
		settings["endpoint"] = resource.NewProperty("api.acme.test")
	}
	return nil
}

// SignIns is the log of the config that reached upstream, where there was any.
func SignIns(c cloud.Cloud) cloud.Log[cloud.Object] {
	return cloud.Log[cloud.Object]{Path: filepath.Join(c.Dir, "sign-ins.log")}
}

func configure(c cloud.Cloud, signsIn bool) func(cloud.Object) (any, error) {
	return func(settings cloud.Object) (any, error) {
		if !signsIn || len(settings) == 0 {
			return client{}, nil
		}
		return client{}, SignIns(c).Append(settings)
	}
}
