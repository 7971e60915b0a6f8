//go:build python

package python

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
)

const (
	projectFile = "name: test\nruntime: python\n"
	preamble    = "import pulumi\nimport pulumi_shop as shop\nfrom pulumi_shop import web\n"
)

// change marks an edit in a program, as «old→new».
var change = regexp.MustCompile(`«([^→]*)→([^»]*)»`)

// ways has programs for fixtest.Shop. A line that is to be listed ends in "# left", and "# file: NAME" starts another file.
var ways = map[string]string{
	"keywords":           `web.Site("a", title="é", «host_name→domain_name»="h", port=«"80"→80»)`,
	"another type stays": `web.Note("a", host_name="h").host_name`,
	"aliases": `import pulumi_shop.web as w, pulumi_shop
from pulumi_shop.web import Site as S
Made = pulumi_shop.web.Site
w.Site("a", «host_name→domain_name»="h"); S("b", «host_name→domain_name»="h"); Made("c", «host_name→domain_name»="h")`,
	"a name that hides the SDK": `def f(web): web.Site("a", title="h")
class Other:
    def Site(self, name, host_name): pass
def g():
    web = Other()
    web.Site("a", host_name="h")`,
	"Args classes": `web.Site("a", «rule=→rules=[»web.SiteRuleArgs(«source_ip→source_address»="1")«→]»,
    «caches=[→cache=»web.«SiteCacheArgs→SiteCachingArgs»(ttl=1)«]→»)
web.Site("b", web.SiteArgs(«host_name→domain_name»="h"))
web.Site("c", args=web.SiteArgs(«host_name→domain_name»="h"))`,
	"dicts keep their case and quotes": `web.Site("a", «rule=→rules=[»{«'source_ip'→'source_address'»: "1"}«→]»)
web.Site("b", «rule=→rules=[»{«"sourceIp"→"sourceAddress"»: "1"}«→]»)
web.Site("c", «rule=→rules=[»dict(«source_ip→source_address»="1")«→]»)`,
	"spreads": `base = {«"host_name"→"domain_name"»: "h"}
more = {**base, "title": "t"} | {«"rule": →"rules": [»({"action": "a"})«→]»}
more.update(«host_name→domain_name»="i")
more[«"host_name"→"domain_name"»] = "j"
web.Site("a", **more)`,
	"helpers and conditions": `def rule(ip): return {«"source_ip"→"source_address"»: ip}
def site(name, **rest): return web.Site(name, **rest)
caches = «[→»{"ttl": 1}«]→» if pulumi.get_stack() else «[→»{"ttl": 2}«]→»
site("a", «rule=→rules=[»rule("1")«→]», «caches→cache»=caches).«host_name→domain_name»`,
	"comprehensions": `sites = [web.Site(n, **o) for n, o in {"a": {«"host_name"→"domain_name"»: "h"}}.items()]
names = {i: s.«host_name→domain_name» for i, s in enumerate(sites)}`,
	"a comprehension may have several items": `web.Site("a", caches=[{"ttl": n} for n in range(2)])  # left`,
	"a list that grows": `caches = [{"ttl": 1}]
caches.append({"ttl": 2})
web.Site("a", caches=caches)  # left`,
	"comments survive unwrapping": `caches = «[→(»  # why
    {"ttl": 1}«,→»  # short
«]→)»
web.Site("a", «caches→cache»=caches)`,
	"into an object": `web.Site("a", «owner_id=→owner={"id": »"1"«→, "mail": "m"}», title="t"«, owner_mail="m"→»)
web.Site("b", «owner_id="1", →»owner={«→"id": "1", »"mail": "m"})`,
	"dead inputs": `web.Site("a"«, etag="e"→»)
web.Site(
    "b",
«    etag=("e"),
→»    title="t",
)`,
	"get, functions and providers": `web.Site.get("a", "id", «host_name→domain_name»="h").«host_name→domain_name»
web.get_site(«host_name="h"→host_names=["h"]»).«host_name→host_names[0]»
web.get_site_output(«host_name="h"→host_names=["h"]»).«host_name→host_names[0]»
shop.Provider("p", «api_key→api_token»="k")`,
	"settings": `pulumi.Config("shop").require(«"apiKey"→"apiToken"»)
pulumi.Config().require("apiKey")
shop.config.«api_key→api_token»`,
	"reads": `s = web.Site("a")
pulumi.export("a", s.«owner_id→owner.id»)
pulumi.export("b", s.«caches[0]→cache».ttl)
s.«rule→rules[0]».apply(lambda r: r[«"source_ip"→"source_address"»])
pulumi.Output.all(s.title, s.«rule→rules[0]»).apply(lambda all: all[1].«source_ip→source_address»)
pulumi.Output.all(rule=s.«rule→rules[0]»).apply(lambda all: all["rule"].get(«"source_ip"→"source_address"»))`,
	"f-strings": `s = web.get_site()
text = (f"é {{s.host_name}} {s.«host_name→host_names[0]»!r:>9}"
    f"""
    {s.«host_name→host_names[0]»} {s[«'host_name']→'host_names'][0]»}""")`,
	"components across files": `from parts import front
from parts.back import Back
front.Front("f", front.Args(Back("b").site))
# file: parts/back.py
import pulumi, pulumi_shop
class Back(pulumi.ComponentResource):
    def __init__(self, name, opts=None):
        super().__init__("my:Back", name, {}, opts)
        self.site = pulumi_shop.web.Site(name, opts=pulumi.ResourceOptions(parent=self))
        self.host_name = self.site.«host_name→domain_name»
# file: parts/front.py
import dataclasses
from .back import Back
@dataclasses.dataclass
class Args:
    site: object
class Front:
    def __init__(self, name, args):
        print(args.site.«host_name→domain_name», Back("c").host_name)`,
	"a subclass": `class Mine(web.Site):
    def __init__(self, name): super().__init__(name, «host_name→domain_name»="h")
Mine("a").«host_name→domain_name»`,
	"an annotation": `def unused(site: web.Site): return site.«host_name→domain_name»`,
	"options": `opts = pulumi.ResourceOptions(ignore_changes=[«"hostName"→"domainName"», "title"])
web.Site("a", opts=pulumi.ResourceOptions.merge(opts, pulumi.ResourceOptions(replace_on_changes=[«"host_name"→"domain_name"»])))`,
	"constants": `web.Site("a", plan=web.Plan.«FREE_TIER→NO_COST»)`,
	"moved types": `from pulumi_shop.web import Note, «Record→DnsRecord as Record»
from pulumi_shop.«sql→data» import Store
web.«Record→DnsRecord»("a"); Record("b"); shop.«sql→data».Store("c")`,
	"a module that is imported by name": `import other
# file: other.py
«→from pulumi_shop import data
»from pulumi_shop import sql  # left
«sql→data».Store("a"); «sql→data».Store("b")`,
	"a module whose new name is taken": `import other
# file: other.py
«→import pulumi_shop
»import pulumi_shop.sql as db  # left
data = «db→pulumi_shop.data».Store("a")`,
	"a dict for types that disagree": `shared = {"host_name": "h"}  # left
web.Site("a", **shared); web.Note("b", **shared)`,
	"a dict that the program reads": `inputs = {"host_name": "h"}  # left
web.Site("a", **inputs); print(inputs["host_name"])`,
	"a read that serves other values": `class Own: host_name = "h"
for each in (web.Site("a"), Own()):
    print(each.host_name)  # left`,
	"values out of sight": `import json, library
web.Site("a", **json.load(open("a.json")))  # left
library.make().host_name  # left
json.load(open("b.json"))["host_name"]`,
	"a value that is passed on whole": `pulumi.export("a", web.Site("a").«rule→rules[0]»)  # left`,
	"a class that is passed on": `import functools
functools.partial(web.Site, host_name="h")("a")  # left`,
	"reads by name": `s = web.Site("a")
getattr(s, "host_name")  # left
getattr(s, "title")
getattr(s, input())  # left
"{0.host_name}".format(s)  # left
list(map(lambda each: each.host_name, [s]))  # left`,
	"a dead input that declares a resource": `def note(): return web.Note("n").id
web.Site("a", etag=note())  # left`,
	"a dead input with a changed read in it": `s = web.Site("a")
web.Site("b"«, etag=s.host_name→»)`,
	"a moved input with a changed name in it": `web.Site("b", owner_id="1", owner_mail=web.Plan.FREE_TIER)  # left`,
	"code that the program only deploys": `web.Site("a")
# file: handler.py
def handle(event): return event["host_name"]
# file: legacy.py
print "host_name"`,
	"a file that has no import of Pulumi": `from uses import *
show(web.Site("a", **inputs))
# file: uses.py
inputs = {«"host_name"→"domain_name"»: "h"}
def show(site): print(site.«host_name→domain_name»)`,
	"values that refer to themselves": `inputs = {«"host_name"→"domain_name"»: "h"}
inputs = {**inputs, "title": "t"}
inputs |= {"title": "u"}
node = web.Site("a", **inputs)
while node: node = node.title`,
	"transforms": `def relevant(args): return {**args.props, "hostName": "h"}  # left
def other(args): return {**args.props, "title": "t"}
web.Site("a", opts=pulumi.ResourceOptions(transformations=[relevant, other]))`,
	"a file that does not parse": `import broken
web.Site("a")
# file: broken.py

def (  # left`,
	"dependencies and the project's code are left alone": `web.Site("a", «host_name→domain_name»="h")
# file: env/pyvenv.cfg
# file: env/library.py
import pulumi_shop; pulumi_shop.web.Site("a", host_name="h")
# file: ast.py
raise SystemExit(1)
# file: sitecustomize.py
raise SystemExit(1)`,
}

