package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Scratch is where a sealed sandbox keeps files. Covering the machine's own /run also hides the
// sockets of its services, such as those that would look up names for us.
const Scratch = "/run"

// Seal makes the machine's files read-only and Scratch an empty directory in memory. Each of the
// given files that exists then appears with the given text. Call it inside the sandbox.
func Seal(replace map[string]string) error {
	if os.Getpid() != 1 {
		return errors.New("not inside a sandbox")
	}
	targets := map[string]string{}
	for path, text := range replace {
		target, err := filepath.EvalSymlinks(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		targets[target] = text
	}
	err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY, Propagation: unix.MS_PRIVATE})
	if err != nil {
		return fmt.Errorf("make the files read-only, which needs Linux 5.12 or later: %w", err)
	}
	err = errors.Join(
		// The settings of our network namespaces are written there.
		unix.MountSetattr(unix.AT_FDCWD, "/proc", 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}),
		unix.Mount("tmpfs", Scratch, "tmpfs", 0, ""),
		unix.Mount("tmpfs", "/dev/shm", "tmpfs", 0, ""),
	)
	if err != nil {
		return fmt.Errorf("mount a file system in memory: %w", err)
	}
	for target, text := range targets {
		if err := cover(target, text); err != nil {
			return fmt.Errorf("cover %s: %w", target, err)
		}
	}
	return os.Chdir(Scratch)
}

func cover(target, text string) error {
	// A link such as /etc/resolv.conf often leads into Scratch, where the file can simply be made.
	file := filepath.Join(Scratch, strings.TrimPrefix(target, Scratch+"/"))
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil || file == target {
		return err
	}
	return unix.Mount(file, target, "", unix.MS_BIND, "")
}
