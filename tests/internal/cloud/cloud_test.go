package cloud_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/cloud"
)

// The scenarios trust an empty log, so no call may escape it, not even one that fails.
func TestEveryCallIsLogged(t *testing.T) {
	c := cloud.Cloud{Dir: t.TempDir()}
	const key = "/a/b c"
	require.NoError(t, c.Create("label", key, cloud.Object{"colour": "crimson"}))
	mark, err := c.Calls().Mark()
	require.NoError(t, err)

	require.ErrorIs(t, c.Create("label", key, nil), cloud.ErrExists)
	require.NoError(t, c.Update("label", key, cloud.Object{"colour": "red"}))
	object, err := c.Read("label", key)
	require.NoError(t, err)
	assert.Equal(t, cloud.Object{"colour": "red"}, object)
	objects, err := c.Objects()
	require.NoError(t, err)
	assert.Equal(t, []string{"label " + key}, objects)
	require.NoError(t, c.Delete("label", key))
	require.ErrorIs(t, c.Update("label", key, nil), cloud.ErrNotFound)

	calls, err := c.Calls().Since(mark)
	require.NoError(t, err)
	var ops []cloud.Op
	for _, call := range calls {
		ops = append(ops, call.Op)
	}
	assert.Equal(t, []cloud.Op{cloud.Create, cloud.Update, cloud.Read, cloud.Delete, cloud.Update}, ops)
}
