package automation

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// deliver takes the engine's events, one a line, to where --event-log says. An SDK gives either a file, or the address
// of a server of its own.
func deliver(ctx context.Context, eventLog string, events []byte) error {
	if address, isServer := strings.CutPrefix(eventLog, "tcp://"); isServer {
		return send(ctx, address, events)
	}
	if eventLog == "" {
		return nil
	}
	return os.WriteFile(eventLog, events, 0o600)
}

func send(ctx context.Context, address string, events []byte) (err error) {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	stream, err := pulumirpc.NewEventsClient(conn).StreamEvents(ctx)
	if err != nil {
		return err
	}
	for line := range bytes.Lines(events) {
		if stream.Send(&pulumirpc.EventRequest{Event: string(line)}) != nil {
			break // closing gives the reason
		}
	}
	_, err = stream.CloseAndRecv()
	return err
}
