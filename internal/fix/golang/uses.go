package golang

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stateshim/stateshim/internal/fix/source"
)

// A reader finds the uses in one file, by its syntax alone.
type reader struct {
	file      string
	positions *token.FileSet
	program   *source.Program
	// imports has each imported package by its name here. One that is not of an SDK has the zero value.
	imports map[string]source.Target
	// isGiven has the literals that are written within a call, and so have been described.
	isGiven map[ast.Node]bool
}

func newReader(file string, program *source.Program) *reader {
	return &reader{file, token.NewFileSet(), program, map[string]source.Target{}, map[ast.Node]bool{}}
}

func (r *reader) readUses(tree *ast.File) {
	ast.Inspect(tree, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			r.call(node)
		case *ast.CompositeLit:
			r.strayLiteral(node)
		case *ast.SelectorExpr:
			r.selector(node)
		}
		return true
	})
}

// wrappers matches what Go's SDKs add to the name of a type, beyond what all SDKs add.
var wrappers = regexp.MustCompile(`(Array|Map|Ptr)+(Input|Output)?$`)

// member is what an expression such as s3.NewBucket names in an SDK.
func (r *reader) member(expr ast.Expr) (target source.Target, isMember bool) {
	selector, isSelector := expr.(*ast.SelectorExpr)
	if !isSelector {
		return target, false
	}
	if pkg, isName := selector.X.(*ast.Ident); isName {
		target = r.imports[pkg.Name]
	}
	name := selector.Sel.Name
	if rest, isLookup := strings.CutPrefix(name, "Lookup"); isLookup {
		name = "get" + rest
	} else if rest, isNew := strings.CutPrefix(name, "New"); isNew && token.IsExported(rest) {
		name = rest
	}
	target.Path = append(slices.Clone(target.Path), name)
	return target, target.Package != ""
}

func (r *reader) selector(node *ast.SelectorExpr) {
	at := r.span(node.Sel)
	if target, isMember := r.member(node); isMember {
		last := len(target.Path) - 1
		if !strings.HasPrefix(node.Sel.Name, "New") {
			target.Path[last] = wrappers.ReplaceAllString(target.Path[last], "")
		}
		r.program.Mentions = append(r.program.Mentions, source.Mention{Target: target, Spans: append(make([]source.Span, last), at)})
		return
	}
	if pkg, isName := node.X.(*ast.Ident); isName {
		if _, isImport := r.imports[pkg.Name]; isImport {
			return
		}
	}
	r.gap(at, node.Sel.Name)
}

func (r *reader) gap(at source.Span, names ...string) {
	r.program.Gaps = append(r.program.Gaps, source.Gap{Span: at, Names: names, What: "the types of a Go program"})
}

var (
	pathOptions = []string{"IgnoreChanges", "ReplaceOnChanges", "HideDiffs", "AdditionalSecretOutputs"}
	word        = regexp.MustCompile(`\w+`)
)

func (r *reader) call(node *ast.CallExpr) {
	selector, isSelector := node.Fun.(*ast.SelectorExpr)
	if !isSelector {
		return
	}
	if slices.Contains(pathOptions, selector.Sel.Name) {
		r.option(node)
	}
	target, isMember := r.member(selector)
	if !isMember {
		return
	}

	// A constructor takes (ctx, name, args), and a function (ctx, args). The getter of a resource has a name there too.
	position := 1
	if strings.HasPrefix(selector.Sel.Name, "New") {
		position = 2
	}
	call := source.Call{Target: target, Span: r.span(node)}
	if position < len(node.Args) {
		call.Args = r.value(node.Args[position])
	}
	r.program.Calls = append(r.program.Calls, call)
}

func (r *reader) option(call *ast.CallExpr) {
	ast.Inspect(call, func(node ast.Node) bool {
		if literal, isLiteral := node.(*ast.BasicLit); isLiteral && word.MatchString(literal.Value) {
			r.gap(r.span(literal), word.FindAllString(literal.Value, -1)...)
		}
		return true
	})
}

// strayLiteral lists the fields of a literal that is not written within a call.
func (r *reader) strayLiteral(node *ast.CompositeLit) {
	if _, isMember := r.member(node.Type); r.isGiven[node] || !isMember && node.Type != nil {
		return
	}
	for _, element := range node.Elts {
		if pair, isPair := element.(*ast.KeyValueExpr); isPair && keyOf(pair.Key) != "" {
			r.gap(r.span(pair.Key), keyOf(pair.Key))
		}
	}
}

// keyOf is empty for a computed key.
func keyOf(key ast.Expr) (name string) {
	switch key := key.(type) {
	case *ast.Ident:
		name = key.Name
	case *ast.BasicLit:
		name, _ = strconv.Unquote(key.Value) // a number has no name
	}
	return name
}

var scalars = map[string]source.Form{"String": source.String, "Int": source.Number, "Float64": source.Number, "Bool": source.Bool}

func (r *reader) value(expr ast.Expr) *source.Value {
	v := &source.Value{Span: r.span(expr), Form: source.Other}
	switch expr := expr.(type) {
	case *ast.UnaryExpr:
		if expr.Op == token.AND {
			return r.value(expr.X)
		}
	case *ast.CompositeLit:
		r.composite(expr, v)
	case *ast.Ident:
		if expr.Name == "nil" {
			v.Form = source.Nothing
		}
	case *ast.BasicLit:
		v.Type = source.Number
		if text, err := strconv.Unquote(expr.Value); err == nil {
			v.Form = source.String
			v.Text = text
		}
	case *ast.CallExpr: // such as pulumi.String("a")
		if conversion, isSelector := expr.Fun.(*ast.SelectorExpr); isSelector && len(expr.Args) == 1 {
			v.Type = scalars[strings.TrimSuffix(conversion.Sel.Name, "Ptr")]
			if _, isLiteral := expr.Args[0].(*ast.BasicLit); isLiteral && v.Type == source.String {
				return r.value(expr.Args[0])
			}
		}
	}
	return v
}

func (r *reader) composite(literal *ast.CompositeLit, v *source.Value) {
	r.isGiven[literal] = true
	v.Form = source.Object
	_, isSlice := literal.Type.(*ast.ArrayType)
	if named, isNamed := literal.Type.(*ast.SelectorExpr); isSlice || isNamed && strings.HasSuffix(named.Sel.Name, "Array") {
		v.Form = source.List
	}
	for _, element := range literal.Elts {
		pair, isPair := element.(*ast.KeyValueExpr)
		switch {
		case v.Form == source.List && !isPair:
			v.Items = append(v.Items, r.value(element))
		case isPair && keyOf(pair.Key) != "":
			field := source.Field{Name: keyOf(pair.Key), Key: r.span(pair.Key), Span: r.span(pair), Value: r.value(pair.Value)}
			v.Fields = append(v.Fields, field)
		default:
			v.Opaque = true
		}
	}
}
