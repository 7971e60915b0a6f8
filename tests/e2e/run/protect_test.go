package run

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

func record(name, value string) engine.Resource {
	return programs.Resource("dns_record", engine.Map{"name": name, "value": value})
}

// ticket is a resource of which every Create makes a new object.
func ticket(name string) engine.Resource {
	return programs.Resource("ticket", engine.Map{"name": name})
}

func without(p engine.Program, names ...string) engine.Program {
	p.Resources = maps.Clone(p.Resources)
	for _, name := range names {
		delete(p.Resources, name)
	}
	return p
}

func onBothCLIs(t *testing.T, test func(*testing.T, engine.CLI)) {
	t.Parallel()
	for name, cli := range map[string]engine.CLI{"current": engine.Current, "oldest": engine.Oldest} {
		parallel(t, name, func(t *testing.T) { test(t, cli) })
	}
}

// stopped runs a command under --protect, which must exit with 1 and delete nothing. It also returns stateshim's
// own closing words.
func (s stack) stopped(args ...string) (result engine.Result, words string) {
	s.t.Helper()
	cmd := s.Command(append(args, "--non-interactive")...)
	if args[0] != "preview" {
		cmd.Args = append(cmd.Args, "--yes")
	}
	result = s.MustObserve(s.t, cmd)
	require.Equal(s.t, 1, cmd.ProcessState.ExitCode(), result.Output)
	require.False(s.t, deletes(result), result.Output)
	at := strings.LastIndex(result.Output, "stateshim: --protect")
	require.GreaterOrEqual(s.t, at, 0, result.Output)
	return result, result.Output[at:]
}

func deletes(result engine.Result) bool {
	return slices.ContainsFunc(result.Writes(), func(write string) bool { return strings.HasPrefix(write, "delete ") })
}

// entries lists the example provider's resources in state, with their marks.
func (s stack) entries() (all []string) {
	s.t.Helper()
	deployment := s.state().Deployment
	require.Empty(s.t, deployment.PendingOperations)
	for _, r := range deployment.Resources {
		if r.Custom {
			entry := r.URN.Name() + " " + string(r.ID)
			if r.Delete || r.PendingReplacement {
				entry += " pending"
			}
			all = append(all, entry)
		}
	}
	slices.Sort(all)
	return all
}

func (s stack) taint(name string) {
	s.t.Helper()
	s.prints("state", "taint", "--yes", string(s.state().Resource(name).URN))
}

