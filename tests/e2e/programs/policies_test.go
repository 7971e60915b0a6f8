package programs

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// policies is a policy pack.
type policies struct {
	pulumirpc.UnimplementedAnalyzerServer
}

const packName = "house-rules"

func servePolicies() error {
	return servePlugin(func(s *grpc.Server) { pulumirpc.RegisterAnalyzerServer(s, policies{}) }, nil)
}

func (policies) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (policies) GetAnalyzerInfo(context.Context, *emptypb.Empty) (*pulumirpc.AnalyzerInfo, error) {
	return &pulumirpc.AnalyzerInfo{Name: packName, Version: "1.0.0"}, nil
}

// Analyze wants an instance to have a name, which only its provider's Check gives it, and no bucket to be public.
func (policies) Analyze(_ context.Context, req *pulumirpc.AnalyzeRequest) (*pulumirpc.AnalyzeResponse, error) {
	violates := func(policy, message string) (*pulumirpc.AnalyzeResponse, error) {
		return &pulumirpc.AnalyzeResponse{Diagnostics: []*pulumirpc.AnalyzeDiagnostic{{
			PolicyName: policy, PolicyPackName: packName, Message: message, EnforcementLevel: pulumirpc.EnforcementLevel_MANDATORY,
		}}}, nil
	}
	inputs := req.GetProperties().GetFields()
	switch {
	case req.GetType() == string(acme.Token("instance")) && inputs["name"] == nil && inputs["dbName"] == nil:
		return violates("named", "an instance needs a name")
	case inputs["description"].GetStringValue() == "public":
		return violates("private", "nothing may be public")
	}
	return &pulumirpc.AnalyzeResponse{}, nil
}

// Remediate sets an input of a principal, and a replacing one of a network.
func (policies) Remediate(_ context.Context, req *pulumirpc.AnalyzeRequest) (*pulumirpc.RemediateResponse, error) {
	key := map[string]string{string(acme.Token("service_principal")): "description", string(acme.Token("network")): "region"}[req.GetType()]
	if key == "" {
		return &pulumirpc.RemediateResponse{}, nil
	}
	req.Properties.Fields[key] = structpb.NewStringValue("remedied")
	return &pulumirpc.RemediateResponse{Remediations: []*pulumirpc.Remediation{
		{PolicyName: "defaults", PolicyPackName: packName, Properties: req.GetProperties()},
	}}, nil
}

// governed has a resource for each policy.
func governed(release acme.Release) engine.Program {
	return programs.Join(programs.Principal, programs.Bucket)(release).
		With("network", programs.Resource("network", engine.Map{"name": "main", "region": "north"})).
		With("instance", programs.Resource("instance", nil))
}

// installPack does what Pulumi does with an organization's pack: it unpacks it in its home, with links as npm makes them.
const installPack = `set -e
mkdir -p "$PULUMI_HOME/policies/pack/.bin"
cd "$PULUMI_HOME/policies/pack"
printf '#!/bin/sh\nexec env %s "%s" "$@"\n' "$1" "$2" >serve
chmod +x serve
ln -s ../serve .bin/relative
ln -s "$PWD/.bin/relative" pulumi-analyzer-pack`

func TestPolicyPack(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	installed := s.Stateshim(t, "run", "--", "sh", "-c", installPack, "sh", roleVariable+"=policies", self)
	require.False(t, installed.Failed, installed.Output)
	pack := filepath.Join(filepath.Dir(s.Command().Dir), "home", "policies", "pack", "pulumi-analyzer-pack")
	_, err := os.Stat(pack)
	require.NoError(t, err, "the links of a pack that was installed in a run")
	s.Env = append(s.Env, "PULUMI_OPTION_POLICY_PACK="+pack)
	s.up(governed(acme.Old))
	require.Equal(t, "remedied", s.MustExport(t).Resource("network").Inputs["region"])

	s.each("unchanged", func(t *testing.T, s stack) {
		assert.Empty(t, s.upgrade(report.Current, "--protect").Left)
	})
	s.each("upgraded", func(t *testing.T, s stack) {
		assert.Empty(t, s.write(governed(acme.New)).upgrade(report.Upgraded, "--rules", acmeRules).Left)
		assert.Equal(t, "remedied", s.MustExport(t).Resource("principal").Inputs["description"])
		s.assertSettled()
	})
	s.each("violated", func(t *testing.T, s stack) {
		o := s.write(governed(acme.New).WithInput("bucket", "description", "public")).upgrade(report.Failed, "--rules", acmeRules)
		assert.Contains(t, o.Error, `"bucket" violates the policy private of house-rules: nothing may be public`)
		assert.NotContains(t, o.Error, "needs a name")
		assert.NotContains(t, o.Error, "stateshim fix")
	})
}
