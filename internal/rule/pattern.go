package rule

import (
	"iter"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

// IsPattern reports whether t stands for many types, as aws:* and aws:s3/* do.
func IsPattern(t tokens.Type) bool { return strings.HasSuffix(string(t), Wildcard) }

// Matches reports whether a pattern stands for t, or for every type that t stands for.
func Matches(pattern, t tokens.Type) bool {
	prefix, isPattern := strings.CutSuffix(string(pattern), Wildcard)
	return isPattern && strings.HasPrefix(string(t), prefix)
}

// Patterns picks the patterns from types. Of two that match one type, the wider comes first.
func Patterns(types iter.Seq[tokens.Type]) []tokens.Type {
	var patterns []tokens.Type
	for t := range types {
		if IsPattern(t) {
			patterns = append(patterns, t)
		}
	}
	prefix := func(t tokens.Type) string { return strings.TrimSuffix(string(t), Wildcard) }
	slices.SortFunc(patterns, func(a, b tokens.Type) int { return strings.Compare(prefix(a), prefix(b)) })
	return patterns
}

// Inherited returns the rules that run before the own rules of t: those of the other [Patterns] that match it.
func Inherited(patterns []tokens.Type, t tokens.Type, own func(tokens.Type) Chain) Chain {
	var chain Chain
	for _, pattern := range patterns {
		if pattern != t && Matches(pattern, t) {
			chain = append(chain, own(pattern)...)
		}
	}
	return chain
}
