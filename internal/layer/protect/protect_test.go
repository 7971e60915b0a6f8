package protect_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/stateshim/stateshim/internal/layer/protect"
	"github.com/stateshim/stateshim/internal/operation"
	"github.com/stateshim/stateshim/internal/rpc"
)

const (
	disk  = "urn:pulumi:dev::app::acme:index:Disk::disk"
	other = "urn:pulumi:dev::app::acme:index:Disk::other"
	// former is moved to disk.
	former = "urn:pulumi:dev::app::acme:index:Disk::former"
)

type state = []apitype.ResourceV3

func stored(urn resource.URN, edit func(*apitype.ResourceV3)) state {
	r := apitype.ResourceV3{URN: urn, Type: urn.Type(), Custom: true, ID: resource.ID(urn.Name())}
	if edit != nil {
		edit(&r)
	}
	return state{r}
}

func tainted(r *apitype.ResourceV3) { r.Taint = true }

func zone(text string) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{"zone": structpb.NewStringValue(text)}}
}

// An exchange is a request, and what the provider would answer.
type exchange struct{ req, resp any }

func diff(news *structpb.Struct, replaces ...string) exchange {
	resp := &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE, Replaces: replaces}
	if replaces != nil {
		resp.Changes = pulumirpc.DiffResponse_DIFF_SOME
	}
	return exchange{&pulumirpc.DiffRequest{Urn: disk, Id: "disk", OldInputs: zone("a"), News: news}, resp}
}

var exchanges = map[string]exchange{
	"check":    {&pulumirpc.CheckRequest{Urn: disk, Olds: zone("a"), News: zone("b")}, nil},
	"asNew":    {&pulumirpc.CheckRequest{Urn: disk, News: zone("b")}, nil},
	"same":     diff(zone("a")),
	"replaces": diff(zone("b"), "zone"),
	"unknown":  diff(zone(plugin.UnknownStringValue), "zone"),
	"gone":     {&pulumirpc.ReadRequest{Urn: disk, Id: "disk"}, &pulumirpc.ReadResponse{}},
	"copyGone": {&pulumirpc.ReadRequest{Urn: disk, Id: "copy"}, &pulumirpc.ReadResponse{}},
	"oldGone":  {&pulumirpc.ReadRequest{Urn: former, Id: "former"}, &pulumirpc.ReadResponse{}},
	"plan":     {&pulumirpc.CreateRequest{Urn: disk, Preview: true}, &pulumirpc.CreateResponse{}},
	"create":   {&pulumirpc.CreateRequest{Urn: disk}, &pulumirpc.CreateResponse{Id: "disk"}},
}

func start(c *protect.Command, s state) *protect.Command {
	c.Run, c.ReadState = &protect.Run{}, func(resource.URN) (protect.State, error) {
		return protect.State{Resources: s, Moved: map[resource.URN]resource.URN{former: disk}}, nil
	}
	return c
}

// send returns how many of the calls reached the provider.
func send(t *testing.T, o *protect.Operation, calls ...exchange) (reached int) {
	shim := func(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
		reached++
		return calls[reached-1].resp, nil
	}
	intercept := o.InFrontOf(shim, &operation.Process{})
	for _, call := range calls {
		if _, err := intercept(t.Context(), call.req, &grpc.UnaryServerInfo{}, nil); err != nil {
			break
		}
	}
	return reached
}

func TestWhichReadsAreAReplacement(t *testing.T) {
	read := func(urn, id, found string) exchange {
		return exchange{&pulumirpc.ReadRequest{Urn: urn, Id: id}, &pulumirpc.ReadResponse{Id: found}}
	}
	plain := stored(disk, nil)
	withCopy := append(stored(disk, func(r *apitype.ResourceV3) { r.ID, r.Delete = "copy", true }), plain...)
	lookedUp := stored(disk, func(r *apitype.ResourceV3) { r.External = true })
	for why, c := range map[string]struct {
		state state
		calls []exchange
		stops bool
	}{
		"another object":           {plain, []exchange{read(disk, "x", "x")}, true},
		"another form of its ID":   {plain, []exchange{read(disk, "x", "disk")}, false},
		"the ID of a refresh":      {plain, []exchange{read(disk, "disk", "x"), read(disk, "x", "x")}, false},
		"a refresh has dropped it": {plain, []exchange{read(disk, "disk", ""), read(disk, "x", "x")}, false},
		"an old copy":              {withCopy, []exchange{read(disk, "copy", "copy")}, false},
		"it was only read":         {lookedUp, []exchange{read(disk, "x", "x")}, false},
		"a new resource":           {nil, []exchange{read(disk, "x", "x")}, false},
		"a name that a move frees": {stored(former, nil), []exchange{read(former, "x", "x")}, false},
	} {
		command := start(&protect.Command{}, c.state)
		send(t, command.Operation("engine"), c.calls...)
		require.Equal(t, c.stops, command.Run.Err() != nil, why)
	}
}

