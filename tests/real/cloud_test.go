package real

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A cloud is moto, behind a proxy that notes each call that may write.
type cloud struct {
	t        *testing.T
	url      string
	commands io.Writer
	answers  *bufio.Reader

	mu     sync.Mutex
	writes []string
}

func newCloud(t *testing.T) *cloud {
	t.Helper()
	moto := exec.Command(bin("real", "tools", "bin", "python"), "cloud.py")
	moto.Stderr = os.Stderr
	commands, err := moto.StdinPipe()
	require.NoError(t, err)
	answers, err := moto.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, moto.Start())
	t.Cleanup(func() {
		require.NoError(t, commands.Close())
		require.NoError(t, moto.Wait())
	})

	c := &cloud{t: t, commands: commands, answers: bufio.NewReader(answers)}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + c.answer()})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.note(r)
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	c.url = strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return c
}

func (c *cloud) answer() string {
	line, err := c.answers.ReadString('\n')
	require.NoError(c.t, err)
	return strings.TrimSpace(line)
}

// undoing runs some work, and then puts the cloud back as it was.
func (c *cloud) undoing(work func()) {
	send := func(command string) {
		_, err := fmt.Fprintln(c.commands, command)
		require.NoError(c.t, err)
		c.answer()
	}
	send("save")
	defer send("restore")
	work()
}

var readingAction = regexp.MustCompile(`(^|\.)(Describe|Get|List)\w+$`)

func (c *cloud) note(r *http.Request) {
	body, _ := io.ReadAll(r.Body) // moto refuses a call that is cut short
	r.Body = io.NopCloser(bytes.NewReader(body))
	form, _ := url.ParseQuery(string(body)) // only some services send a form
	action := cmp.Or(r.Header.Get("X-Amz-Target"), form.Get("Action"))
	if r.Method == http.MethodGet || r.Method == http.MethodHead || readingAction.MatchString(action) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writes = append(c.writes, cmp.Or(action, r.Method+" "+r.URL.Path))
}

// takeWrites returns the calls that may have written since it was last called.
func (c *cloud) takeWrites() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	writes := c.writes
	c.writes = nil
	return writes
}