func TestProtectStopsEveryReplacementAndDelete(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, cli engine.CLI) {
		network := programs.Resource("network", engine.Map{"name": "main", "region": "east"})
		base := engine.Program{Release: acme.New}.
			With("job", ticket("job")).WithOption("replacementTrigger", "one", "job").
			With("follower", ticket("follower")).WithOption("replaceWith", []string{"${job}"}, "follower").
			WithOption("dependsOn", []string{"${job}"}, "follower").
			With("www", record("www", "1")).
			With("network", network).WithOption("deleteBeforeReplace", true, "network").
			With("subnet", ticket("in-${network.region}")).WithOption("deletedWith", "${network}", "subnet").
			And(engine.Program{}.With("abroad", ticket("abroad")).WithProvider("explicit").
				WithInput("explicit", "assumeRole", engine.Map{"roleArn": "one"}))
		deployed := deployOn(t, cli, acme.SDKv2, base)
		before := deployed.entries()
		renamed := without(base, "abroad").With("overseas", base.Resources["abroad"]).
			WithOption("aliases", []string{base.URN("abroad")}, "overseas")

		for name, c := range map[string]struct {
			program engine.Program
			flags   []string
			taint   string
			cause   string
		}{
			"an input": {
				program: base.WithInput("abroad", "name", "other"),
				cause:   "ticket \"abroad\" would be replaced.\n    Your program changed name.\n    Undo that change.",
			},
			"delete before replace": {
				program: base.WithInput("network", "region", "west"), cause: "Your program changed region.",
			},
			"replaceOnChanges": {
				program: base.WithInput("www", "value", "2").WithOption("replaceOnChanges", []string{"value"}, "www").
					WithOption("deleteBeforeReplace", true, "www"),
				cause: "would be replaced: it has replaceOnChanges.\n    Your program changed value.",
			},
			"a trigger":      {program: base.WithOption("replacementTrigger", "two", "job"), cause: "trigger changes"},
			"replace":        {program: base, flags: []string{"--replace", base.URN("job")}, cause: "in --replace"},
			"target-replace": {program: base, flags: []string{"--target-replace", "**::abroad"}, cause: "in --replace"},
			"taint":          {program: base, taint: "job", cause: "it is tainted"},
			"taint, alias":   {program: renamed, taint: "abroad", cause: `could be ticket "abroad" under an alias`},
			"replace, alias": {program: renamed, flags: []string{"--replace", "**::overseas"}, cause: "alias"},
			"provider config": {
				program: base.WithInput("explicit", "assumeRole", engine.Map{"roleArn": "two"}),
				cause: `provider "explicit" would be replaced, and all its resources with it: ` +
					"its config changes in assumeRole",
			},
			"a delete": {
				program: without(base, "www"), cause: `"www" would be deleted: the program no longer has it`,
			},
			"deletedWith": {program: without(base, "network", "subnet"), cause: `network "network" would be deleted`},
			"continue-on-error": {
				program: without(base, "www").WithInput("abroad", "name", "other"),
				flags:   []string{"--continue-on-error"}, cause: `"abroad" would be replaced`,
			},
		} {
			parallel(t, name, func(t *testing.T) {
				s := deployed.in(t).clone()
				if c.taint != "" {
					s.taint(c.taint)
				}
				up := append([]string{"up", "--skip-preview"}, c.flags...)
				result, words := s.write(c.program).through("--protect").stopped(up...)
				assert.Contains(t, words, c.cause)
				assert.Empty(t, result.Writes())
				assert.Equal(t, before, s.entries())
				assert.True(t, deletes(s.succeeds(up...)), "plain Pulumi does it, and can go on from there")
			})
		}
		parallel(t, "destroy", func(t *testing.T) {
			s := deployed.in(t).clone()
			for _, route := range []stack{s.through("--protect"), s.through("--protect").behind(byPath)} {
				_, words := route.stopped("destroy", "--skip-preview")
				assert.Contains(t, words, `"www" would be deleted: the command destroys it`)
			}
			assert.Equal(t, before, s.entries())
			assert.True(t, deletes(s.succeeds("destroy", "--skip-preview")))
			assert.Empty(t, s.entries())
		})
		parallel(t, "a preview comes first", func(t *testing.T) {
			s := deployed.in(t).clone().write(base.WithInput("www", "value", "2").WithInput("abroad", "name", "other").
				WithOption("dependsOn", []string{"${www}"}, "abroad"))
			for _, command := range []string{"preview", "up"} {
				result, _ := s.through("--protect").stopped(command)
				assert.Empty(t, result.Writes())
			}
			result, _ := s.through("--protect").stopped("up", "--skip-preview")
			assert.Equal(t, []string{"update dns_record www"}, result.Writes())
			assert.Equal(t, "2", s.state().Resource("www").Outputs["value"])
		})
		parallel(t, "a trigger is stopped after the preview", func(t *testing.T) {
			s := deployed.in(t).clone().write(base.WithOption("replacementTrigger", "two", "job"))
			result, words := s.through("--protect").stopped("up")
			assert.Contains(t, words, "trigger changes")
			assert.Empty(t, result.Writes())
		})
	})
}

