package relay

import (
	"bytes"
	"context"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/http2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// A watchedConn shows what is written to it.
type watchedConn struct {
	net.Conn
	write func([]byte) (int, error)
}

func (c watchedConn) Write(p []byte) (int, error) { return c.write(p) }

func TestOnlyAWholeFrameIsLeftOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var frame, want, got bytes.Buffer
	framer, conn := http2.NewFramer(&frame, nil), &unmeasuredConn{Conn: watchedConn{write: got.Write}}
	write := func(p []byte) {
		n, err := conn.Write(p)
		require.NoError(t, err)
		require.Equal(t, len(p), n)
	}
	for range 500 {
		// A message that ends in the same bytes, cut anywhere, is data. So is the answer to another ping.
		frame.Reset()
		require.NoError(t, framer.WriteData(1, false, append(make([]byte, random.IntN(3)*random.IntN(300)), bandwidthPong...)))
		want.Write(frame.Bytes())
		for frame.Len() > len(bandwidthPong) {
			write(frame.Next(1 + random.IntN(frame.Len()-len(bandwidthPong))))
		}
		write(frame.Next(frame.Len()))
		require.NoError(t, framer.WritePing(true, [8]byte{}))
		want.Write(frame.Bytes())
		write(frame.Bytes())

		write([]byte(bandwidthPong))
	}
	require.True(t, bytes.Equal(want.Bytes(), got.Bytes()))
}

func TestCallersStopMeasuringBandwidth(t *testing.T) {
	const calls = 500
	r, target := relayTo(t, routes["Call"], echo)
	pingsTo := func(address string) int {
		var pings atomic.Int32
		ping := []byte(bandwidthPong[:4] + "\x00" + bandwidthPong[5:])
		conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
				conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
				return watchedConn{conn, func(p []byte) (int, error) {
					pings.Add(int32(bytes.Count(p, ping)))
					return conn.Write(p)
				}}, err
			}))
		require.NoError(t, err)
		defer conn.Close()
		for range calls {
			require.NoError(t, conn.Invoke(t.Context(), method, wrapperspb.String("a"), &wrapperspb.StringValue{}))
		}
		return int(pings.Load())
	}
	require.Greater(t, pingsTo(target), calls/4)
	require.Less(t, pingsTo(r.Address()), calls/4)
}
