package migrate

import (
	"maps"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"gopkg.in/yaml.v3"

	"github.com/stateshim/stateshim/internal/rule"
	"github.com/stateshim/stateshim/internal/textfile/yamlfile"
)

const fileVersion = 1

// Parse reads and validates a rule file, in YAML or JSON. Errors give name, the line and the fix.
func Parse(name string, data []byte) (Set, error) {
	file, root, err := yamlfile.Open(name, data)
	if err != nil {
		return Set{}, err
	}
	root.CheckVersion(fileVersion)
	top := root.Fields("version", "provider", "config", "resources", "accept", "$schema")
	set := Set{Config: parseRules(top.Get("config")), Resources: map[tokens.Type]Resource{}}
	if top.Get("provider").Present() {
		provider := top.Get("provider").Fields("name", "since", "until")
		set.Provider = provider.Need("name").Text()
		set.Since = provider.Get("since").Text()
		if _, err := semver.ParseTolerant(set.Since); set.Since != "" && err != nil {
			provider.Get("since").Fail("%q is not a version; write it like 2.0.0", set.Since)
		}
		set.Until = provider.Get("until").Text()
		if err := set.validateUntil(); err != nil {
			provider.Get("until").Fail("%v", err)
		}
	}
	for _, entry := range top.Get("resources").Entries() {
		set.Resources[tokens.Type(entry.Key.Text())] = parseResource(entry)
	}
	for _, item := range top.Get("accept").List() {
		f := item.Fields("type", "path", "reason")
		a := Acceptance{Type: f.Need("type").Text(), Path: f.Get("path").Text(), Reason: f.Need("reason").Text()}
		if strings.Trim(a.Reason, ". ") == "" {
			item.Fail("the reason is empty; say why this change needs no rule")
		}
		set.Accepted = append(set.Accepted, a)
	}
	if file.Err() != nil {
		return Set{}, file.Err()
	}
	if err := set.Validate(); err != nil {
		return Set{}, err
	}
	return set, nil
}

func parseResource(entry yamlfile.Entry) Resource {
	fields := entry.Value.Fields("rules", "formerly", "identity")
	r := Resource{Rules: parseRules(fields.Get("rules")), Origin: entry.Key.Where()}
	for _, former := range fields.Get("formerly").OneOrList() {
		r.Formerly = append(r.Formerly, tokens.Type(former.Text()))
	}
	switch identity := fields.Get("identity"); {
	case identity.Kind() == yaml.ScalarNode:
		r.Identity.None = true
		if identity.Text() != "none" {
			identity.Fail("write `identity: none`, or `identity: {paths: [name]}`")
		}
	case identity.Present():
		declared := identity.Fields("paths", "ignoreCase")
		r.Identity = Identity{Paths: texts(declared.Need("paths")), IgnoreCase: declared.Get("ignoreCase").Bool()}
	}
	return r
}

func texts(n yamlfile.Node) []string {
	var all []string
	for _, item := range n.OneOrList() {
		all = append(all, item.Text())
	}
	if all == nil {
		n.Fail("the list is empty; give at least one")
	}
	return all
}

var ruleParsers = map[string]func(yamlfile.Node) Rule{
	"rename": parseRename,
	"wrap":   func(n yamlfile.Node) Rule { return Wrap(n.Text()) },
	"unwrap": func(n yamlfile.Node) Rule { return Unwrap(n.Text()) },
	"drop":   func(n yamlfile.Node) Rule { return Drop(n.Text()) },
	"keys":   func(n yamlfile.Node) Rule { return Keys(n.Text()) },
	"keyBy": func(n yamlfile.Node) Rule {
		f := n.Fields("path", "key")
		return KeyBy(f.Need("path").Text(), f.Need("key").Text())
	},
	"convert": func(n yamlfile.Node) Rule {
		f := n.Fields("path", "to")
		return Convert(f.Need("path").Text(), Type(f.Need("to").Text()))
	},
	"split": func(n yamlfile.Node) Rule {
		f := n.Fields("path", "separator")
		return Split(f.Need("path").Text(), f.Need("separator").Text())
	},
	"enum": func(n yamlfile.Node) Rule {
		f := n.Fields("path", "values")
		return Enum(f.Need("path").Text(), texts(f.Need("values"))...)
	},
	"rewrite": func(n yamlfile.Node) Rule {
		f := n.Fields("path", "match", "to")
		return Rewrite(f.Need("path").Text(), f.Need("match").Text(), f.Need("to").Text())
	},
	"default":       func(n yamlfile.Node) Rule { return Default(parseFill(n)) },
	"set":           func(n yamlfile.Node) Rule { return Overwrite(parseFill(n)) },
	"schemaVersion": func(n yamlfile.Node) Rule { return SchemaVersion(n.Int()) },
	"refresh": func(n yamlfile.Node) Rule {
		if !n.Bool() {
			n.Fail("write `refresh: true`, or remove the rule")
		}
		return Refresh()
	},
}

