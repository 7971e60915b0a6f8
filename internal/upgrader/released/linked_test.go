package released

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc/metadata"

	"github.com/stateshim/stateshim/internal/operation"
)

func TestHeadersOfALinkedProvider(t *testing.T) {
	for name, c := range map[string]struct {
		header          metadata.MD
		linked, refused bool
	}{
		"a bare provider":   {},
		"the first release": {header: metadata.Pairs("stateshim-linked", "true"), linked: true},
		"this release":      {header: metadata.Pairs("stateshim-linked", "true", "stateshim-headers", "1"), linked: true},
		"a later version":   {metadata.Pairs("stateshim-linked", "true", "stateshim-headers", "2"), true, true},
	} {
		u := New(nil, &operation.Process{})
		u.Plans = true
		assert.Equal(t, c.refused, u.HearConfigure(c.header) != nil, name)
		assert.Equal(t, c.linked, u.isLinked.Load(), name)
	}
}
