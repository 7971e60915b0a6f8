package cloud

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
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
