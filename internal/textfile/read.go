// Package textfile reads the files that commands are given, as people save them.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Name is what messages call a path.
func Name(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

// Read returns the text of a file or of stdin, decoded as its byte order mark says. More than limit
// bytes are refused, and without reading them if the size is known.
func Read(path string, stdin io.Reader, limit int64) ([]byte, error) {
	source := stdin
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	size := sizeOf(source)
	var buffer bytes.Buffer
	if size <= limit {
		buffer.Grow(int(size) + bytes.MinRead)
		var err error
		if size, err = buffer.ReadFrom(io.LimitReader(source, limit+1)); err != nil {
			return nil, err
		}
	}
	if size > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", Name(path), limit>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), buffer.Bytes())
	if err != nil {
		return nil, fmt.Errorf("decoding %s: %w", Name(path), err)
	}
	return text, nil
}

// sizeOf is 0 for anything but a regular file.
func sizeOf(source io.Reader) int64 {
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}
