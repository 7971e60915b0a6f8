package bridgestate

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
)

func TestIDHolder(t *testing.T) {
	type object = map[string]any
	delta := func(renamed object) object { return object{"obj": object{"renamed": renamed}} }
	for why, c := range map[string]struct {
		outputs object
		want    resource.PropertyKey
	}{
		"the usual one":                     {object{"id": "a", "dbInstanceId": "b"}, "id"},
		"the delta names it":                {object{"other": "a", DeltaKey: delta(object{"other": "id"})}, "other"},
		"the delta says that there is none": {object{"dbInstanceId": "a", DeltaKey: delta(nil)}, ""},
		"named after the type":              {object{"dbInstanceId": "a", "resourceId": "b"}, "dbInstanceId"},
		"upstream has that name itself":     {object{"dbInstanceId": "a", "awsDbInstanceId": "b"}, "awsDbInstanceId"},
		"a common name alone":               {object{"resourceId": "a"}, ""},
	} {
		assert.Equal(t, c.want, IDHolder("aws:index/dbInstance:DbInstance", resource.NewPropertyMapFromMap(c.outputs)), why)
	}
}
