package conformance_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/conformance"
	"github.com/stateshim/stateshim/internal/checks"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func TestAnAcceptanceCoversOnlyWhatItNames(t *testing.T) {
	next := directory{"Team": {Schema: attributes{"title": text()}}}
	team := exported(t, stored("Team", "t1", `{'colour': 'red', 'motto': 'go'}`, `{}`))
	accepting := func(known ...checks.Acceptance) checks.Report {
		subject := next.subject(t)
		subject.Accepted = known
		return run(t, subject, team)
	}
	colour := checks.Acceptance{
		Type: dirType("Team"), Check: checks.InputsAccepted, Path: "colour", Reason: "it is gone",
	}
	otherType, otherCheck, anyPath := colour, colour, colour
	otherType.Type, otherCheck.Check, anyPath.Path = dirType("Group"), checks.NoReplacement, ""

	report := accepting(colour, otherType, otherCheck)
	require.Equal(t, []string{"Team check-accepts-inputs motto"}, places(failures(report)))
	require.Contains(t, notes(report)[0].String(), "accepted: it is gone")
	require.Equal(t, []checks.Acceptance{otherType, otherCheck}, report.Unmatched)
	require.Empty(t, failures(accepting(anyPath)))
}

func TestAnAcceptanceNeedsAReasonAndACheck(t *testing.T) {
	for says, known := range map[string]checks.Acceptance{
		"has no reason":         {Type: native.Note, Check: checks.Migrates, Reason: " "},
		"is none of the checks": {Type: native.Note, Check: "migrate", Reason: "known"},
	} {
		subject := checks.Native(newNative(t), nil)
		subject.Accepted = []checks.Acceptance{known}
		_, err := checks.Run(t.Context(), subject, exported(t, oldNote(t)))
		require.ErrorContains(t, err, says)
	}
}

// inChild runs a test that is to fail in a process of its own, and returns the output.
func inChild(t *testing.T, body func()) string {
	t.Helper()
	const child = "CONFORMANCE_TEST_CHILD"
	if os.Getenv(child) != "" {
		body()
		t.SkipNow()
	}
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), child+"=1")
	output, err := command.CombinedOutput()
	require.Error(t, err, string(output))
	return string(output)
}

func TestAnAcceptedFailurePassesAndAStaleOneFails(t *testing.T) {
	output := inChild(t, func() {
		next := directory{"Team": {Schema: attributes{"title": text()}}}.info()
		team := conformance.Exports(exportFile(t, stored("Team", "t1", `{'colour': 'red'}`, `{}`)))
		gone := conformance.KnownFailure{Type: dirType("Team"), Check: "check-accepts-inputs", Reason: "it is gone"}
		stale := conformance.KnownFailure{Type: dirType("Team"), Check: "migrates", Reason: "it once failed"}
		subject := conformance.Bridged(next, schemaOf(t, next)).Accepting(gone)
		t.Run("known", func(t *testing.T) { conformance.Test(t, subject, team) })
		t.Run("stale", func(t *testing.T) { conformance.Test(t, subject.Accepting(stale), team) })
	})
	require.Contains(t, output, "--- PASS: "+t.Name()+"/known ")
	require.Contains(t, output, "accepted: it is gone")
	require.Contains(t, output, "--- FAIL: "+t.Name()+"/stale ")
	require.Contains(t, output, "the accepted failure migrates of dir:index:Team does not occur")
}

func TestAnAcceptedReplacementHidesNoUpdate(t *testing.T) {
	zone, tier := text(), text()
	zone.Default, zone.ForceNew, tier.Default = "north", true, "basic"
	subject := directory{"Disk": {Schema: attributes{"zone": zone, "tier": tier}}}.subject(t)
	disk := exported(t, stored("Disk", "d1", `{}`, `{}`))
	require.Equal(t, []string{"Disk no-replacement zone"}, places(failures(run(t, subject, disk))))

	subject.Accepted = []checks.Acceptance{
		{Type: dirType("Disk"), Check: checks.NoReplacement, Path: "zone", Reason: "programs must give the zone"},
	}
	require.Equal(t, []string{"Disk no-cloud-call tier"}, places(failures(run(t, subject, disk))))
}
