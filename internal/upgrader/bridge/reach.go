package bridge

import (
	"context"
	"fmt"
	"iter"
	"reflect"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	tfshim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// OutOfReach is the error for something that the shim takes from inside the bridge, and that is not there.
func OutOfReach(what string) error {
	return fmt.Errorf("stateshim cannot find %s in this version of pulumi-terraform-bridge; "+
		"upgrade stateshim, or go back to the bridge that it last worked with", what)
}

// Unwrapped yields a value, and then each one that it wraps by embedding an interface. A provider may wrap the
// bridge's types in that way, and in no other, since their interfaces have unexported methods.
func Unwrapped[Interface any](v Interface) iter.Seq[Interface] {
	return func(yield func(Interface) bool) {
		for found := true; found && yield(v); {
			v, found = embeddedIn(v)
		}
	}
}

func embeddedIn[Interface any](v Interface) (inner Interface, found bool) {
	wrapper := reflect.Indirect(reflect.ValueOf(v))
	if wrapper.Kind() != reflect.Struct {
		return inner, false
	}
	for _, field := range reflect.VisibleFields(wrapper.Type()) {
		if !field.Anonymous || !field.IsExported() || field.Type.Kind() != reflect.Interface {
			continue
		}
		if held, err := wrapper.FieldByIndexErr(field.Index); err == nil {
			if inner, found = held.Interface().(Interface); found {
				break
			}
		}
	}
	return inner, found
}

// IsMux knows the bridge's mux by a method, since its type is internal.
func IsMux(p tfshim.Provider) bool {
	_, is := p.(interface{ ResourceIsPF(token string) bool })
	return is
}

// checkHookContext makes the calls that a hook may make, each of which panics on a context that it cannot read.
func checkHookContext(prepare func(context.Context, resource.URN) context.Context) (err error) {
	defer func() {
		if recover() != nil {
			err = OutOfReach("the logger that hooks use")
		}
	}()
	tfbridge.GetLogger(prepare(context.Background(), "")).Status()
	return nil
}