func TestProtectChangesNothingElse(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, cli engine.CLI) {
		before := engine.Program{Release: acme.New}.
			With("www", record("www", "1")).With("lost", record("lost", "1")).With("aliased", record("aliased", "1")).
			With("retained", record("retained", "1")).WithOption("retainOnDelete", true, "retained")
		after := without(before, "retained", "aliased").WithInput("www", "value", "2").With("new", record("new", "1")).
			With("renamed", before.Resources["aliased"]).
			WithOption("aliases", []string{before.URN("aliased")}, "renamed")
		deployed := deployOn(t, cli, acme.SDKv2, before).write(after)
		// After a refresh this one is a plain create, although state had it.
		require.NoError(t, deployed.Cloud.Delete("dns_record", "lost"))
		bare := deployed.clone()
		want := bare.succeeds("up", "--refresh")
		require.Equal(t, "create", want.Changes()["lost"])

		for name, route := range map[string]func(stack) stack{
			"direct": func(s stack) stack { return s }, "by path": func(s stack) stack { return s.behind(byPath) },
		} {
			parallel(t, name, func(t *testing.T) {
				s := deployed.in(t).clone()
				got := route(s.through("--protect")).succeeds("up", "--refresh")
				assert.Equal(t, want.Changes(), got.Changes())
				assert.ElementsMatch(t, want.Writes(), got.Writes())
				assert.Equal(t, bare.entries(), s.entries())
				warns := strings.Contains(want.Output, "warning")
				assert.Equal(t, warns, strings.Contains(got.Output, "warning"), got.Output)
			})
		}
	})
}

// The preview cannot know the trigger or the name, so it shows replacements that never come.
func TestProtectWaitsForUnknownValues(t *testing.T) {
	t.Parallel()
	p := notes(native.New, "source", "named", "triggered").WithInput("named", "name", "${source.token}").
		WithOption("replacementTrigger", "${source.token}", "triggered")
	s, _ := smallStack(t)
	s.write(p).succeeds("up", "--skip-preview")
	s.Env = append(s.Env, "PULUMI_DISABLE_PROVIDER_PREVIEW=true")
	planned := s.write(p.WithInput("source", "text", "new")).succeeds("preview").Changes()
	require.Contains(t, planned["named"], "replace")
	require.Contains(t, planned["triggered"], "replace")
	assert.Equal(t, []string{"update note a"}, s.through("--protect").succeeds("up").Writes())
}

// What it follows has no object, so that replacement is not stopped first.
func TestProtectStopsAReplaceWith(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, cli engine.CLI) {
		p := engine.Program{Release: acme.New}.
			With("leader", engine.Resource{Type: acme.ProviderType}).
			WithOption("replacementTrigger", "one", "leader").
			With("follower", ticket("follower")).WithOption("replaceWith", []string{"${leader}"}, "follower").
			WithOption("dependsOn", []string{"${leader}"}, "follower")
		s := deployOn(t, cli, acme.SDKv2, p).write(p.WithOption("replacementTrigger", "two", "leader"))
		require.True(t, deletes(s.clone().succeeds("up", "--skip-preview")), "plain Pulumi")
		result, words := s.through("--protect").stopped("up")
		assert.Contains(t, words, `ticket "follower" would be replaced: a resource in its replaceWith is replaced`)
		assert.Empty(t, result.Writes())
		s.succeeds("up", "--skip-preview")
	})
}

// The engine would store the other object, and keep the first for the next update to delete.
func TestProtectStopsAnotherObjectFromTakingAResourcesPlace(t *testing.T) {
	onBothCLIs(t, func(t *testing.T, cli engine.CLI) {
		p := engine.Program{Release: acme.New}.With("www", record("www", "1")).With("other", record("other", "1"))
		deployed := deployOn(t, cli, acme.SDKv2, p)
		for name, taken := range map[string]engine.Program{
			"import": p.With("www", record("other", "1")).WithOption("import", "other", "www"),
			"get":    p.With("www", engine.Resource{Type: p.Resources["www"].Type, Get: engine.Map{"id": "other"}}),
		} {
			parallel(t, name, func(t *testing.T) {
				const cause = "would be replaced: the program imports or reads another object in its place"
				s := deployed.in(t).clone().write(taken)
				before := s.entries()
				for _, args := range [][]string{{"preview"}, {"up", "--skip-preview"}} {
					_, words := s.through("--protect").stopped(args...)
					assert.Contains(t, words, cause)
				}
				assert.Equal(t, before, s.entries())
				report, _ := s.Tool(stateshim, "upgrade", "--dry-run").Output()
				assert.Contains(t, string(report), cause)
			})
		}
	})
}

