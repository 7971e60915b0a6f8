package acme

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/info"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// misleading lists types whose diff invites a false cause.
func misleading() []history { return []history{authority(), permit(), signer(), rbacRole()} }

// authority's public key is unknown in the preview of a change to its note.
func authority() history {
	return unchanging("authority", spec{
		attributes: named(attributes{"note": {}, "public": {Computed: true}}),
		sdk: func(r *schema.Resource) {
			r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
				if d.HasChange("note") {
					return d.SetNewComputed("public")
				}
				return nil
			}
		},
		compute: func(object cloud.Object, key string) { object["public"] = "public-" + key },
		habits:  habits{recomputes: true},
	})
}

// permit is replaced through its output serial: if its holder changes, or is "nobody" in the new release.
func permit() history {
	release := func(expired string) *spec {
		return &spec{
			attributes: named(attributes{"holder": {Required: true}, "serial": {Computed: true}}),
			compute:    func(object cloud.Object, _ string) { object["serial"] = "1" },
			sdk: func(r *schema.Resource) {
				r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
					if d.Id() == "" || !d.HasChange("holder") && d.Get("holder") != expired {
						return nil
					}
					return errors.Join(d.SetNew("serial", "2"), d.ForceNew("serial"))
				}
			},
		}
	}
	return history{name: "permit", old: release(""), new: release("nobody")}
}

// signer's old release stores a hash of the key, and its new one the key.
func signer() history {
	hash := func(key any) string { return fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, key))) }
	next := spec{attributes: named(attributes{"key_pem": {Sensitive: true}})}
	old := next
	old.compute = func(object cloud.Object, _ string) { object["key_pem"] = hash(object["key_pem"]) }
	old.sdk = func(r *schema.Resource) { r.Schema["key_pem"].StateFunc = hash }
	return history{name: "signer", old: &old, new: &next}
}

// The types of a role, whose API version changes with no alias.
const (
	BetaRole   tokens.Type = Name + ":rbac/v1beta1:Role"
	StableRole tokens.Type = Name + ":rbac/v1:Role"
)

func rbacRole() history {
	release := func(token tokens.Type) *spec {
		return &spec{
			attributes: named(attributes{"api_version": {}, "verb": {}}),
			bridge:     func(r *info.Resource) { r.Tok = token },
		}
	}
	return history{name: "rbac_role", old: release(BetaRole), new: release(StableRole)}
}
