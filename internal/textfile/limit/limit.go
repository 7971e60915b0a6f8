// Package limit states the sizes past which input is refused.
package limit

// The limits.
const (
	RuleFile = 16 << 20
	Schema   = 512 << 20
	Export   = 1 << 30
	Nesting  = 1000
)
