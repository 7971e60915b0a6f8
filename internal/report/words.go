package report

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// describe names a resource as in `GroupMember "ann"`.
func describe(urn resource.URN) string { return fmt.Sprintf("%s %q", typeName(urn), urn.Name()) }

// describeBoth tells apart two resources that [describe] would call the same.
func describeBoth(a, b resource.URN) (string, string) {
	switch {
	case describe(a) != describe(b):
		return describe(a), describe(b)
	case a.Type() != b.Type():
		return fmt.Sprintf("%s %q", a.Type(), a.Name()), fmt.Sprintf("%s %q", b.Type(), b.Name())
	}
	return fmt.Sprintf("%s %q", a.QualifiedType(), a.Name()), fmt.Sprintf("%s %q", b.QualifiedType(), b.Name())
}

func describeAll(urns []resource.URN) string {
	var names []string
	for _, urn := range urns {
		names = append(names, describe(urn))
	}
	return listed(names)
}

func typeName(urn resource.URN) string {
	token := string(urn.Type())
	if name, isProvider := strings.CutPrefix(token, "pulumi:providers:"); isProvider {
		return name + " provider"
	}
	return token[strings.LastIndex(token, ":")+1:]
}

// describeID says how an ID changes, in words that like resources share.
func describeID(old, id string) string {
	before, after, holds := strings.Cut(id, old)
	switch {
	case holds && after == "":
		return "ID gains the prefix " + before
	case holds && before == "":
		return "ID gains the suffix " + after
	}
	return fmt.Sprintf("ID changes from %q to %q", old, id)
}

func describeMove(old, now resource.URN) string {
	switch {
	case old.Type() != now.Type():
		return "was a " + string(old.Type())
	case old.Name() != now.Name():
		return "is renamed"
	}
	return "gets another parent"
}

// listed joins some words for a sentence.
func listed[S ~string](words []S) string {
	const most = 6
	var shown []string
	for _, word := range words[:min(len(words), most)] {
		shown = append(shown, string(word))
	}
	if len(words) > most {
		shown = append(shown, fmt.Sprintf("%d more", len(words)-most))
	}
	return strings.Join(shown, ", ")
}
