package differential

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/acme/acmetest"
)

var otherBuild = flag.String("stateshim", "", "another build of the command, to see that the draws find its faults")

// undeployed is in every value that an edit brings.
const undeployed = "undeployed"

const renamedToken = `{version: 1, provider: {name: acme, since: 2.0.0}, config: [{rename: {from: token, to: apiToken}}]}`

// A checkout is what a seed draws: a deployed stack, and the program that someone runs `upgrade` with.
type checkout struct {
	from, to acme.Release
	// holds is how a dependent is given the principal.
	holds any
	// The edits.
	editsInput, editsBlock, editsOutput, editsConfig, addsResource bool
	// hasTenant brings a resource whose new version quotes the secret config.
	hasTenant bool
	// cloud is what has become of the listener, which must be read.
	cloud string
}

func drawCheckout(seed uint64) checkout {
	random := rand.New(rand.NewPCG(seed, 21))
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	hop := [][2]acme.Release{{acme.Old, acme.New}, {acme.Old, acme.New}, {acme.Old, acme.New}, {acme.New, acme.New}, {acme.New, acme.Old}}[random.IntN(5)]
	forms := []any{
		"${principal.objectId}", "${principal.objectId}", "${principal.objectId}", "${principal.name}",
		"${principal.objectId} is ${principal.id}", engine.Map{"fn::toBase64": "${principal.id}"},
	}
	return checkout{
		from: hop[0], to: hop[1], holds: forms[random.IntN(len(forms))],
		editsInput: oneIn(3), editsBlock: oneIn(3), editsOutput: oneIn(2), editsConfig: oneIn(2), addsResource: oneIn(3),
		hasTenant: oneIn(6), cloud: []string{"", "", "", "drifted", "unreadable"}[random.IntN(5)],
	}
}

func (c checkout) program(release acme.Release, isEdited bool) engine.Program {
	text := func(edits bool, deployed string) string {
		if edits && isEdited {
			return deployed + "-" + undeployed
		}
		return deployed
	}
	statements := programs.Statements(release)
	statements[0].(engine.Map)["actions"] = []any{text(c.editsBlock, "read")}
	p := programs.Join(programs.Principal, programs.Domain)(release).
		WithInput("principal", "description", text(c.editsInput, "deploys")).
		With("policy", programs.Resource("policy", engine.Map{"name": "access", "statements": statements})).
		With("holder", programs.Resource("widget", engine.Map{"name": "holder", "description": c.holds})).
		With("listener", programs.Resource("listener", engine.Map{"name": "web"}))
	if c.hasTenant {
		p = p.With("tenant", programs.Resource("strict_tenant", engine.Map{"name": "shop"}))
	}
	if c.addsResource && isEdited {
		p = p.With("fresh", programs.Resource("bucket", engine.Map{"name": undeployed})).
			WithInput("principal", "description", "${fresh.id}")
	}
	p.Outputs = engine.Map{"id": "${principal.id}", "about": engine.Map{"label": text(c.editsOutput, "shop"), "of": "${principal.description}"}}
	key := map[acme.Release]string{acme.Old: "token", acme.New: "apiToken"}[release]
	return p.WithProvider("explicit").WithInput("explicit", key, engine.Map{"fn::secret": text(c.editsConfig, acme.SecretPrefix+"token")})
}

// truthSample has seeds that between them draw each kind of checkout.
var truthSample = []uint64{4, 5, 12, 14, 15, 20, 30}

func TestUpgradeStoresOnlyWhatIsTrue(t *testing.T) {
	toolchain, stateshim, err := acmetest.PrepareCommand()
	require.NoError(t, err)
	t.Cleanup(toolchain.Close)
	chosen := seeds()
	if isSample() {
		chosen = truthSample
	}
	for _, seed := range chosen {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			c := drawCheckout(seed)
			t.Logf("%+v", c)
			if c.hasTenant && c.from == acme.New { // that could not have been deployed
				c.hasTenant = false
			}
			stack, err := toolchain.NewStack()
			require.NoError(t, err)
			for _, release := range []acme.Release{acme.Old, acme.New} {
				require.NoError(t, stack.Install(acmetest.Plugin{Release: release, Kind: acme.Muxed, Unaided: true}))
			}
			trial{t, c, cmp.Or(*otherBuild, stateshim)}.run(stack)
		})
	}
}

type trial struct {
	t *testing.T
	checkout
	stateshim string
}

