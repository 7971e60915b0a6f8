package shim

import (
	"errors"
	"reflect"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// These types are what a generated SDK has for a custom domain.
type (
	verification struct {
		Methods []struct {
			Record string `pulumi:"record"`
		} `pulumi:"methods"`
	}
	verificationsOutput struct{ *pulumi.OutputState }
	customDomain        struct {
		pulumi.CustomResourceState
		Verifications verificationsOutput `pulumi:"verifications"`
	}
)

func (verificationsOutput) ElementType() reflect.Type { return reflect.TypeFor[[]verification]() }

func init() { pulumi.RegisterOutputType(verificationsOutput{}) }

var errNoVerifications = errors.New("the domain has no verifications")

// domainInGo declares a domain. On the new release it exports the record, and sends it to seen.
func domainInGo(release acme.Release, seen chan<- string) pulumi.RunFunc {
	return func(ctx *pulumi.Context) error {
		var domain customDomain
		err := ctx.RegisterResource(string(acme.Token("custom_domain")), "domain",
			pulumi.Map{"name": pulumi.String("shop.test")}, &domain, pulumi.Version(string(release)))
		if err != nil || release == acme.Old {
			return err
		}
		ctx.Export("record", domain.Verifications.ApplyT(func(all []verification) (string, error) {
			if len(all) == 0 {
				return "", errNoVerifications
			}
			seen <- all[0].Methods[0].Record
			return all[0].Methods[0].Record, nil
		}))
		return nil
	}
}

func TestGoProgramThroughTheAutomationAPI(t *testing.T) {
	t.Parallel()
	ctx, seen := t.Context(), make(chan string, 8)
	s := emptyOf(acme.Muxed).open(t, bareOf(acme.Muxed))
	automated, err := s.Automate(ctx)
	require.NoError(t, err)
	automated.Workspace().SetProgram(domainInGo(acme.Old, seen))
	_, err = automated.Up(ctx)
	require.NoError(t, err)
	mark, err := s.Cloud.Calls().Mark()
	require.NoError(t, err)

	automated.Workspace().SetProgram(domainInGo(acme.New, seen))
	_, err = automated.Up(ctx)
	require.ErrorContains(t, err, errNoVerifications.Error(), "without the shim")

	s.install(shimmedOf(acme.Muxed))
	preview, err := automated.Preview(ctx)
	require.NoError(t, err)
	assert.Equal(t, 1, preview.ChangeSummary[apitype.OpUpdate])
	require.Len(t, seen, 1)
	assert.Equal(t, "verify.shop.test", <-seen)

	up, err := automated.Up(ctx)
	require.NoError(t, err)
	assert.Equal(t, "verify.shop.test", up.Outputs["record"].Value)
	calls, err := s.Cloud.Calls().Since(mark)
	require.NoError(t, err)
	assert.Empty(t, calls)
}
