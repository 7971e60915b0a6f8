package pulumicli

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/stateshim/stateshim/internal/stack/export"
)

// BackupFolder makes a folder that a user gave absolute, and fails unless it can be written to. For none it creates the
// default, which is outside the project, since an archive or an image of that would take the backups along.
func BackupFolder(dir string) (_ string, err error) {
	if dir == "" {
		if dir, err = workspace.GetPulumiPath("stateshim", "backups"); err == nil {
			err = os.MkdirAll(dir, 0o700)
		}
	}
	if err == nil {
		err = export.CheckFolder(dir)
	}
	if err != nil {
		return "", NoBackup(err)
	}
	return filepath.Abs(dir)
}

// NoBackup explains an error with the backup's folder.
func NoBackup(err error) error {
	return fmt.Errorf("cannot save a backup, so nothing was written: %w; choose a folder with --backup-dir", err)
}

var unsafeInFileName = regexp.MustCompile(`[^\w.-]`)

// backup writes an export to a new file that only its owner can read.
func (s Stack) backup(dir string, project tokens.PackageName, text []byte) (string, error) {
	name := []string{"stateshim-backup", string(project), path.Base(s.Name), time.Now().UTC().Format("20060102T150405Z")}
	file, err := os.CreateTemp(dir, unsafeInFileName.ReplaceAllString(strings.Join(name, "-"), "_")+"-*.json")
	if err != nil {
		return "", err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// restoreCommand is the POSIX shell command that imports a backup.
func (s Stack) restoreCommand(backup string) string {
	return shellquote.Join("pulumi", "stack", "import", "--stack="+s.Name, "--file", backup)
}