func TestWhichCallsAreAReplacement(t *testing.T) {
	plain := stored(disk, nil)
	follower := stored(disk, func(r *apitype.ResourceV3) { r.ReplaceWith = []resource.URN{other} })
	for why, c := range map[string]struct {
		state   state
		replace []string
		preview bool
		// With a cause, the last call is to be stopped.
		calls, cause string
	}{
		"a new resource": {calls: "asNew create"},
		"a Diff that replaces": {
			state: plain, calls: "check replaces asNew", cause: "Your program changed zone",
		},
		"the same under an alias":         {calls: "check replaces asNew", cause: "Your program changed zone"},
		"no stored inputs, and no change": {state: plain, calls: "asNew same"},
		"no stored inputs, and a change":  {state: plain, calls: "asNew replaces asNew", cause: "Your program changed zone"},
		"the Diff of a refresh":           {state: plain, calls: "replaces asNew same"},
		"replaceWith makes no Diff":       {state: follower, calls: "check asNew", cause: "its replaceWith"},
		"a dependent that is made anew":   {state: plain, calls: "asNew create", cause: "that it depends on"},
		"a refresh has dropped it":        {state: stored(disk, tainted), calls: "gone asNew create"},
		"also before a move":              {state: stored(former, nil), calls: "oldGone asNew create"},
		"only its old copy is gone":       {state: plain, calls: "copyGone asNew create", cause: "replaced"},
		"a taint that moves":              {state: stored(former, tainted), calls: "asNew", cause: "it is tainted"},
		"a taint":                         {state: stored(disk, tainted), calls: "asNew", cause: "it is tainted"},
		"a taint under an alias":          {state: stored(other, tainted), calls: "asNew create", cause: "alias"},
		"a wildcard that matches": {
			state: plain, replace: []string{"**::d*"}, calls: "asNew", cause: "--replace",
		},
		"one star ends at a colon":  {state: stored(other, nil), replace: []string{"*"}, calls: "asNew create"},
		"a preview that is certain": {state: plain, preview: true, calls: "check replaces asNew", cause: "zone"},
		"a preview in doubt":        {state: plain, preview: true, calls: "check unknown asNew plan"},
		"and the Create after all": {
			state: plain, preview: true, calls: "check asNew create", cause: "replaced",
		},
	} {
		command := start(&protect.Command{Replace: c.replace, PreviewsFirst: c.preview}, c.state)
		var calls []exchange
		for name := range strings.FieldsSeq(c.calls) {
			calls = append(calls, exchanges[name])
		}
		reached := send(t, command.Operation("engine"), calls...)
		if c.cause == "" {
			require.NoError(t, command.Run.Err(), why)
			require.Equal(t, len(calls), reached, why)
		} else {
			require.ErrorContains(t, command.Run.Err(), c.cause, why)
			require.Equal(t, len(calls)-1, reached, why)
		}
	}
}

func TestKeysOfASecretAreNotShown(t *testing.T) {
	tags := resource.NewProperty(resource.PropertyMap{"hunter2": resource.NewProperty("x")})
	for marks, v := range map[bool]resource.PropertyValue{true: resource.MakeSecret(tags), false: tags} {
		news, err := rpc.Encode(resource.PropertyMap{"tags": v})
		require.NoError(t, err)
		command := start(&protect.Command{}, nil)
		configure := exchange{&pulumirpc.ConfigureRequest{}, &pulumirpc.ConfigureResponse{AcceptSecrets: marks}}
		send(t, command.Operation("engine"), configure,
			exchanges["check"], diff(news, "tags.hunter2"), exchanges["asNew"])
		require.ErrorContains(t, command.Run.Err(), "tags is absent in state and an object")
		require.NotContains(t, command.Run.Err().Error(), "hunter2")
	}
}

func TestWhichDestroysAreStopped(t *testing.T) {
	plain := stored(disk, nil)
	for why, c := range map[string]struct {
		command *protect.Command
		state   state
		stopped bool
	}{
		"an object":      {&protect.Command{}, plain, true},
		"only a preview": {&protect.Command{PreviewOnly: true}, plain, false},
		"not a target":   {&protect.Command{Target: []string{other}}, plain, false},
		"excluded":       {&protect.Command{Exclude: []string{disk}}, plain, false},
		"retained": {
			&protect.Command{}, stored(disk, func(r *apitype.ResourceV3) { r.RetainOnDelete = true }), false,
		},
		"a component": {&protect.Command{}, stored(disk, func(r *apitype.ResourceV3) { r.Custom = false }), false},
	} {
		c.command.Destroys = true
		require.Equal(t, c.stopped, start(c.command, c.state).Admit(disk) != nil, why)
	}
}

func TestDeletedWithStopsOnlyIfItsDeleteWouldBe(t *testing.T) {
	both := append(stored(disk, nil), stored(other, func(r *apitype.ResourceV3) { r.DeletedWith = disk })...)
	command := start(&protect.Command{}, both)
	kept := command.Operation("kept")
	send(t, kept, exchanges["check"], exchanges["same"])
	require.NoError(t, kept.ProgramEnded())

	removed := command.Operation("removed")
	require.Error(t, removed.MayDelete())
	require.NoError(t, command.Run.Err(), "the program may yet fail for a reason of its own")
	require.Error(t, removed.ProgramEnded())
	require.ErrorContains(t, command.Run.Err(), `disk "disk" would be deleted`)
}

func TestStateThatCannotBeReadStopsEverything(t *testing.T) {
	command := &protect.Command{Run: &protect.Run{}}
	command.ReadState = func(resource.URN) (protect.State, error) { return protect.State{}, errors.New("no backend") }
	require.Zero(t, send(t, command.Operation("engine"), exchanges["create"]))
	require.ErrorContains(t, command.Run.Err(), "no backend")
}
