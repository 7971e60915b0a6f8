// Package release names the versions of providers, for the providers and for the programs that use them.
package release

// A Version is a plugin's version, such as 1.0.0.
type Version string
