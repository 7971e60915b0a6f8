package acme

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// The values of a fuse's input fault that end the process.
const (
	// Panics quotes the input note.
	Panics = "panics"
	Exits  = "exits"
)

// fuse can crash the new release while that plans it. Any other plan is slow, so that a crash breaks it off, and
// needs a configured provider.
func fuse() history {
	h := gaining("fuse", spec{attributes: named(attributes{"fault": {}, "note": {}})}, nil)
	h.new.sdk = func(r *schema.Resource) {
		r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, configured any) error {
			switch d.Get("fault") {
			case Panics:
				panic("blown by " + d.Get("note").(string) + "\nand a second line")
			case Exits:
				os.Exit(3)
			}
			time.Sleep(100 * time.Millisecond)
			if configured != (client{}) {
				return errors.New("the provider is not configured")
			}
			return nil
		}
	}
	return h
}
