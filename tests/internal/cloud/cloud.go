// Package cloud is a fake cloud on disk. It keeps one file for each object and logs every call, so
// that a test can prove what a run touched. Many processes may share one.
package cloud

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// DirVariable tells a plugin the directory of its cloud.
const DirVariable = "FAKE_CLOUD"

// An Object is what the cloud stores: JSON values by attribute name.
type Object = map[string]any

// An Op is the kind of a call.
type Op string

// The calls.
const (
	Create Op = "create"
	Read   Op = "read"
	Update Op = "update"
	Delete Op = "delete"
)

// A Call is one request, whether or not it succeeded.
type Call struct {
	Op        Op
	Kind, Key string
}

func (c Call) String() string { return fmt.Sprintf("%s %s %s", c.Op, c.Kind, c.Key) }

// The errors that calls wrap.
var (
	ErrExists   = fs.ErrExist
	ErrNotFound = fs.ErrNotExist
)

// A Cloud lives in a directory, which must exist.
type Cloud struct{ Dir string }

// Calls is the log of every Create, Read, Update and Delete.
func (c Cloud) Calls() Log[Call] { return Log[Call]{filepath.Join(c.Dir, "calls.log")} }

// Create stores a new object, or fails with [ErrExists].
func (c Cloud) Create(kind, key string, object Object) error {
	return c.call(Call{Create, kind, key}, func() error { return c.write(kind, key, object, os.O_CREATE|os.O_EXCL) })
}

// Put is a Create that overwrites an existing object.
func (c Cloud) Put(kind, key string, object Object) error {
	return c.call(Call{Create, kind, key}, func() error { return c.write(kind, key, object, os.O_CREATE|os.O_TRUNC) })
}

// LatencyVariable holds how long each Read takes, such as 300ms.
const LatencyVariable = "CLOUD_READ_LATENCY"

// MeetingVariable holds a number. Each Read then fails, unless that many have begun within a minute of it.
const MeetingVariable = "CLOUD_READS_MEET"

func (c Cloud) meet() error {
	wanted, _ := strconv.Atoi(os.Getenv(MeetingVariable)) // none if it is not set
	for deadline := time.Now().Add(time.Minute); wanted > 0; time.Sleep(10 * time.Millisecond) {
		calls, err := c.Calls().Since(0)
		calls = slices.DeleteFunc(calls, func(call Call) bool { return call.Op != Read })
		if err != nil || len(calls) >= wanted {
			return err
		}
		if time.Now().After(deadline) {
			return errors.New("no other read began")
		}
	}
	return nil
}

// Read returns an object, or fails with [ErrNotFound].
func (c Cloud) Read(kind, key string) (object Object, err error) {
	latency, _ := time.ParseDuration(os.Getenv(LatencyVariable)) // none if it is not set
	time.Sleep(latency)
	err = c.call(Call{Read, kind, key}, func() (err error) {
		if err := c.meet(); err != nil {
			return err
		}
		object, err = c.Peek(kind, key)
		return err
	})
	return object, err
}

// Update overwrites an object, or fails with [ErrNotFound].
func (c Cloud) Update(kind, key string, object Object) error {
	return c.call(Call{Update, kind, key}, func() error { return c.write(kind, key, object, os.O_TRUNC) })
}

// Delete removes an object, or fails with [ErrNotFound].
func (c Cloud) Delete(kind, key string) error {
	return c.call(Call{Delete, kind, key}, func() error { return os.Remove(c.path(kind, key)) })
}

// Peek is Read for tests: it is not logged.
func (c Cloud) Peek(kind, key string) (Object, error) {
	data, err := os.ReadFile(c.path(kind, key))
	if err != nil {
		return nil, err
	}
	var object Object
	err = json.Unmarshal(data, &object)
	return object, err
}

// Objects lists what exists, as sorted "kind key". It is not logged.
func (c Cloud) Objects() ([]string, error) {
	files, err := filepath.Glob(filepath.Join(c.Dir, "*.json"))
	if err != nil {
		return nil, err
	}
	for i, file := range files {
		name := filepath.Base(file)
		if files[i], err = url.QueryUnescape(name[:len(name)-len(".json")]); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (c Cloud) call(call Call, do func() error) error {
	if err := c.Calls().Append(call); err != nil {
		return err
	}
	err := do()
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", call, err)
	}
	return nil
}

func (c Cloud) path(kind, key string) string {
	return filepath.Join(c.Dir, url.QueryEscape(kind+" "+key)+".json")
}

func (c Cloud) write(kind, key string, object Object, flag int) error {
	return writeJSON(c.path(kind, key), flag, object)
}

// writeJSON writes one line with one system call, so appended lines never interleave.
func writeJSON(path string, flag int, v any) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flag, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(v), file.Close())
}
