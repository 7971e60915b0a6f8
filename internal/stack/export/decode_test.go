package export

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/stateshim/stateshim/internal/value"
)

func TestDecodeAgreesWithFromJSON(t *testing.T) {
	const sig = `"4dabf18193072939515e22adb298388d":`
	for _, text := range []string{
		first,
		second,
		`[null, true, "", [], 1, 1.0, 1e3, 9007199254740993]`,
		`{"a":{"ciphertext":"x",` + sig + `"1b47061264138c4ac30d75fd1eb44270"}}`,
		`{"a":{` + sig + `"a kind from the future"}}`,
	} {
		want, err := value.FromJSON([]byte(text))
		require.NoError(t, err)
		got, err := decode(gjson.Parse(text))
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}

// typicalResource is an indented resource of about 5 kB, with strings, flags, numbers and blocks.
func typicalResource(b *testing.B) string {
	var fields []string
	for i := range 20 {
		fields = append(fields, fmt.Sprintf(`"field%d":"a value of the usual length"`, i))
	}
	block := `{"port":443,"enabled":true,"description":null,"ranges":["10.0.0.0/8","10.1.0.0/16"]}`
	side := "{" + strings.Join(fields, ",") + `,"rules":[` + block + "," + block + "," + block + "]}"
	compact := `{"urn":"urn:pulumi:dev::p::a:b:C::r","type":"a:b:C","inputs":` + side + `,"outputs":` + side + "}"
	text, err := json.MarshalIndent(json.RawMessage(compact), strings.Repeat(" ", 12), "    ")
	require.NoError(b, err)
	return string(text)
}

// BenchmarkDecode reports as x-library how many times longer encoding/json takes on one resource.
func BenchmarkDecode(b *testing.B) {
	text := typicalResource(b)

	var ours, library time.Duration
	for b.Loop() {
		start := time.Now()
		_, err := decode(gjson.Parse(text))
		require.NoError(b, err)
		ours += time.Since(start)

		start = time.Now()
		_, err = value.FromJSON([]byte(text))
		require.NoError(b, err)
		library += time.Since(start)
	}
	b.ReportMetric(float64(library)/float64(ours), "x-library")
	b.ReportMetric(float64(library.Microseconds())/float64(b.N), "library-µs/op")
}
