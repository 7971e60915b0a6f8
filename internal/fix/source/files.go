package source

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/stateshim/stateshim/internal/textfile"
)

// Files reads each file of a project once.
type Files struct {
	// Dir is the project's folder, as an absolute path.
	Dir  string
	read map[string]file
}

type file struct{ saved, text []byte }

// Path is where a span's file is.
func (f *Files) Path(name string) string { return filepath.Join(f.Dir, filepath.FromSlash(name)) }

// Text is a file as UTF-8, with its own line ends and no byte order mark.
func (f *Files) Text(name string) ([]byte, error) {
	if known, has := f.read[name]; has {
		return known.text, nil
	}
	saved, err := os.ReadFile(f.Path(name))
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(name, saved)
	if err != nil {
		return nil, err
	}
	if f.read == nil {
		f.read = map[string]file{}
	}
	f.read[name] = file{saved, text}
	return text, nil
}

// Saved is the bytes of a file that has been read.
func (f *Files) Saved(name string) []byte { return f.read[name].saved }

// At is the text of a span. It is empty if the file cannot be read, or is shorter.
func (f *Files) At(s Span) string {
	text, _ := f.Text(s.File)
	if s.Start < 0 || s.Start > s.End || s.End > len(text) {
		return ""
	}
	return string(text[s.Start:s.End])
}

// Line is the number of the line on which a span starts.
func (f *Files) Line(s Span) int {
	text, _ := f.Text(s.File)
	return 1 + bytes.Count(text[:min(s.Start, len(text))], []byte("\n"))
}
