package run

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/require"

	"github.com/stateshim/stateshim/tests/internal/provider/native"
)

// inlineVariable makes the test binary an Automation API program. Its value is the folder that has
// bin/pulumi, or "PATH".
const inlineVariable = "RESCUE_INLINE_CLI"

func init() {
	if root := os.Getenv(inlineVariable); root != "" {
		if err := upInline(context.Background(), root); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// upInline deploys one note, named new.
func upInline(ctx context.Context, root string) error {
	options := &auto.PulumiCommandOptions{}
	if root != "PATH" {
		options.Root = root
	}
	cli, err := auto.NewPulumiCommand(options)
	if err != nil {
		return err
	}
	program := func(ctx *pulumi.Context) error {
		return ctx.RegisterResource(string(native.Note), "new", pulumi.Map{"name": pulumi.String("a")},
			&pulumi.CustomResourceState{}, pulumi.Version(native.New))
	}
	stack, err := auto.SelectStackInlineSource(ctx, "dev", "shop", program, auto.Pulumi(cli))
	if err != nil {
		return err
	}
	_, err = stack.Up(ctx)
	return err
}

func TestMovesStopAnInlineProgram(t *testing.T) {
	t.Parallel()
	s := renamedNote(t)
	self, err := os.Executable()
	require.NoError(t, err)
	for _, root := range []string{"PATH", filepath.Dir(toolchain.Bin)} {
		inline := s.moving("{from: old, to: new}").behind(inlineVariable + "=" + root + " " + self)
		inline.stops("cannot apply the moves", "up")
	}
}
