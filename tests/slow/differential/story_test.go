package differential

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/tests/internal/engine"
	"github.com/stateshim/stateshim/tests/internal/provider/habits"
)

// title names a failure, and says how to see it again.
func (h history) title(m mode, last int) string {
	provider := "default"
	if h.explicitProvider {
		provider = "explicit"
	}
	return fmt.Sprintf("seed %d, mode %s, step %d (%s, %s provider); repeat with -seed %d",
		h.seed, m.name, last, h.provider.Kind, provider, h.seed)
}

// summary lists the commands up to a step.
func (h history) summary(last int) string {
	var lines []string
	for i, s := range h.steps[:last+1] {
		lines = append(lines, fmt.Sprintf("step %d: %s", i, s))
	}
	return strings.Join(lines, "\n")
}

func (s step) String() string {
	text := "up"
	if s.refresh {
		text += " --refresh"
	}
	if s.isTargeted() {
		text += fmt.Sprint(" --target groups ", s.targets)
	}
	if s.upgrades {
		text += ", with the new release"
	}
	return text
}

// story tells what happened to one group up to a step. Programs are shown as written for the old release.
func (h history) story(index, last int) string {
	var lines []string
	var before group
	for i, s := range h.steps[:last+1] {
		lines = append(lines, fmt.Sprintf("step %d: %s", i, s))
		for _, t := range before.things {
			if a := s.aging[t.logicalName]; a != (aging{}) {
				lines = append(lines, fmt.Sprintf("  aged %s: %+v", t.logicalName, a))
			}
		}
		for _, d := range s.drifts {
			if belongs(d.name, index) {
				lines = append(lines, fmt.Sprintf("  drift of %s: %s=%s", d.name, d.attribute, d.value))
			}
		}
		lines = append(lines, describeEdits(before, s.groups[index])...)
		before = s.groups[index]
	}
	return strings.Join(lines, "\n")
}

func describeEdits(before, after group) []string {
	var lines []string
	for _, t := range before.things {
		if _, stays := after.find(t.handle); !stays {
			lines = append(lines, "  - "+t.logicalName)
		}
	}
	for _, t := range after.things {
		old, existed := before.find(t.handle)
		if !existed {
			settings := describeChanges(nil, after.settings(t))
			lines = append(lines, fmt.Sprintf("  + %s (%s)\n     %s", t.logicalName, describeType(t.kind), settings))
			continue
		}
		if old.logicalName != t.logicalName {
			lines = append(lines, fmt.Sprintf("  %s is renamed to %s, with no alias", old.logicalName, t.logicalName))
		}
		if changes := describeChanges(before.settings(old), after.settings(t)); changes != "" {
			lines = append(lines, fmt.Sprintf("  ~ %s%s", t.logicalName, changes))
		}
	}
	return lines
}

func (g group) settings(t thing) engine.Map {
	settings := g.inputs(t, habits.Old)
	maps.Copy(settings, t.options())
	return settings
}

func describeChanges(before, after engine.Map) string {
	var text strings.Builder
	for _, name := range keysOfEither(before, after) {
		if !reflect.DeepEqual(before[name], after[name]) {
			fmt.Fprintf(&text, " %s=%v", name, after[name])
		}
	}
	return text.String()
}

func describeType(t habits.Type) string {
	text := fmt.Sprintf("%s: %s, version %d, %s", t.Name, t.ID, t.Version, t.Change)
	for _, habit := range []struct {
		name string
		has  bool
	}{
		{"adopts", t.Adopts},
		{"deletes first", t.DeletesFirst},
		{"blanks password", t.BlanksPassword},
		{"refuses to shrink", t.RefusesToShrink},
	} {
		if habit.has {
			text += ", " + habit.name
		}
	}
	return text
}

// failure gives the errors of an `up` that failed, and the stories of the groups that they name.
func (h history) failure(result engine.Result, last int) string {
	_, diagnostics, _ := strings.Cut(result.Output, "Diagnostics:\n")
	paragraphs := slices.DeleteFunc(strings.Split(diagnostics, "\n\n"), func(paragraph string) bool {
		return !strings.Contains(paragraph, "error:")
	})
	complaints := cmp.Or(strings.Join(paragraphs, "\n"), result.Output)
	var stories []string
	for group := range groupCount {
		if strings.Contains(complaints, prefix(group)) {
			stories = append(stories, h.story(group, last))
		}
	}
	return cmp.Or(strings.Join(stories, "\n"), h.summary(last)) + "\n" + complaints
}