func TestPythonWaysToWriteAProgram(t *testing.T) {
	for name, program := range ways {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkWay(t, program, func(text string) string { return text })
		})
	}
}

func TestPythonFilesFromWindows(t *testing.T) {
	t.Parallel()
	program := ways["f-strings"] + "\n" + ways["dead inputs"] + "\n" + ways["Args classes"]
	checkWay(t, program, strings.NewReplacer("\n", "\r\n", "    ", "\t").Replace)
}

func checkWay(t *testing.T, program string, convert func(string) string) {
	files := map[string]string{"Pulumi.yaml": projectFile}
	edited := map[string]string{}
	var left []string
	for part := range strings.SplitSeq("__main__.py\n"+preamble+program+"\n", "# file: ") {
		name, text, _ := strings.Cut(part, "\n")
		text = convert(text)
		files[name] = "\ufeff" + change.ReplaceAllString(text, "$1")
		if change.MatchString(text) {
			edited[name] = change.ReplaceAllString(text, "$2")
		}
		for i, line := range strings.Split(files[name], "\n") {
			if strings.HasSuffix(line, "# left") {
				left = append(left, fmt.Sprintf("%s:%d", name, i+1))
			}
		}
	}
	dir := fixtest.Write(t, files)

	first := fixtest.Shop(t).Fix(t, Language{}, dir)
	assert.Equal(t, edited, first.Edited)
	assert.ElementsMatch(t, left, slices.Compact(slices.Sorted(slices.Values(first.Left))))
	assert.Empty(t, slices.Collect(maps.Values(fixtest.Shop(t).Fix(t, Language{}, dir).Edited)), "a second run")
}
