package golang

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
)

const goMod = `module example.com/infra
require (
	github.com/pulumi/pulumi/sdk/v3 v3.1.0
	github.com/acme/pulumi-shop/sdk v1.0.0
	github.com/acme/pulumi-shop/sdk/v2 v2.0.0 // indirect
	github.com/pulumi/pulumi-tls/sdk/v5 v5.1.0
)
`

const program = `package main

// See "github.com/acme/pulumi-shop/sdk/go/shop".
import (
	"github.com/acme/pulumi-shop/sdk/go/shop/web"
	db "github.com/acme/pulumi-shop/sdk/go/shop/sql"
	"github.com/pulumi/pulumi-tls/sdk/v4/go/tls"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

func run(ctx *pulumi.Context) {
	rule := web.SiteRuleArgs{
		Action:   pulumi.String("é"),
		SourceIp: pulumi.String("1"), // left
	}
	site, _ := web.NewSite(ctx, "a", &web.SiteArgs{
		Title:    pulumi.String("t"),
		HostName: pulumi.String("h"), // left
		Rule:     rule, // left
	}, pulumi.IgnoreChanges([]string{
		"title",
		"ownerId", // left
	}))
	web.NewNote(ctx, "b", &web.NoteArgs{HostName: pulumi.String("h")})
	db.NewStore(ctx, "c", nil) // left
	web.LookupSite(ctx, &web.LookupSiteArgs{HostName: name}) // left
	ctx.Export("title", site.Title)
	ctx.Export("host", site.HostName) // left
}
`

func project(t *testing.T, text string) string {
	return fixtest.Write(t, map[string]string{
		"Pulumi.yaml": "name: test\nruntime: go\n", "go.mod": goMod, "main.go": text, "vendor/lib/lib.go": program,
	})
}

func TestUsesTheNewestMajorVersion(t *testing.T) {
	assert.Equal(t, []string{"shop@2.0.0", "tls@5.1.0"}, fixtest.Uses(t, Language{}, project(t, program)))
}

func TestEditsOnlyTheImportsOfTheUpgradedPackage(t *testing.T) {
	edited := func(text string) map[string]string {
		return fixtest.Shop(t).Fix(t, Language{}, project(t, text)).Edited
	}
	old := strings.ReplaceAll(program, "\n", "\r\n")
	want := strings.ReplaceAll(old, "sdk/go/shop/", "sdk/v2/go/shop/")

	assert.Equal(t, map[string]string{"main.go": want}, edited(old))
	assert.Empty(t, edited(want))
}

func TestListsEachLineThatHasChanged(t *testing.T) {
	var want []string
	for i, line := range strings.Split(program, "\n") {
		if strings.HasSuffix(line, "// left") {
			want = append(want, fmt.Sprintf("main.go:%d", i+1))
		}
	}
	left := fixtest.Shop(t).Fix(t, Language{}, project(t, program)).Left
	assert.ElementsMatch(t, want, slices.Compact(slices.Sorted(slices.Values(left))))
}
