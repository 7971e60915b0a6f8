package engine

import (
	"os"
	"path/filepath"
)

// A Project is a program in any language.
type Project interface {
	Files() (Files, error)
}

// Files are texts by their paths in the project's folder. Pulumi.yaml must name the project [ProjectName].
type Files map[string]string

// Files makes them a [Project].
func (f Files) Files() (Files, error) { return f, nil }

// Write puts a project's files into the stack's folder, and leaves other files there as they are.
func (s *Stack) Write(p Project) error {
	files, err := p.Files()
	if err != nil {
		return err
	}
	for name, text := range files {
		path := s.path(projectDir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
