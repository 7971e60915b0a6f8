package repair

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const hashOfABC = "a9993e364706816aba3e25717850c26c9cd0d89d"

func TestAnOldBridgesMarkerLeavesAMap(t *testing.T) {
	const marked, plain = `{'keepers':{'a':'1','__defaults':[]}}`, `{'keepers':{'a':'1'}}`
	for _, rises := range []bool{true, false} {
		f := &fake{inputs: parse(t, `{'keepers':{}}`), defaults: object{}}
		subject := f.subject(t, parse(t, marked), parse(t, plain), parse(t, plain))
		subject.Rises = rises
		got := Find(t.Context(), subject)
		require.NoError(t, got.Err)
		require.Equal(t, rises, got.Plan.Stale)
		assert.Equal(t, parse(t, plain), got.Plan.State.Inputs.Mappable())
	}
}

func TestSteps(t *testing.T) {
	for why, c := range map[string]struct {
		// The new version, and its cloud. See fake.
		inputs, computed, defaults, cloud string
		readFails, noRead, sameVersion    bool
		// gave is in the stored outputs too, beside made. gives is gave by default.
		gave, made, gives string
		// outputs is the planned ones, if they are not as stored. left is the keys that differ.
		outputs, left, fails, id string
		reads                    int
		assumed                  bool
	}{
		"current state needs nothing": {inputs: `{'a':''}`, gave: `{'a':'x'}`},
		"nor does an edit":            {inputs: `{'a':''}`, gave: `{'a':'x'}`, gives: `{'a':'y'}`, left: "a"},

		"a list of one becomes its singular with no read": {
			inputs: `{'zoneKey':''}`, gave: `{'zoneKeys':['x']}`, gives: `{'zoneKey':'x'}`, outputs: `{'zoneKey':'x'}`,
		},
		"and an edit to it stays real": {
			inputs: `{'zone':''}`, gave: `{'zones':['x']}`, gives: `{'zone':'y'}`, outputs: `{'zone':'x'}`, left: "zone",
		},

		"a read fills what state lacks, and other drift stays": {
			inputs: `{'region':'','a':''}`, computed: `{'ip':''}`, defaults: `{'region':'n'}`, gave: `{'a':'x'}`, made: `{'ip':'1'}`,
			cloud: `{'region':'n','a':'drift','ip':'2'}`, outputs: `{'region':'n','a':'x','ip':'1'}`, reads: 1,
		},
		"it comes before a blank": {
			inputs: `{'regionKey':''}`, gives: `{'regionKey':'n'}`, cloud: `{'regionKey':'n'}`, outputs: `{'regionKey':'n'}`, reads: 1,
		},
		"it mends an unchanged input": {
			inputs: `{'dataKey':''}`, gave: `{'dataKey':'script'}`, made: `{'dataKey':'hash'}`, cloud: `{'dataKey':'script'}`,
			outputs: `{'dataKey':'script'}`, reads: 1,
		},
		"a stored input takes the place of its hash": {
			inputs: `{'pem':''}`, gave: `{'pem':'abc'}`, made: `{'pem':'` + hashOfABC + `'}`, outputs: `{'pem':'abc'}`, reads: 1,
		},
		"and not of another's": {inputs: `{'pem':''}`, gave: `{'pem':'x'}`, made: `{'pem':'` + hashOfABC + `'}`, left: "pem", reads: 1},
		"but takes no value that makes a change": {
			inputs: `{'region':'','b':''}`, defaults: `{'region':'n'}`, cloud: `{'region':'n','b':'x'}`, outputs: `{'region':'n'}`, reads: 1,
		},
		"unless the program has cleared a renamed input": {
			inputs: `{'contact':''}`, gave: `{'owner':'ann'}`, gives: `{}`, cloud: `{'contact':'ann'}`,
			outputs: `{'contact':'ann'}`, left: "contact", reads: 1,
		},
		"what fails the provider is set aside for it": {
			inputs: `{'ports':[]}`, gave: `{'ports':'1-2'}`, gives: `{'ports':['1','2']}`, cloud: `{'ports':['1','2']}`,
			outputs: `{'ports':['1','2']}`, reads: 1,
		},
		"and does not go unless it shows what became of that": {
			inputs: `{'ports':[]}`, gave: `{'ports':'1-2'}`, gives: `{'ports':['1','2']}`, fails: "another type", reads: 1,
		},
		"it may change the ID": {
			inputs: `{'region':''}`, defaults: `{'region':'n'}`, cloud: `{'region':'n','id':'n/1'}`, outputs: `{'region':'n'}`, id: "n/1", reads: 1,
		},
		"but not to a placeholder": {
			inputs: `{'region':''}`, defaults: `{'region':'n'}`, cloud: `{'region':'n','id':'id'}`, outputs: `{'region':'n'}`, reads: 1,
		},
		"one that fails blocks":                 {inputs: `{'tls':''}`, defaults: `{'tls':'1.2'}`, readFails: true, fails: "403", reads: 1},
		"one that finds nothing does not":       {inputs: `{'tls':''}`, defaults: `{'tls':'1.2'}`, cloud: `{'id':null}`, left: "tls", reads: 1},
		"unless the resource is to be replaced": {inputs: `{'aKey':''}`, defaults: `{'aKey':'x'}`, cloud: `{'id':null}`, fails: "no longer exists", reads: 1},

		"a default avoids a replacement": {
			inputs: `{'aKey':''}`, defaults: `{'aKey':'x'}`, outputs: `{'aKey':'x'}`, assumed: true, reads: 1,
		},
		"and no update beside it": {
			inputs: `{'aKey':'','b':''}`, defaults: `{'aKey':'x','b':'y'}`, outputs: `{'aKey':'x'}`, left: "b", assumed: true, reads: 1,
		},
		"not against a blank from the read": {inputs: `{'aKey':''}`, defaults: `{'aKey':'x'}`, cloud: `{'aKey':''}`, left: "aKey", reads: 1},
		"not with no upgrade":               {inputs: `{'aKey':''}`, defaults: `{'aKey':'x'}`, sameVersion: true, left: "aKey", reads: 1},
		"not for the heir of a false":       {inputs: `{'openKey':true}`, defaults: `{'openKey':true}`, made: `{'public':false}`, left: "openKey", reads: 1},
		"a blank becomes absent":            {inputs: `{'aKey':''}`, made: `{'aKey':''}`, noRead: true, outputs: `{}`, assumed: true},
		"but not one that the program gave": {inputs: `{'aKey':''}`, gave: `{'aKey':''}`, gives: `{}`, noRead: true, left: "aKey"},
		"an input moves to a related name that the program gives": {
			inputs: `{'adminPassword':''}`, gave: `{'password':'x'}`, gives: `{'adminPassword':'x'}`,
			outputs: `{'adminPassword':'x'}`, assumed: true, reads: 1,
		},
		"but not if a rival fits": {
			inputs: `{'diskCrypt':true,'backupCrypt':true}`, gave: `{'crypt':true}`, gives: `{'diskCrypt':true,'backupCrypt':true}`,
			left: "backupCrypt diskCrypt", reads: 1,
		},
		"an output moves to one that the read leaves empty": {
			computed: `{'privateKeyPem':''}`, made: `{'privateKey':'k'}`, outputs: `{'privateKeyPem':'k'}`, assumed: true, reads: 1,
		},
		"and stays where it is with no read": {computed: `{'privateKeyPem':''}`, made: `{'privateKey':'k'}`, noRead: true},
	} {
		t.Run(why, func(t *testing.T) {
			f := &fake{
				inputs: parse(t, c.inputs), computed: parse(t, c.computed), defaults: parse(t, c.defaults),
				cloud: parse(t, c.cloud), readFails: c.readFails,
			}
			stored := parse(t, c.gave)
			maps.Copy(stored, parse(t, c.made))
			stored["id"] = "1"
			subject := f.subject(t, parse(t, c.gave), stored, parse(t, cmp.Or(c.gives, c.gave)))
			subject.Rises, subject.Proposal.Cloud.Forbidden = !c.sameVersion, c.noRead

			got := Find(t.Context(), subject)
			assert.Equal(t, c.reads, f.reads, "reads")
			if c.fails != "" {
				require.ErrorContains(t, got.Err, c.fails)
				return
			}
			require.NoError(t, got.Err)
			want := stored
			if c.outputs != "" {
				want = parse(t, c.outputs)
			}
			want["id"] = cmp.Or(c.id, "1")
			assert.Equal(t, want, got.Plan.State.Outputs.Mappable())
			assert.EqualValues(t, want["id"], got.Plan.State.ID)
			assert.Equal(t, c.left, strings.Join(slices.Compact(slices.Sorted(slices.Values(got.Diff.Differing))), " "))
			assert.Equal(t, c.assumed, slices.ContainsFunc(got.Repairs, func(r Repair) bool { return r.Assumed }), "assumed")
		})
	}
}
