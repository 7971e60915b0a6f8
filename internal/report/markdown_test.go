package report

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/stateshim/stateshim/internal/upgrade/plan"
)

func severalStacks() Report {
	principal := []Finding{{URN: urn("Principal", "a"), Kind: KindMigrate, What: "ID changes", Changes: []Change{{Field: plan.ID, From: []byte(`"a"`), To: []byte(`"b"`)}}}}
	providers := []ProviderChange{{"acme", "1.0.0", "2.0.0"}}
	return Report{Stacks: []*Stack{
		{Stack: "dev", Status: Upgraded, Providers: providers, Migrates: principal, Backup: "dev.json", Undo: "undo dev"},
		{Stack: "eu", Status: Failed, Error: "no passphrase"},
		{Stack: "new", Status: Current},
		{
			Stack: "prod", Status: Blocked, Providers: providers, Migrates: principal,
			Blocked: []*Finding{{URN: urn("Member", "ann"), What: "would fail", Fix: "Change it."}},
		},
		{Stack: "us", Status: Failed, Error: "no passphrase"},
	}}
}

func TestSeveralStacksShareTheirFindings(t *testing.T) {
	report := severalStacks()
	assert.Equal(t, `acme 1.0.0 -> 2.0.0

Blocked
  Member "ann" would fail [prod]
    Change it.

Changes to state only
  2 Principal   ID changes (a) [dev, prod]

Values that a program can see change in 2 resources; --diff shows every value.
Errors:
  [eu, us] no passphrase

Failed (2): eu, us
Blocked (1): prod
Upgraded (1): dev
Nothing to migrate (1): new
To go back, before the next update, restore the old program and run:
  undo dev
`, report.Plan()+report.Result())
}

func TestMarkdownLeadsWithWhatNeedsAttention(t *testing.T) {
	assert.Equal(t, strings.ReplaceAll(`## stateshim upgrade: 3 of 5 stacks need attention

- **Failed (2):** 'eu', 'us'
- **Blocked (1):** 'prod'
- **Upgraded (1):** 'dev'
- **Nothing to migrate (1):** 'new'

### Providers

'''text
acme 1.0.0 -> 2.0.0
'''

### Errors

'''text
[eu, us] no passphrase
'''

### Blocked

'''text
Member "ann" would fail [prod]
  Change it.
'''

### Changes to state only

'''text
2 Principal   ID changes (a) [dev, prod]
'''

### What programs see

'''text
Values that a program can see change in 2 resources; --diff shows every value.
'''

### To go back, before the next update, restore the old program and run

'''text
undo dev
'''
`, "'", "`"), severalStacks().Markdown())
}

// reportOf puts a text into every field that is not our own words.
func reportOf(stacks int, text func() string) (r Report) {
	r.Error = text()
	for i := range stacks {
		f := Finding{URN: urn("Kind"+text(), "n"), What: text(), Details: []string{text()}, Fix: text()}
		r.Stacks = append(r.Stacks, &Stack{
			Stack: text(), Status: statusLabels[i%len(statusLabels)].status, Error: text(), Undo: text(),
			Providers: []ProviderChange{{text(), text(), text()}}, Outputs: []string{text()},
			Migrates: []Finding{f}, Left: []Finding{f}, Notes: []Finding{f}, Blocked: []*Finding{&f},
			Repairs: []Repair{{URN: f.URN, Rule: "{" + text() + "}"}},
		})
	}
	return r
}

// outsideCode renders as GitHub does, and removes what is code.
func outsideCode(t *testing.T, markdown string) string {
	t.Helper()
	var page strings.Builder
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	require.NoError(t, parser.Convert([]byte(markdown), &page))
	return regexp.MustCompile(`(?s)<code.*?</code>`).ReplaceAllString(page.String(), "")
}

func TestNamesStayText(t *testing.T) {
	require.Contains(t, outsideCode(t, "```\n```\nPAYLOAD\n```"), "PAYLOAD")
	pieces := []string{"`", "``", "```", "\n```\n", "\r````\r", "\n\n", "~~~", " ", "\\", "|", "</code>", "<!--", "@", "é"}
	random := rand.New(rand.NewPCG(1, 1))
	text := func() (s string) {
		for range 1 + random.IntN(6) {
			s += pieces[random.IntN(len(pieces))] + []string{"", "PAYLOAD"}[random.IntN(2)]
		}
		return s
	}
	for range 300 {
		markdown := reportOf(6, text).Markdown()
		page := outsideCode(t, markdown)
		require.NotContains(t, page, "PAYLOAD", markdown)
		require.Contains(t, page, "<h3>To go back", markdown)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	for name, filler := range map[string]string{
		"short": "", "long": strings.Repeat("é", 900), "backticks": strings.Repeat("`", 3000), "tall": strings.Repeat("a\n", 300),
	} {
		t.Run(name, func(t *testing.T) {
			count := 0
			markdown := reportOf(300, func() string { count++; return fmt.Sprint(filler, "PAYLOAD", count) }).Markdown()
			assert.LessOrEqual(t, len(markdown), 65536)
			assert.Greater(t, len(markdown), 30000)
			assert.True(t, utf8.ValidString(markdown))
			page := outsideCode(t, markdown)
			assert.NotContains(t, page, "PAYLOAD")
			for _, want := range []string{"150 of 300 stacks need", "Blocked (50)", "<h3>Blocked", "more lines do not fit"} {
				assert.Contains(t, page, want)
			}
		})
	}
}
