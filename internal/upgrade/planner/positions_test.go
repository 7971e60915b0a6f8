package planner

import (
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
)

func TestAPositionIsInTheProgramsOwnFiles(t *testing.T) {
	s := source{root: "/shop/infra", program: "/shop/src"}
	for want, files := range map[string][]string{
		"index.ts":       {"/shop/infra/index.ts", "/shop/infra/main.ts"},
		"site.ts":        {"/shop/infra/node_modules/site/index.js", "/shop/infra/site.ts"},
		"../src/main.py": {"/shop/src/venv/lib/site-packages/site.py", "/shop/src/main.py"},
		"":               {"/build/yaml/run.go", "/shop/infrastructure/index.ts"},
	} {
		req := &pulumirpc.RegisterResourceRequest{StackTrace: &pulumirpc.StackTrace{}}
		for _, file := range files {
			frame := &pulumirpc.StackFrame{Pc: &pulumirpc.SourcePosition{Uri: "file://" + file, Line: 3}}
			req.StackTrace.Frames = append(req.StackTrace.Frames, frame)
		}
		req.SourcePosition = req.StackTrace.Frames[0].GetPc()
		assert.Equal(t, want, s.positionOf(req).File)
	}
}
