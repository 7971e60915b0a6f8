package report

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The compiler does not say when a type switch lacks a case.
func TestEveryCauseHasWords(t *testing.T) {
	words, err := os.ReadFile("causes.go")
	require.NoError(t, err)
	cases := regexp.MustCompile(`(?s)\nfunc explain\(.*?\n}\n`).FindString(string(words))
	file, err := parser.ParseFile(token.NewFileSet(), "../upgrade/plan/causes.go", nil, 0)
	require.NoError(t, err)

	var causes []string
	for node := range ast.Preorder(file) {
		if spec, isType := node.(*ast.TypeSpec); isType && embedsCause(spec) {
			causes = append(causes, spec.Name.Name)
			assert.Regexp(t, `case .*plan\.`+spec.Name.Name+`[,:]`, cases)
		}
	}
	assert.Contains(t, causes, "Replaced")
}

func embedsCause(spec *ast.TypeSpec) bool {
	fields, isStruct := spec.Type.(*ast.StructType)
	if !isStruct || len(fields.Fields.List) == 0 {
		return false
	}
	first, isName := fields.Fields.List[0].Type.(*ast.Ident)
	return isName && first.Name == "cause"
}
