package bridge

import (
	"context"
	"sync"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/log"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/stateshim/stateshim/internal/migrator"
	"github.com/stateshim/stateshim/internal/operation"
)

// hookContext prepares a context as the bridge does. Hooks may call tfbridge.GetLogger, which panics
// on any other.
func hookContext(ctx context.Context, urn resource.URN) context.Context {
	return context.WithValue(tfbridge.XWithUrn(ctx, urn), loggerKey(), reporting(ctx))
}

// silenced is for running a hook or an upgrader where the bridge would not, without showing its messages.
func silenced(ctx context.Context) context.Context {
	ctx = migrator.WithoutReports(ctx)
	return context.WithValue(ctx, loggerKey(), reporting(ctx))
}

// withheld is for running a hook whose messages are shown only if show is called.
func withheld(ctx context.Context) (_ context.Context, show func()) {
	var mu sync.Mutex
	var held []operation.Notice
	hold := hookLogger(func(notice operation.Notice) {
		mu.Lock()
		defer mu.Unlock()
		held = append(held, notice)
	})
	return context.WithValue(ctx, loggerKey(), hold), func() {
		mu.Lock()
		defer mu.Unlock()
		for _, notice := range held {
			migrator.Report(ctx, notice)
		}
	}
}

// loggerKey is the bridge's context key for its logger. The key is internal, so it is learned by
// watching the bridge look for it.
var loggerKey = sync.OnceValue(func() any {
	spy := &keySpy{Context: context.Background()}
	log.TryGetLogger(spy)
	return spy.key
})

type keySpy struct {
	context.Context
	key any
}

func (s *keySpy) Value(key any) any {
	s.key = key
	return nil
}

type hookLogger func(operation.Notice)

func reporting(ctx context.Context) hookLogger {
	return func(notice operation.Notice) { migrator.Report(ctx, notice) }
}

// Debug is dropped: the bridge's own debug messages quote whole states, in forms that cannot be redacted.
func (hookLogger) Debug(string)           {}
func (l hookLogger) Info(message string)  { l(operation.Notice{Level: diag.Info, Text: message}) }
func (l hookLogger) Warn(message string)  { l(operation.Notice{Level: diag.Warning, Text: message}) }
func (l hookLogger) Error(message string) { l(operation.Notice{Level: diag.Error, Text: message}) }
func (l hookLogger) StatusUntyped() any   { return l }
