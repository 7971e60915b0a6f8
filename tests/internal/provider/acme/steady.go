package acme

// These types have nothing to migrate.

func dnsRecord() history {
	same := &spec{attributes: named(attributes{"value": {required: true}})}
	return history{name: "dns_record", old: same, new: same}
}

// network keeps its name when it is replaced, so it must be deleted first.
func network() history {
	same := &spec{noUpdate: true, attributes: named(attributes{"region": {forceNew: true}})}
	return history{name: "network", old: same, new: same}
}

// bucket gains an optional attribute of every kind, as in an ordinary release.
func bucket() history {
	old := named(attributes{"description": {}})
	return history{name: "bucket", old: &spec{attributes: old}, new: &spec{attributes: old.with(attributes{
		"owner":   {},
		"quota":   {kind: integer},
		"origins": {kind: textList},
		"labels":  {kind: textMap},
		"rule":    {kind: blocks, block: attributes{"prefix": {}}},
		"website": {kind: blocks, maxItems: 1, block: attributes{"index": {}}},
	})}}
}