func (tr trial) run(s *engine.Stack) {
	t := tr.t
	require.NoError(t, s.Write(tr.program(tr.from, false)))
	s.Succeeds(tr.t, "up", "--skip-preview")
	// What the edits do to the cloud, with the bare provider and no upgrade.
	control := s.MustClone(tr.t)
	require.NoError(t, control.Write(tr.program(tr.from, true)))
	wanted := control.Succeeds(tr.t, "up", "--skip-preview").Writes()

	mend := tr.disturbCloud(s)
	require.NoError(t, s.Write(tr.program(tr.to, true)))
	before := s.MustExport(tr.t)
	r := tr.upgrade(s)
	mend()
	after := s.MustExport(tr.t)
	if tr.to != acme.New || tr.from == acme.New || r.Status != report.Upgraded {
		assert.Equal(t, before.Deployment.Resources, after.Deployment.Resources, "with no upgrade, nothing is written")
		return
	}
	stored, err := json.Marshal(after.Deployment.Resources)
	require.NoError(t, err)
	assert.NotContains(t, string(stored), undeployed, "an edit was stored")
	tr.assertNothingVanished(before, after, r)
	s.MustClone(tr.t).Succeeds(tr.t, "refresh", "--skip-preview")
	s.MustClone(tr.t).Succeeds(tr.t, "destroy", "--skip-preview")

	// The new version's default for the listener is the one change that the program has no part in.
	writes := slices.DeleteFunc(s.Succeeds(tr.t, "up", "--skip-preview").Writes(), func(write string) bool {
		return write == "update listener web" && slices.ContainsFunc(r.Left, func(f report.Finding) bool { return f.URN.Name() == "listener" })
	})
	assert.ElementsMatch(t, wanted, writes)
	assert.Equal(t, control.MustExport(tr.t).Outputs()["about"], s.MustExport(tr.t).Outputs()["about"])
}

func (tr trial) disturbCloud(s *engine.Stack) (mend func()) {
	object, err := s.Cloud.Peek("listener", "web")
	require.NoError(tr.t, err)
	switch tr.cloud {
	case "drifted":
		object["min_tls"] = "1.0"
		require.NoError(tr.t, s.Cloud.Put("listener", "web", object))
	case "unreadable":
		require.NoError(tr.t, os.WriteFile(filepath.Join(s.Cloud.Dir, "listener+web.json"), []byte("403"), 0o600))
	}
	return func() { require.NoError(tr.t, s.Cloud.Put("listener", "web", object)) }
}

func (tr trial) upgrade(s *engine.Stack) *report.Stack {
	var stdout bytes.Buffer
	var all report.Report
	backups := tr.t.TempDir()
	rules := filepath.Join(tr.t.TempDir(), "rules.yaml")
	require.NoError(tr.t, os.WriteFile(rules, []byte(renamedToken), 0o600))
	cmd := s.Tool(tr.stateshim, "upgrade", "--yes", "--json", "--backup-dir", backups, "--rules", rules)
	cmd.Stdout = &stdout
	result := s.MustObserve(tr.t, cmd)
	require.NoError(tr.t, json.Unmarshal(stdout.Bytes(), &all), result.Output)
	tr.t.Log("\n" + all.Plan() + all.Result())
	assert.Empty(tr.t, result.Writes())

	shown := stdout.String() + result.Output
	files, err := filepath.Glob(filepath.Join(backups, "*"))
	require.NoError(tr.t, err)
	for _, path := range files {
		text, err := os.ReadFile(path)
		require.NoError(tr.t, err)
		shown += string(text)
	}
	assert.False(tr.t, strings.Contains(shown, acme.SecretPrefix), "a secret is shown")
	leaks := s.Leaks(tr.t, acme.SecretPrefix)
	assert.Empty(tr.t, leaks)

	// To block everything would satisfy all the rest.
	form, _ := tr.holds.(string)
	holdsOldValue := form == "${principal.objectId}" || form == "${principal.name}"
	isEasy := tr.from == acme.Old && holdsOldValue && !tr.hasTenant && tr.cloud != "unreadable"
	assert.True(tr.t, !isEasy || all.Stacks[0].Status == report.Upgraded, "it must get through")
	return all.Stacks[0]
}

func (tr trial) assertNothingVanished(before, after engine.State, r *report.Stack) {
	for _, old := range before.Deployment.Resources {
		var said string
		for _, f := range r.Migrates {
			if f.URN == old.URN {
				said += f.What
			}
		}
		for key, v := range old.Outputs {
			isBlank := slices.Contains([]string{"<nil>", "", "[]", "map[]"}, fmt.Sprint(v))
			if !isBlank && key[0] != '_' && after.Resource(old.URN.Name()).Outputs[key] == nil {
				assert.Contains(tr.t, said, key, "%s has lost it", old.URN.Name())
			}
		}
	}
}
