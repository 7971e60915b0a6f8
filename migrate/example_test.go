package migrate_test

import (
	"fmt"
	"log"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/migrate"
)

func ExampleResource_Apply() {
	zone := migrate.Resource{Rules: []migrate.Rule{
		migrate.Rename("nameServer", "nameServers").Keep(),
		migrate.Wrap("nameServers"),
		migrate.Rename("plan", "plan.legacyId").When(migrate.Is("plan", migrate.String)),
	}}
	state, err := zone.Apply(migrate.State{
		Outputs: resource.NewPropertyMapFromMap(map[string]any{"nameServer": "ns.example.com", "plan": "free"}),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(state.Outputs.Mappable())
	// Output: map[nameServer:ns.example.com nameServers:[ns.example.com] plan:map[legacyId:free]]
}

func ExampleParse() {
	_, err := migrate.Parse("rules.yaml", []byte(`version: 1
resources:
  acme:index/zone:Zone:
    rules:
      - rename: {from: plan, too: tier}
`))
	fmt.Println(err)
	// Output: rules.yaml:5: unknown key "too"; did you mean "to"? The keys here are from, to, keep
}
