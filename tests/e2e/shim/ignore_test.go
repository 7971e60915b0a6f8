package shim

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/programs"
	"github.com/stateshim/stateshim/tests/internal/provider/acme"
)

// An ignoredInput is a replacing input that has moved, and that the new program gives another value.
type ignoredInput struct {
	kind                string
	old, edited, stored engine.Map
	ignore              string
	// write is the path that a warning must give, if ignore is an old one.
	write string
}

func ignoredInputs(keep bool) map[string]ignoredInput {
	burst := func(n float64) engine.Map { return engine.Map{"burst": n} }
	volume := func(ignore, write string) ignoredInput {
		return ignoredInput{"volume", engine.Map{"zone": "north"}, engine.Map{"location": "south"}, engine.Map{"location": "north"}, ignore, write}
	}
	listed := func(kind, key, ignore, write string) ignoredInput {
		return ignoredInput{kind, engine.Map{"throttle": burst(5000)}, engine.Map{key: []any{burst(1)}}, engine.Map{key: []any{burst(5000)}}, ignore, write}
	}
	all := map[string]ignoredInput{
		"old-name":     volume("zone", "location"),
		"new-name":     volume("location", ""),
		"old-block":    listed("gateway", "throttles", "throttle", "throttles"),
		"new-block":    listed("gateway", "throttles", "throttles", ""),
		"old-path":     listed("gateway", "throttles", "throttle.burst", "throttles[0].burst"),
		"new-path":     listed("gateway", "throttles", "throttles[0].burst", ""),
		"same-key":     listed("limiter", "throttle", "throttle", ""),
		"same-key-new": listed("limiter", "throttle", "throttle[0].burst", ""),
		"kept-old":     volume("zone", "location"),
		"kept-new":     volume("location", ""),
	}
	for _, name := range []string{"kept-old", "kept-new"} {
		if input := all[name]; keep {
			input.edited = engine.Map{"zone": "south"}
			all[name] = input
		}
	}
	return all
}

func ignoring(release acme.Release, inputs map[string]ignoredInput) engine.Program {
	p := engine.Program{Release: release}
	for name, input := range inputs {
		if release == acme.Old {
			p = p.With(name, programs.Resource(input.kind, input.old))
		} else {
			p = p.With(name, programs.Resource(input.kind, input.edited)).WithOption("ignoreChanges", []string{input.ignore}, name)
		}
		p = p.WithInput(name, "name", name)
	}
	return p
}

func TestIgnoreChangesFollowsAMovedValue(t *testing.T) {
	t.Parallel()
	old := deployed(func(release acme.Release) engine.Program { return ignoring(release, ignoredInputs(false)) })

	for name, plugin := range map[string]acme.Plugin{"renamed": withRules, "kept": keeping} {
		parallel(t, name, func(t *testing.T) {
			inputs := ignoredInputs(plugin == keeping)
			s := old.open(t, plugin)
			s.write(ignoring(acme.New, inputs))
			for _, migrating := range [][]string{slices.Collect(maps.Keys(inputs)), nil} {
				result := s.up()
				assertStateOnly(t, result, migrating...)
				state := s.export()
				for name, input := range inputs {
					assertHolds(t, input.stored, state.Resource(name).Outputs, name+" outputs")
					if input.write == "" {
						assert.NotContains(t, messages(result, name), "ignoreChanges", name)
					} else {
						assert.Contains(t, messages(result, name), fmt.Sprintf("write %q", input.write), name)
					}
				}
			}

			// An update of something else must not send the ignored value to the cloud, or drop the stored one.
			p, edited := ignoring(acme.New, inputs), []string{}
			for name, input := range inputs {
				if other, ok := map[string]string{"volume": "comment", "gateway": "upstream"}[input.kind]; ok {
					p, edited = p.WithInput(name, other, "edited"), append(edited, name)
				}
			}
			s.write(p)
			assert.Equal(t, updates(edited...), s.up().Changes())
			for _, name := range edited {
				object, err := s.Cloud.Peek(inputs[name].kind, name)
				require.NoError(t, err)
				assertHolds(t, map[string]engine.Map{
					"volume":  {"comment": "edited", "location": "north"},
					"gateway": {"upstream": "edited", "throttle": []any{engine.Map{"burst": 5000.0}}},
				}[inputs[name].kind], object, name)
			}
		})
	}
	parallel(t, "without the shim", func(t *testing.T) {
		s := old.open(t, bare)
		p := ignoring(acme.New, ignoredInputs(false))
		s.write(only(p, "new-name"))
		assert.NotContains(t, s.run("preview").Step("new-name").Inputs, "location")
		s.write(only(p, "old-name"))
		assert.Contains(t, s.fail("preview").Output, "Invalid or unknown key")
	})
}

func TestRemovingAMovedInputIsARealUpdate(t *testing.T) {
	t.Parallel()
	volume := deployed(programs.Volume)
	for name, plugin := range map[string]acme.Plugin{"renamed": withRules, "kept": keeping} {
		parallel(t, name, func(t *testing.T) {
			s := volume.open(t, plugin)
			p := volume.program(acme.New)
			delete(p.Resources["volume"].Properties, "comment")
			s.write(p)
			result := s.up()
			assert.Equal(t, []string{"update volume data"}, result.Writes())
			assert.NotContains(t, messages(result, "volume"), stateOnly)
			object, err := s.Cloud.Peek("volume", "data")
			require.NoError(t, err)
			assert.Equal(t, engine.Map{"name": "data", "location": "north"}, object)
			assert.Empty(t, result.Step("volume").Outputs["comment"])
			// Check cannot tell a removed input from an ignored one, so stored inputs lose it a run later.
			assertStateOnly(t, s.up())
			assert.NotContains(t, s.export().Resource("volume").Inputs, "comment")
		})
	}
}
