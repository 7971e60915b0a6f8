package run

import (
	"log"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	component "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"

	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

const (
	// siteVariable makes the test binary a component provider, which saves linking another.
	siteVariable = "RESCUE_SERVE_SITE"
	siteType     = "web:index:Site"
)

// serveSite serves one component, which holds a bucket named page.
func serveSite() {
	schema := `{"name": "web", "version": "` + string(acme.New) + `", "resources": {"` + siteType + `": {"isComponent": true}}}`
	construct := func(ctx *pulumi.Context, token, name string, _ component.ConstructInputs, options pulumi.ResourceOption) (*component.ConstructResult, error) {
		site := &pulumi.ResourceState{}
		if err := ctx.RegisterComponentResource(token, name, site, options); err != nil {
			return nil, err
		}
		err := ctx.RegisterResource(string(acme.Token("bucket")), "page", pulumi.Map{"name": pulumi.String("page")},
			&pulumi.CustomResourceState{}, pulumi.Version(string(acme.New)), pulumi.Parent(site))
		return &component.ConstructResult{URN: site.URN()}, err
	}
	if err := provider.ComponentMain("web", string(acme.New), []byte(schema), construct); err != nil {
		log.Fatal(err)
	}
}
