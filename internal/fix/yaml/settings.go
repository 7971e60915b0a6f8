package yaml

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// Settings reads the config of providers in a project's file and in each of its stacks' files, whatever the runtime.
type Settings struct{}

// Uses is empty, since config does not make a program use a package.
func (Settings) Uses(context.Context, source.Project) ([]workspace.PackageDescriptor, error) {
	return nil, nil
}

// Read gives one call for each package in each file that configures it. It decrypts nothing.
func (Settings) Read(_ context.Context, p source.Project, packages []string) (source.Program, source.Syntax, error) {
	var program source.Program
	stacks, err := stackFiles(p)
	if err != nil {
		return program, nil, err
	}

	s := newSyntax(false)
	for _, name := range append([]string{p.File}, stacks...) {
		d, err := open(p.Files, name)
		for _, pkg := range packages {
			if err != nil {
				program.Gaps = append(program.Gaps, configGap(source.Span{File: name}, pkg, "a file that is not valid YAML"))
				continue
			}
			readConfig(&program, s, d, pkg, name == p.File)
		}
	}
	return program, s, nil
}

// stackFiles lists the stacks' settings, which have the extension of the project's file.
func stackFiles(p source.Project) ([]string, error) {
	extension := path.Ext(p.File)
	return filesIn(p, path.Clean(filepath.ToSlash(p.StackConfigDir)), func(name string) bool {
		return strings.HasPrefix(name, "Pulumi.") && path.Ext(name) == extension && name != "Pulumi"+extension
	})
}

func configGap(at source.Span, pkg, what string) source.Gap {
	return source.Gap{Span: at, Target: providerOf(pkg), What: what}
}

func readConfig(program *source.Program, s *syntax, d *document, pkg string, inProject bool) {
	if environment := d.root.get("environment"); environment != nil && len(environment.resolved().Content) > 0 {
		program.Gaps = append(program.Gaps, configGap(environment.span(), pkg, "the config that an ESC environment gives"))
	}

	config := d.root.get("config").resolved()
	var fields []field
	for _, e := range config.written() {
		if prefix := configPrefix(e.name(), pkg); prefix != "" {
			f := field{entry: e, value: e.value, prefix: prefix, inProject: inProject}
			if inProject {
				f.value = cmp.Or(e.value.get("value"), e.value)
			}
			fields = append(fields, f)
		}
	}
	if len(fields) == 0 {
		return
	}

	args := &source.Value{Span: config.span(), Form: source.Object}
	vs := newValues(s, sharedWithOthers(config, pkg), setting)
	for _, f := range fields {
		described := vs.field(f)
		if f.isDeclaration() {
			described.Value = &source.Value{Span: f.value.span(), Form: source.Other, Opaque: true, Pinned: true}
		}
		args.Fields = append(args.Fields, described)
	}
	program.Calls = append(program.Calls, source.Call{Target: providerOf(pkg), Span: fields[0].key.span(), Args: args, Partial: true})
}

// configPrefix is what comes before the name in a key of a package, also in the old form aws:config:region.
func configPrefix(key, pkg string) string {
	for _, prefix := range []string{pkg + ":config:", pkg + ":"} {
		if strings.HasPrefix(key, prefix) {
			return prefix
		}
	}
	return ""
}

// sharedWithOthers has the nodes that other namespaces use, so that those with an alias keep their form.
func sharedWithOthers(config *node, pkg string) map[*node]bool {
	shared := map[*node]bool{}
	for _, e := range config.all() {
		if configPrefix(e.name(), pkg) == "" {
			e.value.walk(shared, func(*node) {})
		}
	}
	return shared
}

// setting describes a secret or JSON in a string, and reports whether the node is either.
func setting(n *node, v *source.Value) bool {
	if len(n.entries) == 1 && n.entries[0].name() == "secure" {
		v.Type = source.String
		v.Encoded = true
		v.Opaque = true
		return true
	}
	text := strings.TrimSpace(n.Value)
	if !json.Valid([]byte(text)) || text[0] != '{' && text[0] != '[' {
		return false
	}
	v.Opaque = true
	v.Pinned = true
	return true
}
