package review

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/report"
	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// Each of these tests takes its way out of a block from the report alone.

func upgraded(p engine.Program) engine.Program {
	p.Release = acme.New
	return p
}

func TestAdviceOnAChangedID(t *testing.T) {
	t.Parallel()
	old := programs.Principal(acme.Old).WithInput("reader", "principal", "${principal.id}")
	s := deploy(t, old).write(upgraded(old))

	o := s.upgrade(report.Blocked)

	advice := o.quoted(t, `(?s)"(\w+)" would be replaced: (\w+) is given the ID of \w+ "(\w+)".* output (\w+) still holds`)
	s.write(upgraded(old).WithInput(advice[0], advice[1], "${"+advice[2]+"."+advice[3]+"}")).upgrade(report.Upgraded)
	assert.Empty(t, s.pending())
}

func TestAdviceOnAnInputThatWasRenamed(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.Volume(acme.Old))
	// An SDK drops the names that it does not know.
	next := engine.Program{Release: acme.New}.With("volume", programs.Resource("volume", object{"name": "data"}))
	rules := engine.TempFile(t, "rules.yaml", `{version: 1, provider: {name: acme, since: 2.0.0}, resources: {
  "acme:index/volume:Volume": {rules: [{rename: {from: zone, to: location}}, {rename: {from: note, to: comment}}]}}}`)

	o := s.write(next).upgrade(report.Blocked, "--rules", rules)

	assert.NotContains(t, o.text, "Undo")
	require.NotNil(t, o.blocker(t, "volume").Edit)
	for _, f := range o.Notes {
		require.NotNil(t, f.Edit)
		assert.Contains(t, o.text, "write "+f.Edit.To)
		next = next.WithInput(f.URN.Name(), f.Edit.To, f.Edit.Value)
	}
	s.write(next).upgrade(report.Upgraded, "--rules", rules)
	assert.Empty(t, s.pending())
}

func TestAdviceOnAProgramThatFails(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.Domain(acme.Old)).write(upgraded(programs.Domain(acme.Old)))

	text, result := s.stateshim("upgrade", "--dry-run", "--color", "always")

	assert.True(t, result.Failed)
	assert.Contains(t, text, "verification does not exist")
	assert.NotContains(t, text, "Undo")
	assert.NotRegexp(t, `<\{%|[^\x1b]\[[0-9;]+m`, text, "a broken colour code")
}

func TestAdviceOnAnUnknownInput(t *testing.T) {
	t.Parallel()
	old := engine.Program{Release: acme.Old, Resources: engine.Resources{
		"key":   programs.Resource("authority", object{"name": "ca", "note": "first"}),
		"grant": programs.Resource("role_assignment", object{"name": "grant", "principal": "${key.public}"}),
	}}
	edited := upgraded(old).WithInput("key", "note", "second")
	s := deploy(t, old).write(edited)
	require.Contains(t, s.pending()["grant"], "replace")

	o := s.upgrade(report.Blocked)

	assert.Equal(t, report.KindNotKnown, o.blocker(t, "grant").Kind)
	assert.NotContains(t, o.text, "--allow")
	name := o.quoted(t, `waits for the change to \w+ "(\w+)". Upgrade first, and then make that change`)[0]
	s.write(edited.With(name, old.Resources[name])).upgrade(report.Upgraded)
	assert.Equal(t, []string{"update authority ca"}, s.write(edited).Up(t).Writes())
}

func TestAdviceOnAnOutputThatReplaces(t *testing.T) {
	t.Parallel()
	old := engine.Program{Release: acme.Old, Resources: engine.Resources{
		"handed":  programs.Resource("permit", object{"name": "handed", "holder": "ann"}),
		"lapsed":  programs.Resource("permit", object{"name": "lapsed", "holder": "nobody"}),
		"expired": programs.Resource("permit", object{"name": "expired", "holder": "nobody"}),
	}}
	edited := upgraded(old).WithInput("handed", "holder", "bob")
	s := deploy(t, old).write(edited)

	o := s.upgrade(report.Blocked)

	assert.NotContains(t, o.text, "stored value")
	assert.NotContains(t, o.text, "__meta")
	assert.Contains(t, o.blocker(t, "expired").What, "no input differs")
	input := o.quoted(t, `Your program changed (\w+)\.\s+Undo that change`)[0]
	flag := strings.Fields(o.quoted(t, "`(--allow expired.*)`")[0])
	s.write(edited.WithInput("handed", input, old.Resources["handed"].Properties[input])).upgrade(report.Upgraded, flag...)
	assert.NotContains(t, s.pending(), "handed")
}

