package released

import (
	"hash/maphash"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value"
)

// shapeOf is a hash of a type, and of the names and types of its outputs and which are empty.
func (u *Upgrader) shapeOf(t tokens.Type, outputs resource.PropertyMap) uint64 {
	return u.hash(string(t), u.shapeOfValue(resource.NewProperty(outputs)))
}

func (u *Upgrader) shapeOfValue(v resource.PropertyValue) uint64 {
	var content uint64
	switch v := v.V.(type) {
	case string:
		content = uint64(min(len(v), 1))
	case resource.PropertyMap:
		for key, field := range v {
			if !bridgestate.IsReserved(key) {
				content += u.hash(string(key), u.shapeOfValue(field))
			}
		}
	case []resource.PropertyValue:
		for _, item := range v {
			content += u.shapeOfValue(item)
		}
	}
	return u.hash(value.TypeOf(v), content)
}

func (u *Upgrader) hash(name string, content uint64) uint64 {
	return maphash.Comparable(u.seed, [2]uint64{maphash.String(u.seed, name), content})
}

func (u *Upgrader) isCurrent(shape uint64) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.current[shape]
}

func (u *Upgrader) markCurrent(shape uint64, current bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.current[shape] = u.current[shape] || current
}
