//go:build unix

package extend

import (
	"fmt"
	"os"
	"syscall"
)

// checkPrivate refuses a directory in which another user could have left a program.
func checkPrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || info.Mode().Perm()&0o022 != 0 {
		return fmt.Errorf("other users can write to %s, so no worker is run from there: remove it, or give yourself a cache directory of your own", dir)
	}
	return nil
}