func TestAdviceOnAValueThatWouldBeLost(t *testing.T) {
	t.Parallel()
	s := deploy(t, programs.Volume(acme.Old))
	next := engine.Program{Release: acme.New}.With("volume", programs.Resource("volume", object{"name": "data", "location": "north"}))

	o := s.write(next).upgrade(report.Blocked)

	edit := o.blocker(t, "volume").Edit
	require.NotNil(t, edit)
	s.write(next.WithInput("volume", edit.To, edit.Value)).upgrade(report.Upgraded)
	assert.Empty(t, s.pending())
}

func TestEachUpdateSaysWhoCausesIt(t *testing.T) {
	t.Parallel()
	old := engine.Program{Release: acme.Old, Resources: engine.Resources{
		"kept":    programs.Resource("signer", object{"name": "kept", "keyPem": secret("one")}),
		"swapped": programs.Resource("signer", object{"name": "swapped", "keyPem": secret("two")}),
		"edited":  programs.Resource("variable", object{"name": "edited", "value": "red"}),
		"drifted": programs.Resource("variable", object{"name": "drifted", "value": "red"}),
	}}
	s := deploy(t, old)
	state := s.MustExport(t)
	maps.Copy(state.Resource("drifted").Outputs, object{"value": "green"})
	require.NoError(t, s.Import(state))
	require.NoError(t, s.Cloud.Put("variable", "drifted", object{"name": "drifted", "value": "green"}))
	s.write(upgraded(old).WithInput("swapped", "keyPem", secret("three")).WithInput("edited", "value", "blue"))

	text, _ := s.stateshim("upgrade", "--dry-run", "--diff")
	o := s.upgrade(report.Upgraded)

	assert.Contains(t, text, `inputs.value: "red" -> "blue" (program)`)
	assert.Contains(t, text, `inputs.keyPem: "[secret]" -> "[secret]" (program)`)
	assert.NotContains(t, text, "\x1b")
	assert.Regexp(t, `store the value of keyPem in place of its hash \(kept\b`, text)
	assert.NotContains(t, text, "changes keyPem (kept)")
	assert.Contains(t, text, "you changed keyPem (swapped)")
	assert.Equal(t, report.FromDrift, named(t, o.Left, "drifted").Changes[0].Source)
	assert.Equal(t, []report.Change{{
		Field: "inputs", Path: "value", From: json.RawMessage(`"red"`), To: json.RawMessage(`"blue"`), Source: report.FromProgram,
	}}, named(t, o.Left, "edited").Changes)
	assert.Zero(t, named(t, o.Left, "edited").Position, "YAML gives no place in the program")
}

func TestChangesWithNoUpgrade(t *testing.T) {
	t.Parallel()
	kept := programs.Volume(acme.New)
	s := deploy(t, kept.And(programs.Bucket(acme.New)))
	s.each("a delete and a replacement pass unless protected", func(t *testing.T, s stack) {
		s.write(kept.WithInput("volume", "location", "south"))
		o := s.upgrade(report.Current)
		assert.Equal(t, report.KindDelete, named(t, o.Left, "bucket").Kind)
		assert.Equal(t, report.KindReplace, named(t, o.Left, "volume").Kind)
		assert.Len(t, s.upgrade(report.Blocked, "--protect").Blocked, 2)
	})
	s.each("a rename blocks", func(t *testing.T, s stack) {
		s.write(kept.With("assets", programs.Bucket(acme.New).Resources["bucket"]))
		assert.Equal(t, report.KindRename, s.upgrade(report.Blocked).blocker(t, "bucket").Kind)
	})
}
