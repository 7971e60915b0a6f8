// Package acme is an example provider in two releases, with one resource type for each way in which
// an upgrade can change state. Resources are declared once, as specs that name no Terraform SDK;
// [ProviderOf] serves them through the real SDKs and the real bridge, against a fake cloud.
package acme

import (
	"path"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/tests/internal/cloud"
	"github.com/stateshim/stateshim/tests/internal/provider/adapter"
	"github.com/stateshim/stateshim/tests/internal/provider/release"
)

// Name is the provider's package.
const Name = "acme"

// ProviderType is the type of an explicit provider.
const ProviderType tokens.Type = "pulumi:providers:" + Name

// A Release is a version of the provider.
type Release = release.Version

// The releases.
const (
	Old Release = "1.0.0"
	New Release = "2.0.0"
)

// Releases lists them all, oldest first.
func Releases() []Release { return []Release{Old, New} }

// A history is one resource type through the releases.
type history struct {
	// name is the upstream name without the package, and the kind of its objects in the cloud.
	name string
	// old or new is nil if that release lacks the type.
	old, new *spec
	// formerly is the old release's upstream name, if it differs.
	formerly string
}

func histories() []history {
	return append([]history{
		customDomain(), gateway(), certificate(),
		servicePrincipal(), servicePrincipalPassword(), roleAssignment(),
		widget(), queue(), script(),
		apiKey(), database(),
		dnsRecord(), network(), bucket(),
		limiter(), zone(), archive(), portal(),
		instance(), application(), addressRecord(), volume(),
		disk(), passphrase(), firewall(), managedZone(),
		ruleset(), tunnel(),
		ledger(), mailbox(), policy(), job(), cursor(), lease(),
	}, adopters()...)
}

func (h history) at(release Release) *spec {
	if release == Old {
		return h.old
	}
	return h.new
}

func (h history) nameAt(release Release) string {
	if release == Old && h.formerly != "" {
		return h.formerly
	}
	return h.name
}

// A spec is a resource type in one release.
type spec struct {
	attributes attributes
	version    int
	upgraders  []upgrader
	noUpdate   bool
	// timeouts gives state a __meta even at schema version 0.
	timeouts bool
	// private keeps private state, where the Plugin Framework serves the type.
	private bool
	// key names a new object in the cloud. By default it is the name attribute.
	key func(cloud.Object) string
	// idPrefix followed by the key is the ID. An ID without it is refused.
	idPrefix string
	// id makes an ID that does not give the key, which then comes from state.
	id func(cloud.Object) string
	// adopts makes Create overwrite an existing object, and Delete accept a missing one.
	adopts bool
	// compute fills in computed attributes on Create.
	compute func(object cloud.Object, key string)
	// alsoCreate makes more objects on Create.
	alsoCreate func(c cloud.Cloud, object cloud.Object, key string) error
	// load reshapes an object that any release may have written into this release's attributes.
	load   func(cloud.Object)
	bridge func(*info.Resource)
	// ported has the Plugin Framework serve the type in a muxed provider.
	ported bool
	// sdk and framework add what only that SDK can express.
	sdk       func(*schema.Resource)
	framework func(*adapter.FrameworkResource) resource.Resource
	habits
}

// habits are what real providers do and a shim might not expect.
type habits struct {
	// recomputes makes Update run compute again, which no plan foresees.
	recomputes bool
	// renames makes an Update of the name move the object, and so change the ID.
	renames bool
	// hidden names an attribute for which Read gives an empty string.
	hidden string
	// settle runs once Create or Update has written the object. Its error is a partial failure.
	settle func(cloud.Object) error
	// plan may refuse a change of an existing resource, where the SDK serves the type.
	plan func(before, after cloud.Object) error
	// beforeDelete may hold up a Delete.
	beforeDelete func(c cloud.Cloud, kind, key string) error
}

// An upgrader edits raw upstream state from one schema version to the next.
type upgrader struct {
	from    int
	prior   attributes
	upgrade func(state cloud.Object) error
	// needsClient makes it fail on a provider that is not configured.
	needsClient bool
}

type (
	attributes = adapter.Attributes
	attribute  = adapter.Attribute
)

// named returns the attributes with the name that most resources have.
func named(more attributes) attributes {
	return attributes{"name": {Required: true, ForceNew: true}}.With(more)
}

// move renames an attribute of an object or of raw state.
func move(object cloud.Object, from, to string) {
	if value, ok := object[from]; ok {
		delete(object, from)
		object[to] = value
	}
}

// Token is the Pulumi type of an upstream name such as "custom_domain".
func Token(name string) tokens.Type {
	var title string
	for word := range strings.SplitSeq(name, "_") {
		title += strings.ToUpper(word[:1]) + word[1:]
	}
	return tokens.Type(path.Join(Name+":index", name[:1]+title[1:]+":"+title))
}
