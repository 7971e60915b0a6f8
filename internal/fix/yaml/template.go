package yaml

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// programFolder is the one that Pulumi runs the program in, relative to the project.
func programFolder(p source.Project) string {
	main := path.Clean(filepath.ToSlash(p.Main))
	if info, err := os.Stat(p.Files.Path(main)); err == nil && !info.IsDir() {
		return path.Dir(main)
	}
	return main
}

// templates opens the program, and the YAML components that the project has as packages in folders of its own.
func templates(p source.Project) ([]*document, error) {
	if compiler, _ := p.Runtime.Options()["compiler"].(string); compiler != "" {
		return nil, errors.New("it cannot edit a program that a compiler writes; `stateshim derive` lists what has changed")
	}
	names := []string{p.File}
	for _, name := range []string{"Pulumi.yaml", "Main.yaml", "Main.json"} { // the last one wins
		name = path.Join(programFolder(p), name)
		if _, err := os.Stat(p.Files.Path(name)); err == nil {
			names[0] = name
		}
	}

	specs := p.GetPackageSpecs()
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		files, err := componentFiles(p, specs[name].Source)
		if err != nil {
			return nil, err
		}
		names = append(names, files...)
	}

	var documents []*document
	for _, name := range names {
		d, err := open(p.Files, name)
		if err != nil {
			return nil, err
		}
		documents = append(documents, d)
	}
	return documents, nil
}

// componentFiles lists the templates of a package whose source is a folder of the project, and whose runtime is YAML.
func componentFiles(p source.Project, folder string) ([]string, error) {
	if !strings.HasPrefix(folder, ".") || !filepath.IsLocal(folder) {
		return nil, nil
	}
	folder = filepath.ToSlash(folder)
	if info, err := os.Stat(p.Files.Path(folder)); err != nil || !info.IsDir() {
		return nil, nil
	}
	plugin, err := open(p.Files, path.Join(folder, "PulumiPlugin.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if plugin.root.get("runtime").text() != "yaml" && plugin.root.get("runtime", "name").text() != "yaml" {
		return nil, nil
	}
	return filesIn(p, folder, func(name string) bool { return path.Ext(name) == ".yaml" })
}

// filesIn lists some of the files in a folder, which need not exist.
func filesIn(p source.Project, folder string, wanted func(name string) bool) ([]string, error) {
	entries, err := os.ReadDir(p.Files.Path(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, e := range entries {
		if !e.IsDir() && wanted(e.Name()) {
			names = append(names, path.Join(folder, e.Name()))
		}
	}
	return names, nil
}

// scopes are the parts of a template that have names of their own: itself, and each component.
func (d *document) scopes() []*node {
	scopes := []*node{d.root}
	for _, component := range d.root.get("components").all() {
		scopes = append(scopes, component.value)
	}
	return scopes
}

// A use is a resource or an invoke. Only its token is always there.
type use struct {
	// token is the scalar that names it, after the prefix.
	token   *node
	prefix  string
	args    *node
	options *node
	// returns is the `return` of an invoke.
	returns *node
	// partial is set for a resource that is only read.
	partial bool
}

func (u use) name() string { return strings.TrimPrefix(u.token.text(), u.prefix) }

// target takes a token in any of its forms, such as aws:s3/bucket:Bucket, aws:s3:Bucket or random:RandomPet.
func (u use) target() source.Target {
	parts := strings.Split(u.name(), ":")
	if len(parts) == 3 && parts[0] == "pulumi" && parts[1] == "providers" {
		return providerOf(parts[2])
	}
	member := parts[len(parts)-1]
	var modules []string
	if len(parts) == 3 {
		modules = strings.Split(shortModule(parts[1], member), "/")
	}
	return source.Target{Package: parts[0], Path: append(modules, member)}
}

// shortModule drops the last part of a module if that only repeats the member.
func shortModule(module, member string) string {
	if folder, last := path.Split(module); folder != "" && strings.EqualFold(last, member) {
		return strings.TrimSuffix(folder, "/")
	}
	return module
}

func providerOf(pkg string) source.Target {
	return source.Target{Package: pkg, Path: []string{"Provider"}}
}

func asResource(n *node) (use, bool) {
	u := use{token: n.get("type").resolved(), args: n.get("properties"), options: n.get("options")}
	if get := n.get("get"); get != nil {
		u.args = get.get("state")
		u.partial = true
	}
	return u, strings.Contains(u.token.text(), ":")
}

var shortInvoke = regexp.MustCompile(`(?i)^fn::[^:]+:[^:]+(:[^:]+)?$`)

func asInvoke(n *node) (use, bool) {
	name, argument := n.builtin()
	if shortInvoke.MatchString(name) {
		key := n.entries[0].key.resolved()
		return use{token: key, prefix: key.Value[:len("fn::")], args: argument}, true
	}
	if name != "fn::invoke" {
		return use{}, false
	}
	u := use{
		token:   argument.get("function").resolved(),
		args:    argument.get("arguments"),
		options: argument.get("options"),
		returns: argument.get("return").resolved(),
	}
	return u, strings.Contains(u.token.text(), ":")
}

// builtin is the name, in lower case, and the argument of the `fn::` that a node consists of.
func (n *node) builtin() (name string, argument *node) {
	if len(n.entries) != 1 {
		return "", nil
	}
	if name = strings.ToLower(n.entries[0].name()); !strings.HasPrefix(name, "fn::") {
		return "", nil
	}
	return name, n.entries[0].value
}

// passesOn tells whether a builtin's result has the form of its argument.
func passesOn(builtin string) bool { return builtin == "fn::secret" || builtin == "fn::unsecret" }

// walkScope visits each node of the parts of a scope that Pulumi evaluates.
func walkScope(scope *node, visit func(*node)) {
	seen := map[*node]bool{}
	for _, section := range []string{"variables", "resources", "outputs"} {
		scope.get(section).walk(seen, visit)
	}
}

// usesIn lists the resources and invokes of a scope.
func usesIn(scope *node) []use {
	var uses []use
	for _, e := range scope.get("resources").all() {
		if u, ok := asResource(e.value); ok {
			uses = append(uses, u)
		}
	}
	walkScope(scope, func(n *node) {
		if u, ok := asInvoke(n); ok {
			uses = append(uses, u)
		}
	})
	return uses
}
