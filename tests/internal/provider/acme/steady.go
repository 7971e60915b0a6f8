package acme

import "github.com/stateshim/stateshim/tests/internal/provider/adapter"

// These types have nothing to migrate.

func dnsRecord() history {
	same := &spec{attributes: named(attributes{"value": {Required: true}})}
	return history{name: "dns_record", old: same, new: same}
}

// network keeps its name when it is replaced, so it must be deleted first.
func network() history {
	same := &spec{noUpdate: true, attributes: named(attributes{"region": {ForceNew: true}})}
	return history{name: "network", old: same, new: same}
}

// bucket gains an optional attribute of every kind, as in an ordinary release.
func bucket() history {
	old := named(attributes{"description": {}})
	return history{name: "bucket", old: &spec{attributes: old}, new: &spec{attributes: old.With(attributes{
		"owner":   {},
		"quota":   {Kind: adapter.Integer},
		"origins": {Kind: adapter.List},
		"labels":  {Kind: adapter.Map},
		"rule":    {Kind: adapter.Blocks, Block: attributes{"prefix": {}}},
		"website": {Kind: adapter.Blocks, MaxItems: 1, Block: attributes{"index": {}}},
	})}}
}
