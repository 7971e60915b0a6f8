package fix

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Changed lists the files that the plan edits.
func (p *Plan) Changed() []string { return slices.Sorted(maps.Keys(p.Texts)) }

// Diff is a unified one.
func (p *Plan) Diff() string {
	var diff strings.Builder
	for _, name := range p.Changed() {
		old, _ := p.Files.Text(name) // it has been read
		diff.WriteString(udiff.Unified("a/"+name, "b/"+name, string(old), string(p.Texts[name])))
	}
	return diff.String()
}

// Write prepares every file beside its old one before it replaces any.
func (p *Plan) Write() error {
	prepared := map[string]string{}
	defer func() {
		for _, temporary := range prepared {
			_ = os.Remove(temporary) // it is gone if it has taken its place
		}
	}()
	for _, name := range p.Changed() {
		path, err := filepath.EvalSymlinks(p.Files.Path(name))
		if err == nil {
			prepared[path], err = prepare(path, p.Files.Saved(name), p.Texts[name])
		}
		if err != nil {
			return fmt.Errorf("cannot write %s, so no file was changed: %w", name, err)
		}
	}
	for path, temporary := range prepared {
		if err := os.Rename(temporary, path); err != nil {
			return fmt.Errorf("some files have not been edited; run the command again: %w", err)
		}
	}
	return nil
}

// prepare writes a text to a new file that has the old one's mode and encoding.
func prepare(path string, saved, text []byte) (temporary string, err error) {
	now, readErr := os.ReadFile(path)
	info, statErr := os.Stat(path)
	data, encodeErr := encodingOf(saved).NewEncoder().Bytes(text)
	if err := errors.Join(readErr, statErr, encodeErr); err != nil {
		return "", err
	}
	if !bytes.Equal(now, saved) {
		return "", errors.New("it has changed since it was read")
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".stateshim-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close())
}

func encodingOf(saved []byte) encoding.Encoding {
	for mark, e := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(saved, []byte(mark)) {
			return e
		}
	}
	return encoding.Nop
}
