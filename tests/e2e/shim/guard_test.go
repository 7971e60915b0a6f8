package shim

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// guarding has every identity: two from the rule file, and one from Go.
var guarding = acme.Plugin{Release: acme.New, Shim: true, Rules: true, GoRules: true}

const keptNotice = "kept the object of"

func label(name, color string) engine.Resource {
	return programs.Resource("label", engine.Map{"repository": "repo", "name": name, "color": color})
}

func valued(kind, name, value string) engine.Resource {
	return programs.Resource(kind, engine.Map{"name": name, "value": value})
}

func attachment(policy string) engine.Resource {
	return programs.Resource("attachment", engine.Map{"role": "ci", "policy": policy})
}

func membership(user string) engine.Resource {
	return programs.Resource("membership", engine.Map{"user": user})
}

func protection(name, level string) engine.Resource {
	return programs.Resource("protection", engine.Map{"name": name, "level": level})
}

func declaring(resources engine.Resources) engine.Program {
	return engine.Program{Release: acme.New, Resources: resources}
}

var (
	beforeRenames = declaring(engine.Resources{
		"myRedLabel": label("bug", "red"), "oldDocs": label("docs", "blue"), "steady": label("steady", "grey"),
		"oldVariable": valued("variable", "REGION", "eu"), "oldSecret": valued("secret", "TOKEN", acme.SecretPrefix+"1"),
		"attach0": attachment("a"), "attach1": attachment("b"), "attach2": attachment("c"),
		"upper": membership("Alice"), "lower": membership("alice"),
		"main": protection("main", "lax"),
	})
	afterRenames = declaring(engine.Resources{
		"dangerLabel": label("bug", "red"), "newDocs": label("docs", "green"), "steady": label("steady", "grey"),
		"newVariable": valued("variable", "REGION", "eu"), "newSecret": valued("secret", "TOKEN", acme.SecretPrefix+"2"),
		"attach0": attachment("b"), "attach1": attachment("c"),
		"lower": membership("alice"),
		"main":  protection("main", "strict"),
	})
	// replaceSteady makes a replacement that differs in nothing from what it replaces.
	replaceSteady = "--replace=" + afterRenames.URN("steady")
	afterObjects  = []string{
		"attachment ci:b", "attachment ci:c", "label repo:bug", "label repo:docs", "label repo:steady",
		"membership alice", "protection main", "secret TOKEN", "variable REGION",
	}
	// adopted is deployed by the new release, so that its Deletes go there.
	adopted = deployed(func(acme.Release) engine.Program { return beforeRenames.WithOption("version", acme.New) })
)

func TestGuardKeepsAdoptedObjects(t *testing.T) {
	t.Parallel()
	renamed := func(t *testing.T, plugin acme.Plugin) stack {
		s := adopted.open(t, plugin)
		s.write(afterRenames)
		return s
	}
	parallel(t, "without the shim all are lost", func(t *testing.T) {
		s := renamed(t, bare)
		s.up(replaceSteady)
		assert.Empty(t, s.objects())
	})
	parallel(t, "with it none is", func(t *testing.T) {
		s := renamed(t, guarding)
		result := s.up(replaceSteady, "--parallel=16")
		assert.Equal(t, afterObjects, s.objects())
		docs, err := s.Cloud.Peek("label", "repo:docs")
		require.NoError(t, err)
		assert.Equal(t, "green", docs["color"])
		assert.NotContains(t, result.Output, acme.SecretPrefix)
		assert.Equal(t, engine.Secret(acme.SecretPrefix+"2"), s.export().Resource("newSecret").Outputs["value"])
		for name, parts := range map[string][]string{
			"myRedLabel": {"dangerLabel", `the same ID, "repo:bug"`},
			"upper":      {"lower", "the same user"},
			"attach1":    {"attach0", "the same role and policy", "not by position"},
			"main":       {"its replacement has the same name", "deleteBeforeReplace: true"},
		} {
			for _, part := range append(parts, keptNotice) {
				assert.Contains(t, messages(result, name), part)
			}
		}
		assert.Empty(t, messages(result, "attach0"))
		s.assertSettled()

		advice := regexp.MustCompile("if \"(\\w+)\" has the option `aliases: \\[\"(.+)\"\\]`")
		aliased, aliases := afterRenames, renamed(t, bare)
		for _, name := range []string{"myRedLabel", "oldDocs", "oldVariable", "oldSecret"} {
			match := advice.FindStringSubmatch(messages(result, name))
			require.NotNil(t, match, name)
			aliased = aliased.WithOption("aliases", []string{match[2]}, match[1])
		}
		aliases.write(aliased)
		steps := aliases.up().Changes()
		maps.DeleteFunc(steps, func(name, _ string) bool {
			return strings.HasPrefix(name, "attach") || name == "upper" || name == "main"
		})
		assert.Equal(t, updates("newDocs", "newSecret"), steps, "with the aliases from the warnings")
	})
	parallel(t, "with no identity only equal IDs are kept", func(t *testing.T) {
		s := renamed(t, shimmed)
		result := s.up()
		assert.Equal(t, []string{"label repo:bug", "label repo:docs", "label repo:steady", "secret TOKEN", "variable REGION"}, s.objects())
		assert.Contains(t, messages(result, "main"), "declare an `identity`")
	})
	for name, parallelism := range map[string]string{"in series": "--parallel=1", "in parallel": "--parallel=16"} {
		parallel(t, "deleteBeforeReplace "+name, func(t *testing.T) {
			s := adopted.open(t, guarding)
			s.write(afterRenames.WithOption("deleteBeforeReplace", true))
			writes := s.up(replaceSteady, parallelism).Writes()
			assert.Equal(t, afterObjects, s.objects())
			assert.Subset(t, writes, []string{"delete protection main", "delete label repo:steady"})
		})
	}
	parallel(t, "the run dies before its deletes", func(t *testing.T) {
		s := renamed(t, bare)
		s.Env = []string{acme.CrashVariable + "=1"}
		died := s.fail("up", "--skip-preview", replaceSteady)
		require.Contains(t, died.Writes(), "create label repo:steady")
		require.Subset(t, s.objects(), afterObjects)
		s.Env = nil
		s.install(guarding)

		clone, err := s.Clone()
		require.NoError(t, err)
		unguarded := stack{clone, t}
		unguarded.Env = []string{"STATESHIM_DISABLE=guard"}
		unguarded.up()
		assert.Empty(t, unguarded.objects())

		assert.Equal(t, []string{"delete attachment ci:a"}, s.up().Writes())
		assert.Equal(t, afterObjects, s.objects())
		s.assertSettled()
	})
}

