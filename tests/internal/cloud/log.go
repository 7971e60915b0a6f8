package cloud

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A Log is an append-only file of JSON lines. A missing file is an empty log.
type Log[T any] struct{ Path string }

// A Mark is a position in a log. The zero value is its start.
type Mark int64

// Append adds an entry.
func (l Log[T]) Append(entry T) error { return writeJSON(l.Path, os.O_CREATE|os.O_APPEND, entry) }

// Mark returns the end of the log.
func (l Log[T]) Mark() (Mark, error) {
	stat, err := os.Stat(l.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return Mark(stat.Size()), nil
}

// Since returns the entries after a mark.
func (l Log[T]) Since(mark Mark) ([]T, error) {
	file, err := os.Open(l.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err := file.Seek(int64(mark), io.SeekStart); err != nil {
		return nil, err
	}
	var entries []T
	for decoder := json.NewDecoder(file); decoder.More(); {
		var entry T
		if err := decoder.Decode(&entry); err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// MarkLogs returns the end of each *.log file in the cloud's directory, by name.
func (c Cloud) MarkLogs() (map[string]Mark, error) {
	marks := map[string]Mark{}
	return marks, c.eachLog(func(name string, log Log[json.RawMessage]) (err error) {
		marks[name], err = log.Mark()
		return err
	})
}

// LogsSince returns the entries after the marks, by name. A log that has no mark is new.
func (c Cloud) LogsSince(marks map[string]Mark) (map[string][]json.RawMessage, error) {
	entries := map[string][]json.RawMessage{}
	return entries, c.eachLog(func(name string, log Log[json.RawMessage]) (err error) {
		entries[name], err = log.Since(marks[name])
		return err
	})
}

func (c Cloud) eachLog(visit func(name string, log Log[json.RawMessage]) error) error {
	names, err := fs.Glob(os.DirFS(c.Dir), "*.log")
	for _, name := range names {
		err = errors.Join(err, visit(name, Log[json.RawMessage]{Path: filepath.Join(c.Dir, name)}))
	}
	return err
}
