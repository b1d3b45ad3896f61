// Package disk is the one way by which the readers of input reach files. That is this machine's disk, or
// else only some files that are held in memory, such as those dropped on the playground.
package disk

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"
)

// Disk is this machine's, unless it comes from Holding.
type Disk struct{ held fstest.MapFS }

// Holding gives a disk that has only these files, by their path from its root, which is also the working
// directory. No path leads out of it, and it has no environment.
func Holding(files map[string][]byte) Disk {
	d := Disk{fstest.MapFS{}}
	for name, content := range files {
		d.held[inside(name)] = &fstest.MapFile{Data: content}
	}
	return d
}

func inside(name string) string {
	name = filepath.ToSlash(name[len(filepath.VolumeName(name)):])
	return path.Join(".", path.Clean("/"+name))
}

// IsHeld reports whether the disk comes from Holding.
func (d Disk) IsHeld() bool { return d.held != nil }

// Open is os.Open.
func (d Disk) Open(name string) (fs.File, error) {
	if d.IsHeld() {
		return d.held.Open(inside(name))
	}
	return os.Open(name)
}

// OpenBelow opens a file below a folder. No link leads out of that.
func (d Disk) OpenBelow(root, rel string) (fs.File, error) {
	if d.IsHeld() {
		return d.Open(filepath.Join(root, inside(rel)))
	}
	return os.OpenInRoot(root, rel)
}

// Stat is os.Stat.
func (d Disk) Stat(name string) (fs.FileInfo, error) {
	if d.IsHeld() {
		return d.held.Stat(inside(name))
	}
	return os.Stat(name)
}

// IsFile reports whether there is a regular file of that name.
func (d Disk) IsFile(name string) bool {
	info, err := d.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// Glob is filepath.Glob. A bad pattern matches nothing.
func (d Disk) Glob(pattern string) (names []string) {
	if !d.IsHeld() {
		names, _ = filepath.Glob(pattern)
		return names
	}
	names, _ = d.held.Glob(inside(pattern))
	for i := 0; i < len(names) && strings.HasPrefix(filepath.ToSlash(pattern), "/"); i++ {
		names[i] = "/" + names[i]
	}
	return names
}

// Walk is fs.WalkDir of a folder, with names that start from it.
func (d Disk) Walk(root string, visit fs.WalkDirFunc) (err error) {
	folder := os.DirFS(root)
	if d.IsHeld() {
		if folder, err = d.held.Sub(inside(root)); err != nil {
			return err
		}
	}
	return fs.WalkDir(folder, ".", visit)
}

// Abs is filepath.Abs.
func (d Disk) Abs(name string) (string, error) {
	if d.IsHeld() {
		return filepath.Join(string(filepath.Separator), inside(name)), nil
	}
	return filepath.Abs(name)
}

// Identity is the same for all paths to one file.
func (d Disk) Identity(name string) string {
	if !d.IsHeld() {
		if resolved, err := filepath.EvalSymlinks(name); err == nil {
			name = resolved
		}
	}
	if absolute, err := d.Abs(name); err == nil {
		return absolute
	}
	return name
}

// Environ is os.Environ.
func (d Disk) Environ() []string {
	if d.IsHeld() {
		return nil
	}
	return os.Environ()
}