func TestGuardOnTheFrameworkAndTheOldestCLI(t *testing.T) {
	t.Parallel()
	from := emptyOf(acme.Framework).deploying(adopted.program)
	for name, c := range map[string]struct {
		plugin acme.Plugin
		left   []string
	}{"shim": {guarding, afterObjects}, "without the shim": {bare, nil}} {
		parallel(t, name, func(t *testing.T) {
			c.plugin.Kind = acme.Framework
			s := from.open(t, c.plugin)
			s.CLI = engine.Oldest
			s.write(afterRenames)
			s.up(replaceSteady)
			assert.ElementsMatch(t, c.left, s.objects())
		})
	}
}

func TestGuardLetsGo(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{"", "--refresh", "--run-program", "--refresh --run-program"} {
		parallel(t, "destroy "+flags, func(t *testing.T) {
			s := adopted.open(t, guarding)
			require.NotEmpty(t, s.objects())
			result := s.run(append([]string{"destroy", "--skip-preview"}, strings.Fields(flags)...)...)
			assert.Empty(t, s.objects())
			assert.NotContains(t, result.Output, keptNotice)
		})
	}
	parallel(t, "up", func(t *testing.T) {
		s := empty.open(t, guarding)
		under := func(provider string) engine.Resource {
			r := label("shared", "red")
			r.Options = engine.Map{"provider": "${" + provider + "}"}
			return r
		}
		before := declaring(engine.Resources{
			"upper": membership("Alice"), "lower": membership("alice"),
			"first": label("twice", "red"), "second": label("twice", "red"),
			"variable": valued("variable", "X", "1"), "secret": valued("secret", "X", "hidden"),
			"ticket": programs.Resource("ticket", engine.Map{"name": "t"}),
			"east":   {Type: acme.ProviderType, Properties: engine.Map{"apiToken": "east"}}, "inEast": under("east"),
			"west": {Type: acme.ProviderType, Properties: engine.Map{"apiToken": "west"}}, "inWest": under("west"),
			"onChange": label("change", "red"), "triggered": label("trigger", "red"),
			"root": protection("root", "lax"), "dependent": protection("dependent", "${root.level}"),
		}).WithOption("deleteBeforeReplace", true, "onChange", "triggered", "root").
			WithOption("replaceOnChanges", []string{"color"}, "onChange")
		s.write(before.WithOption("replacementTrigger", "1", "triggered"))
		s.up()
		ticket := func() string { return "ticket t:" + s.export().Resource("ticket").Outputs["serial"].(string) }
		oldTicket := ticket()

		// The provider finds no replacement in onChange and triggered; the engine replaces them anyway.
		after := before.WithInput("onChange", "color", "blue").WithInput("root", "level", "strict").
			WithOption("replacementTrigger", "2", "triggered")
		for _, name := range []string{"upper", "lower", "first", "second", "variable", "inWest"} {
			delete(after.Resources, name)
		}
		s.write(after)
		result := s.up("--refresh", "--replace", after.URN("ticket"))
		assert.NotContains(t, result.Output, keptNotice)
		// Both providers have the one fake cloud, so the label's Delete shows only as a call.
		assert.Subset(t, result.Writes(), []string{
			"delete label repo:shared", "delete label repo:change", "delete label repo:trigger",
			"delete protection root", "delete protection dependent", "delete " + oldTicket,
		})
		assert.Equal(t,
			[]string{"label repo:change", "label repo:trigger", "protection dependent", "protection root", "secret X", ticket()},
			slices.DeleteFunc(s.objects(), func(object string) bool { return object == "label repo:shared" }))
	})
}
