package bridge

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/internal/bridgestate"
	"github.com/stateshim/stateshim/internal/value/testprops"
)

// typicalOutputs has 20 strings, a map, a block and a list of three blocks, with the delta that describes them.
func typicalOutputs() resource.PropertyMap {
	var fields []string
	for i := range 20 {
		fields = append(fields, fmt.Sprintf(`'field%d':'some value'`, i))
	}
	const block = `{'port':443,'enabled':true,'name':'web'}`
	const delta = `{'obj':{'renamed':{'rules':'rule'},'ps':{'tags':{'map':{}},'main':{'plu':{'i':{'obj':{}}}},` +
		`'rules':{'arr':{'el':{'0':{'obj':{}},'1':{'obj':{}},'2':{'obj':{}}}}}}}}`
	return testprops.Parse(fmt.Sprintf(`{%s,'tags':{'a':'b'},'main':%s,'rules':[%[2]s,%[2]s,%[2]s],'%s':%s}`,
		strings.Join(fields, ","), block, bridgestate.DeltaKey, delta))
}

// BenchmarkDeltaFits reports as x-library how many times longer it takes to have the bridge try a delta.
func BenchmarkDeltaFits(b *testing.B) {
	outputs := typicalOutputs()
	delta := outputs[bridgestate.DeltaKey]

	var ours, library time.Duration
	for b.Loop() {
		start := time.Now()
		require.True(b, deltaFits(delta, resource.NewProperty(outputs)))
		ours += time.Since(start)

		start = time.Now()
		_, _, err := recoverAttributes(delta, outputs)
		require.NoError(b, err)
		library += time.Since(start)
	}
	b.ReportMetric(float64(library)/float64(ours), "x-library")
	b.ReportMetric(float64(library.Microseconds())/float64(b.N), "library-µs/op")
}
