package words

import (
	"regexp"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/fix/source"
)

var (
	comment  = regexp.MustCompile(`(?s:<!--.*?-->)|(?m:^\s*//.*)`)
	property = regexp.MustCompile(`<([\w.-]+)>([^<>]*)</`)

	nugetReference = regexp.MustCompile(`<Package(?:Reference|Version)\s[^>]*(?:/>|>\s*<Version>[^<]*|>)`)
	nugetName      = regexp.MustCompile(`(?i)Include="Pulumi\w*\.(\w+)"`)
	nugetVersion   = regexp.MustCompile(`Version(?:="|>)([^"]*)`)
	wordStart      = regexp.MustCompile(`([a-z\d])([A-Z])`)

	mavenDependency  = regexp.MustCompile(`(?s)<dependency>.*?</dependency>`)
	gradleDependency = regexp.MustCompile(`["']com\.pulumi:([\w-]+):([^"']+)["']`)
)

// properties has the text of each XML element that has only text. The first of a name counts.
func properties(xml string) map[string]string {
	values := map[string]string{}
	for _, match := range property.FindAllStringSubmatch(xml, -1) {
		if values[match[1]] == "" {
			values[match[1]] = strings.TrimSpace(match[2])
		}
	}
	return values
}

// exactly gives nothing for a range of versions. A version may be a property of the manifest, as $(a) or ${a}.
func exactly(name, written, manifest string) []workspace.PackageDescriptor {
	if strings.HasPrefix(written, "$") {
		written = properties(manifest)[strings.Trim(written, "$(){}")]
	}
	version, err := semver.Parse(strings.Trim(written, "[] "))
	if err != nil {
		return nil
	}
	return []workspace.PackageDescriptor{source.Package(name, version)}
}

// nugetPackages gives both names that a package may stand for: Pulumi.AzureNative is azure-native, but Pulumi.GitHub is github.
func nugetPackages(text string) (used []workspace.PackageDescriptor) {
	text = comment.ReplaceAllString(text, "")
	for _, reference := range nugetReference.FindAllString(text, -1) {
		name := nugetName.FindStringSubmatch(reference)
		version := nugetVersion.FindStringSubmatch(reference)
		if name == nil || version == nil {
			continue
		}
		used = append(used, exactly(strings.ToLower(name[1]), version[1], text)...)
		if hyphenated := wordStart.ReplaceAllString(name[1], "$1-$2"); hyphenated != name[1] {
			used = append(used, exactly(strings.ToLower(hyphenated), version[1], text)...)
		}
	}
	return used
}

func mavenPackages(text string) (used []workspace.PackageDescriptor) {
	text = comment.ReplaceAllString(text, "")
	for _, dependency := range mavenDependency.FindAllString(text, -1) {
		if has := properties(dependency); has["groupId"] == "com.pulumi" && has["artifactId"] != "pulumi" {
			used = append(used, exactly(has["artifactId"], has["version"], text)...)
		}
	}
	for _, match := range gradleDependency.FindAllStringSubmatch(text, -1) {
		used = append(used, exactly(match[1], match[2], text)...)
	}
	return used
}
