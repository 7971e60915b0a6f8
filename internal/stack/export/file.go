package export

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// WriteFile replaces the file at path in one step, so it may be the file that was read. Only its
// owner can read the result, since state can hold secrets. A link is followed.
func (e *Export) WriteFile(path string) error {
	if err := e.writeFile(path); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// CheckWritable returns the error that [Export.WriteFile] would meet in making its file, and leaves nothing behind.
func CheckWritable(path string) error {
	var err error
	switch info, statErr := os.Stat(path); {
	case statErr == nil && info.IsDir():
		err = errors.New("it is a folder")
	case statErr != nil || info.Mode().IsRegular(): // opening a pipe would wait for its reader
		err = CheckFolder(filepath.Dir(followLink(path)))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// CheckFolder reports whether a new file can be made in dir.
func CheckFolder(dir string) error {
	file, err := os.CreateTemp(cmp.Or(dir, "."), temporaryName)
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

const temporaryName = ".stateshim-*"

func followLink(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func (e *Export) writeFile(path string) error {
	// A pipe or device must be written to, not replaced.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(e.Write(file), file.Close())
	}
	path = followLink(path)
	file, err := os.CreateTemp(filepath.Dir(path), temporaryName)
	if err != nil {
		return err
	}
	if err = errors.Join(e.Write(file), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
