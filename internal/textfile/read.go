// Package textfile reads the files that commands are given, as people save them.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding"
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

// Read returns the text of a file or of stdin, as [Decode] gives it. More than limit bytes are refused, and without
// reading them if the size is known.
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

	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB", Name(path), limit>>20)
	if sizeOf(source) > limit {
		return nil, tooLarge
	}
	data, size, err := readInPieces(io.LimitReader(source, limit+1))
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, tooLarge
	}
	return decode(Name(path), data, size)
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

// readInPieces holds all of a source in memory. One growing buffer would take several times its size, and so run out
// of memory on input that is about to be refused.
func readInPieces(source io.Reader) (data io.Reader, size int64, err error) {
	const pieceSize = 1 << 20
	var pieces []io.Reader
	for err == nil {
		piece := bytes.NewBuffer(make([]byte, 0, pieceSize+bytes.MinRead))
		_, err = io.CopyN(piece, source, pieceSize)
		pieces = append(pieces, piece)
		size += int64(piece.Len())
	}
	if !errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	return io.MultiReader(pieces...), size, nil
}

// Decode returns data as UTF-8 without a byte order mark. It must be UTF-8, or UTF-16 with a mark. name is for errors.
func Decode(name string, data []byte) ([]byte, error) {
	return decode(name, bytes.NewReader(data), int64(len(data)))
}

func decode(name string, data io.Reader, size int64) ([]byte, error) {
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	text := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := text.ReadFrom(transform.NewReader(data, decoder)); err != nil {
		return nil, fmt.Errorf("%s:%d: this is not UTF-8 text; save the file as UTF-8, uncompressed",
			name, lineAfter(text.Bytes()))
	}
	return text.Bytes(), nil
}

// lineAfter is the number of the line on which the start of a text ends.
func lineAfter(start []byte) int { return 1 + bytes.Count(start, []byte("\n")) }
