package rpc

import (
	"fmt"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/textfile/limit"
)

// blocks has ten strings at each level, and two blocks in a list at each but the last.
func blocks(levels int) resource.PropertyMap {
	m := resource.PropertyMap{}
	for i := range 10 {
		m[resource.PropertyKey(fmt.Sprint("field", i))] = resource.NewProperty("some value")
	}
	if levels > 1 {
		inner := resource.NewProperty(blocks(levels - 1))
		m["blocks"] = resource.NewProperty([]resource.PropertyValue{inner, inner})
	}
	return m
}

func TestDecodeAgreesWithPulumi(t *testing.T) {
	properties := blocks(3)
	properties["secret"] = resource.MakeSecret(resource.NewProperty(1.5))
	properties["unknown"] = resource.MakeComputed(resource.NewProperty(""))
	properties["null"] = resource.NewNullProperty()
	message, err := Encode(properties)
	require.NoError(t, err)

	want, err := plugin.UnmarshalProperties(message, lossless)
	require.NoError(t, err)
	got, err := Decode(message)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestDecodeKeepsAKindOfValueThatItDoesNotKnow(t *testing.T) {
	future := &structpb.Struct{Fields: map[string]*structpb.Value{resource.SigKey: structpb.NewStringValue("future")}}
	got, err := Decode(&structpb.Struct{Fields: map[string]*structpb.Value{"a": structpb.NewStructValue(future)}})
	require.NoError(t, err)
	assert.Equal(t, resource.PropertyMap{resource.SigKey: resource.NewProperty("future")}, got["a"].ObjectValue())
}

func TestDecodeRefusesDeepNesting(t *testing.T) {
	v := structpb.NewNullValue()
	for range limit.Nesting {
		v = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{v}})
	}
	_, err := Decode(&structpb.Struct{Fields: map[string]*structpb.Value{"a": v}})
	assert.ErrorContains(t, err, "deeper than the limit")
}

// BenchmarkDecode reports as x-library how many times longer Pulumi's decoder takes, on 70 values in three levels.
func BenchmarkDecode(b *testing.B) {
	message, err := Encode(blocks(3))
	require.NoError(b, err)

	var ours, library time.Duration
	for b.Loop() {
		start := time.Now()
		_, err := Decode(message)
		require.NoError(b, err)
		ours += time.Since(start)

		start = time.Now()
		_, err = plugin.UnmarshalProperties(message, lossless)
		require.NoError(b, err)
		library += time.Since(start)
	}
	b.ReportMetric(float64(library)/float64(ours), "x-library")
	b.ReportMetric(float64(library.Microseconds())/float64(b.N), "library-µs/op")
}