var (
	ruleKinds = slices.Sorted(maps.Keys(ruleParsers))
	ruleKeys  = append(slices.Clone(ruleKinds), "when", "only")
)

func parseRules(list yamlfile.Node) []Rule {
	var rules []Rule
	for _, item := range list.List() {
		rules = append(rules, parseRule(item))
	}
	return rules
}

func parseRule(n yamlfile.Node) Rule {
	var r Rule
	var kinds []string
	for _, entry := range n.Entries() {
		if key := entry.Key.Text(); slices.Contains([]string{"keep", "from", "to", "path", "key"}, key) {
			entry.Key.Fail(
				"%q belongs inside the rule, as in `rename: {from: a, to: b, keep: true}`; indent it further", key)
		}
	}
	fields := n.Fields(ruleKeys...)
	for _, kind := range ruleKinds {
		if body := fields.Get(kind); body.Present() {
			r, kinds = ruleParsers[kind](body), append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		n.Fail("this item has no rule; give one of %s. `when` and `only` go beside a rule, with no `- ` of their own",
			strings.Join(ruleKinds, ", "))
	} else if len(kinds) > 1 {
		n.Fail("this item has %s; start each rule with its own `- `", strings.Join(kinds, " and "))
	}
	if when := fields.Get("when"); when.Present() {
		r = r.When(parseConditions(when)...)
	}
	switch only := fields.Get("only"); {
	case only.Text() == "inputs":
		r = r.OnlyInputs()
	case only.Text() == "outputs":
		r = r.OnlyOutputs()
	case only.Present():
		only.Fail("write `only: inputs` or `only: outputs`")
	}
	return r.with(func(r *rule.Rule) { r.Origin = n.Where() })
}

func parseRename(n yamlfile.Node) Rule {
	f := n.Fields("from", "to", "keep")
	r := Rename(f.Need("from").Text(), f.Need("to").Text())
	switch keep := f.Get("keep"); strings.ToLower(keep.Text()) {
	case "true":
		return r.Keep()
	case "input":
		return r.KeepInput()
	case "false", "":
	default:
		keep.Fail("write `keep: true` or `keep: input`")
	}
	return r
}

func parseFill(n yamlfile.Node) (path string, source Source) {
	f := n.Fields("path", "value", "from", "template")
	var sources []Source
	if v := f.Get("value"); v.Present() {
		sources = append(sources, Value(constant(v)))
	}
	if from := f.Get("from"); from.Present() {
		sources = append(sources, From(from.Text()))
	}
	if template := f.Get("template"); template.Present() {
		sources = append(sources, Template(template.Text()))
	}
	if len(sources) != 1 {
		n.Fail("give exactly one of value, from and template")
		return "", Source{}
	}
	return f.Need("path").Text(), sources[0]
}

func parseConditions(n yamlfile.Node) []Condition {
	f := n.Fields("has", "missing", "empty", "is", "equals", "schemaVersion")
	var conditions []Condition
	onPaths := func(key string, test func(string) Condition) {
		if paths := f.Get(key); paths.Present() {
			for _, path := range texts(paths) {
				conditions = append(conditions, test(path))
			}
		}
	}
	onPaths("has", Has)
	onPaths("missing", Missing)
	onPaths("empty", Empty)
	for _, entry := range f.Get("is").Entries() {
		conditions = append(conditions, Is(entry.Key.Text(), Type(entry.Value.Text())))
	}
	for _, entry := range f.Get("equals").Entries() {
		conditions = append(conditions, Equals(entry.Key.Text(), constant(entry.Value)))
	}
	if version := f.Get("schemaVersion"); version.Text() == "newer" {
		conditions = append(conditions, NewerSchemaVersion())
	} else if version.Present() {
		conditions = append(conditions, AtSchemaVersion(version.Int()))
	}
	if conditions == nil {
		n.Fail("`when` has no condition; give one, such as {has: oldName}")
	}
	return conditions
}
