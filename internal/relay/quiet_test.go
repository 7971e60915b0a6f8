package relay

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func connected(t *testing.T) (near, far net.Conn) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	wrap := func(conn net.Conn, err error) net.Conn {
		require.NoError(t, err)
		conn, err = quiet(conn)
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	return wrap(net.Dial("tcp", listener.Addr().String())), wrap(listener.Accept())
}

func TestOneWriteLargerThanTheSocketsBuffers(t *testing.T) {
	near, far := connected(t)
	sent := make([]byte, 32<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	written := make(chan int, 1)
	go func() {
		n, _ := near.Write(sent)
		written <- n
		_ = near.Close()
	}()
	received, err := io.ReadAll(far)
	require.NoError(t, err)
	require.Equal(t, len(sent), <-written)
	require.True(t, bytes.Equal(sent, received))
}

func TestWaitingEndsAtTheDeadlineOrWhenClosed(t *testing.T) {
	near, far := connected(t)
	require.NoError(t, near.SetReadDeadline(time.Now().Add(10*time.Millisecond)))
	_, err := near.Read(make([]byte, 1))
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)

	time.AfterFunc(10*time.Millisecond, func() { _ = far.Close() })
	_, err = far.Read(make([]byte, 1))
	require.ErrorIs(t, err, net.ErrClosed)
}

func TestWritingToAPeerThatIsGoneFails(t *testing.T) {
	near, far := connected(t)
	require.NoError(t, far.Close())
	n, err := near.Write(make([]byte, 32<<20))
	require.Error(t, err)
	require.Less(t, n, 32<<20)
}
