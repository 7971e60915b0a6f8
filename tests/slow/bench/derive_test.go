//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// BenchmarkDerive compares two 50 MB schemas in which every resource changes. The target is x-decode
// at most 5: its time over what encoding/json needs to decode both.
func BenchmarkDerive(b *testing.B) {
	dir := b.TempDir()
	stateshim := buildCommand(b, dir)
	old, now := largeSchema(b, "ttl", "string"), largeSchema(b, "ttls", "integer")
	check(b, os.WriteFile(filepath.Join(dir, "old.json"), old, 0o600))
	check(b, os.WriteFile(filepath.Join(dir, "new.json"), now, 0o600))
	var decoding, deriving float64
	for b.Loop() {
		start := time.Now()
		for _, text := range [][]byte{old, now} {
			var tree any
			check(b, json.Unmarshal(text, &tree))
		}
		decoding += time.Since(start).Seconds()
		seconds, _ := measure(b, dir, stateshim, "derive", "old.json", "new.json")
		deriving += seconds
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(old))/1e6, "MB")
	b.ReportMetric(deriving/float64(b.N), "s/derive")
	b.ReportMetric(deriving/decoding, "x-decode")
}

// largeSchema gives each resource a nested type of its own, which has the named property.
func largeSchema(b *testing.B, name, typeName string) []byte {
	b.Helper()
	properties := func(name string, spec object) object {
		all := object{name: spec}
		for i := range 20 {
			all[fmt.Sprint("field", i)] = object{"type": "string", "description": strings.Repeat("Some words. ", 10)}
		}
		return all
	}
	resources, types := object{}, object{}
	for i := range 5_100 {
		nested := fmt.Sprintf("acme:index/Record%d:Record%[1]d", i)
		types[nested] = object{"type": "object", "properties": properties(name, object{"type": typeName})}
		own := properties("records", object{"type": "array", "items": object{"$ref": "#/types/" + nested}})
		resources[fmt.Sprintf("acme:index/zone%d:Zone%[1]d", i)] = object{"inputProperties": own, "properties": own}
	}
	text, err := json.Marshal(object{"name": "acme", "resources": resources, "types": types})
	check(b, err)
	return text
}