func TestProtectStopsADeleteThatIsLeftOver(t *testing.T) {
	t.Parallel()
	p := engine.Program{Release: acme.New}.With("www", record("www", "1")).With("old", record("old", "1"))
	s := deploy(t, p).write(without(p, "old"))
	state := s.state()
	for i, r := range state.Deployment.Resources {
		if r.URN.Name() == "old" {
			state.Deployment.Resources[i].URN, state.Deployment.Resources[i].Delete = state.Resource("www").URN, true
		}
	}
	require.NoError(t, s.Import(state))
	_, words := s.through("--protect").stopped("up")
	assert.Contains(t, words, "an earlier update replaced it")
	assert.Equal(t, []string{"delete dns_record old"}, s.succeeds("up").Writes())
}

func TestProtectInScripts(t *testing.T) {
	t.Parallel()
	deployed, _ := smallStack(t)
	deployed.succeeds("up", "--skip-preview")
	for _, call := range []string{fromPath, byPath} {
		// Only the stack and the flags of the second call show that its Create is a replacement.
		script := call + `; ` + call + ` --replace '**::note' || true`
		result, words := deployed.through("--protect").behind(script).stopped("up", "--skip-preview")
		assert.Contains(t, words, `note "note" would be replaced: the command names it`)
		assert.Empty(t, result.Writes())
	}
}

func TestProtectWithRulesAndMoves(t *testing.T) {
	t.Parallel()
	s, _ := smallStack(t)
	s.succeeds("up", "--skip-preview")
	moved := func(label string) engine.Program {
		return notes(native.New, "memo").WithInput("memo", "labels", engine.Map{"fn::secret": []string{label}})
	}
	rules := []string{"--rules", file(t, native.Rules)}
	moves := []string{"--moves", file(t, "version: 1\nmoves: [{from: note, to: memo}]")}
	all := s.through(slices.Concat(rules, moves, []string{"--protect"})...)

	result, words := all.write(moved(acme.SecretPrefix+"blue")).stopped("up", "--skip-preview")
	assert.Contains(t, words, "Your program changed labels.")
	assert.NotContains(t, result.Output, acme.SecretPrefix)

	s.write(moved("red"))
	s.through(append(moves, "--protect")...).stopped("up", "--skip-preview")
	assert.Empty(t, all.succeeds("up").Writes())
}

// Stopping this Delete would leave two entries for one object, and the next plain update would destroy it.
func TestProtectLetsTheGuardFinishARename(t *testing.T) {
	t.Parallel()
	s := deploy(t, labelled(acme.New, "before", "bug")).write(labelled(acme.New, "after", "bug"))
	assert.Contains(t, said(s.through("--protect").succeeds("up"), "before"), "kept the object")
	assert.Equal(t, []string{"label repo:bug"}, s.cloudObjects())
	s.succeeds("preview", "--expect-no-changes")

	s.Env = append(s.Env, "STATESHIM_DISABLE=migrate,guard")
	s.write(labelled(acme.New, "last", "bug")).through("--protect").stopped("up")
}

