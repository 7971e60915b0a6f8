package words

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/stateshim/stateshim/internal/fix/fixtest"
)

func TestDotNet(t *testing.T) {
	const program = `var site = new Pulumi.Shop.Web.Site("a", new() {
    Title = "t",
    // HostName is set below.
    HostName = "h",
});
var record = new Shop.Web.Record("b");
var store = new Store();
`
	dir := fixtest.Write(t, map[string]string{
		"Pulumi.yaml": "name: test\nruntime: dotnet\n",
		"infra.csproj": `<Project><PropertyGroup><Tls>5.0.0</Tls></PropertyGroup><ItemGroup>
			<PackageReference Include="Pulumi" Version="3.0.0" />
			<PackageReference Version="2.0.0" Include="Pulumi.Shop" />
			<!-- <PackageReference Include="Pulumi.Shop" Version="1.0.0" /> -->
			<PackageReference Include="Pulumi.AzureNative"><Version>3.1.0</Version></PackageReference>
			<PackageReference Include="Pulumi.Tls" Version="$(Tls)" />
			<PackageReference Include="Pulumi.Aws" Version="7.*" />
		</ItemGroup></Project>`,
		"Program.cs":    program,
		"obj/Copy.cs":   program,
		"app/Server.cs": "var name = request.HostName;",
	})
	assert.Equal(t, []string{"shop@2.0.0", "azurenative@3.1.0", "azure-native@3.1.0", "tls@5.0.0"}, fixtest.Uses(t, DotNet, dir))

	outcome := fixtest.Shop(t).Fix(t, DotNet, dir)
	assert.Equal(t, []string{"Program.cs:4", "Program.cs:6"}, outcome.Left)
	assert.Empty(t, outcome.Edited)
}

func TestJava(t *testing.T) {
	dir := fixtest.Write(t, map[string]string{
		"Pulumi.yaml": "name: test\nruntime: java\n",
		"pom.xml": `<project><properties><shop.version>2.0.0</shop.version></properties><dependencies>
			<dependency><groupId>com.pulumi</groupId><artifactId>pulumi</artifactId><version>1.0.0</version></dependency>
			<dependency><groupId>com.pulumi</groupId><artifactId>shop</artifactId><version>${shop.version}</version></dependency>
		</dependencies></project>`,
		"app/build.gradle":             `implementation 'com.pulumi:tls:5.0.0'`,
		"src/main/java/build/App.java": "new com.pulumi.shop.web.Site(\"a\", SiteArgs.builder()\n.title(\"t\")\n.hostName(\"h\")\n.build());\n",
	})
	assert.Equal(t, []string{"tls@5.0.0", "shop@2.0.0"}, fixtest.Uses(t, Java, dir))
	assert.Equal(t, []string{"src/main/java/build/App.java:3"}, fixtest.Shop(t).Fix(t, Java, dir).Left)
}

func TestAGlobalImportReachesEveryFile(t *testing.T) {
	dir := fixtest.Write(t, map[string]string{
		"Pulumi.yaml":  "name: test\nruntime: dotnet\n",
		"infra.csproj": `<Project><ItemGroup><Using Include="Pulumi.Shop.Web" /></ItemGroup></Project>`,
		"Program.cs":   "new Site(\"a\", new() {\nHostName = \"h\" });",
	})
	assert.Equal(t, []string{"Program.cs:2"}, fixtest.Shop(t).Fix(t, DotNet, dir).Left)
}
