package relay

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// A quietConn makes its system calls without telling Go's scheduler, which is safe because the socket
// never blocks. An ordinary call wakes the runtime's monitor thread, which then polls every 20 µs. In
// a process that sleeps between any two messages, that is a fifth of all that a message costs.
type quietConn struct {
	net.Conn
	raw syscall.RawConn
}

func quiet(conn net.Conn) (net.Conn, error) {
	raw, err := conn.(*net.TCPConn).SyscallConn()
	return quietConn{conn, raw}, err
}

func (c quietConn) Read(p []byte) (int, error) {
	n, err := transfer(c.raw.Read, syscall.SYS_READ, p)
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (c quietConn) Write(p []byte) (written int, err error) {
	for n := 0; written < len(p) && err == nil; written += n {
		n, err = transfer(c.raw.Write, syscall.SYS_WRITE, p[written:])
	}
	return written, err
}

// transfer makes one read or write. whenReady repeats it for as long as it would have to wait.
func transfer(whenReady func(func(fd uintptr) bool) error, call uintptr, p []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	err := whenReady(func(fd uintptr) bool {
		for errno = syscall.EINTR; errno == syscall.EINTR; {
			n, _, errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
		}
		return errno != syscall.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case errno != 0:
		return 0, os.NewSyscallError("socket", errno)
	}
	return int(n), nil
}