func TestProtectRefusesWhatItCannotSee(t *testing.T) {
	t.Parallel()
	for cause, arrange := range map[string]func(stack) stack{
		"PULUMI_DEBUG_PROVIDERS": func(s stack) stack {
			return s.behind("PULUMI_DEBUG_PROVIDERS=other:1 " + fromPath + " || true")
		},
		"its own PULUMI_HOME": func(s stack) stack { return s.behind("PULUMI_HOME=$HOME " + fromPath + " || true") },
		"a path of its own": func(s stack) stack {
			writeTree(s.t, s.Command().Dir, map[string]string{
				"Pulumi.yaml": "name: shop\nruntime: yaml\nplugins: {providers: [{name: acme, path: .}]}\n",
			})
			return s
		},
		"is not a binary": func(s stack) stack {
			writeTree(s.t, s.home("plugins"), map[string]string{"resource-web-v1.0.0/PulumiPlugin.yaml": "runtime: go"})
			return s
		},
		"dynamic provider": func(s stack) stack {
			state := s.state()
			dynamic := state.Resource("default_1_0_0")
			dynamic.Type = "pulumi:providers:pulumi-nodejs"
			dynamic.URN = "urn:pulumi:dev::shop::pulumi:providers:pulumi-nodejs::default"
			state.Deployment.Resources = append(state.Deployment.Resources, dynamic)
			require.NoError(s.t, s.Import(state))
			s.Env = append(s.Env, "PULUMI_IGNORE_AMBIENT_PLUGINS=true")
			return s
		},
	} {
		parallel(t, cause, func(t *testing.T) {
			s, _ := smallStack(t)
			s.succeeds("up", "--skip-preview")
			s.write(notes(native.Old, "other").WithInput("other", "name", "b"))
			result, words := arrange(s.through("--protect")).stopped("up", "--skip-preview")
			assert.Contains(t, words, "cannot see every provider")
			assert.Contains(t, words, cause)
			assert.Empty(t, result.Calls)
		})
	}
}

func TestProtectAllowsNoDownloadInMidRun(t *testing.T) {
	t.Parallel()
	s := deploy(t, records(acme.Old, ""))
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, s.InstallBinary("web", string(acme.New), self, siteVariable+"=1"))
	server := s.servePlugins()
	s.uninstall(acme.New)
	site := engine.Resource{Type: siteType, Options: engine.Map{"version": acme.New}}
	s.write(records(acme.Old, "").With("site", site))
	up := s.through("--protect").run("up")
	require.True(t, up.Failed, up.Output)
	assert.Contains(t, up.Output, "no resource plugin 'pulumi-resource-acme'")
	assert.Empty(t, server.downloads())
}

func TestDeleteOfAnIDThatAnotherTypeTookStops(t *testing.T) {
	t.Parallel()
	as := func(kind string) engine.Program {
		return engine.Program{Release: acme.New}.With(kind, programs.Resource(kind, engine.Map{"name": "mail"}))
	}
	s := deploy(t, as("variable")).write(as("secret"))
	assert.Contains(t, s.clone().succeeds("up", "--skip-preview").Writes(), "delete variable mail", "the bare provider")
	unguarded := file(t, `{version: 1, provider: {name: acme, since: 2.0.0}, resources: {"`+string(acme.Token("variable"))+`": {identity: none}}}`)
	assert.Contains(t, s.clone().through("--rules", unguarded).succeeds("up", "--skip-preview").Writes(), "delete variable mail")

	up := s.clone().through().run("up", "--skip-preview")
	assert.True(t, up.Failed)
	assert.NotContains(t, up.Writes(), "delete variable mail")
	warning := said(up, "variable")
	require.Contains(t, warning, `variable "variable" has the ID "mail", and secret "secret" has just been created`)

	quoted := strings.Split(warning, "`")
	moved := s.through("--moves", file(t, "version: 1\nmoves:\n  - "+quoted[len(quoted)-2])).succeeds("preview")
	assert.NotContains(t, moved.Changes(), "variable", "the move that it names makes it a rename")
	assert.NotEqual(t, "create", moved.Changes()["secret"])
}
