package mv

import (
	"log"
	"os"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	component "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

const (
	// chartsVariable makes the test binary a component provider, which saves linking another.
	chartsVariable = "MV_SERVE_CHARTS"
	chartV3        = "helm:v3:Chart"
	chartV4        = "helm:v4:Chart"
)

// serveCharts serves a component with one child, NAMESPACE/hook. The newer type puts its own name before that.
func serveCharts() {
	const chart = `{"isComponent": true, "inputProperties": {"namespace": {"type": "string", "plain": true}}}`
	schema := `{"name": "helm", "version": "` + string(acme.Old) + `", ` +
		`"resources": {"` + chartV3 + `": ` + chart + `, "` + chartV4 + `": ` + chart + `}}`
	construct := func(
		ctx *pulumi.Context, token, name string, inputs component.ConstructInputs, options pulumi.ResourceOption,
	) (*component.ConstructResult, error) {
		var args struct {
			Namespace string `pulumi:"namespace"`
		}
		if err := inputs.CopyTo(&args); err != nil {
			return nil, err
		}
		chart := &pulumi.ResourceState{}
		if err := ctx.RegisterComponentResource(token, name, chart, options); err != nil {
			return nil, err
		}
		child := args.Namespace + "/hook"
		if token == chartV4 {
			child = name + ":" + child
		}
		err := ctx.RegisterResource(string(acme.Token("bucket")), child,
			pulumi.Map{"name": pulumi.String(ctx.Stack() + "-" + args.Namespace)},
			&pulumi.CustomResourceState{}, pulumi.Version(string(acme.Old)), pulumi.Parent(chart))
		return &component.ConstructResult{URN: chart.URN()}, err
	}
	if err := provider.ComponentMain("helm", string(acme.Old), []byte(schema), construct); err != nil {
		log.Fatal(err)
	}
}

func (s stack) installCharts() stack {
	s.t.Helper()
	self, err := os.Executable()
	require.NoError(s.t, err)
	require.NoError(s.t, s.InstallBinary("helm", string(acme.Old), self, chartsVariable+"=1"))
	return s
}
