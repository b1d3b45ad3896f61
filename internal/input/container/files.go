package container

import (
	"path"
	"strings"
)

// File is the text of a file in a container.
type File struct {
	Name string // where the user finds it
	Text string

	written bool // a start script creates it
	edited  bool // its lines are no longer where the user finds them
	mayLack bool // only some branches leave it there
}

// Mount is a volume, or a file or folder of the image.
type Mount struct {
	Target  string
	Volume  string                        // the same for containers that share its files; empty for the image's
	Open    func(rel string) (File, bool) // what it holds at first. The path is empty for a mounted file
	Storage string                        // how long it lasts, as a scenario says it
	// Fixed: a server cannot replace its files, as it is read-only or a single file.
	Fixed    bool
	ReadOnly bool
}

// Disk holds what scripts have written. The containers of a pod share one.
type Disk map[string]*File

// Abs gives a path from the root of the container.
func (c *Container) Abs(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", c.WorkDir, name)
}

// within gives a path from the mount's root.
func (m *Mount) within(name string) (rel string, holds bool) {
	target := path.Clean(m.Target)
	if name == target {
		return "", true
	}
	return strings.CutPrefix(name, strings.TrimSuffix(target, "/")+"/")
}

// MountOf gives the volume that holds a path, or nil.
func (c *Container) MountOf(name string) (found *Mount) {
	for i := range c.Mounts {
		m := &c.Mounts[i]
		if _, holds := m.within(c.Abs(name)); holds && m.Volume != "" && (found == nil || len(m.Target) >= len(found.Target)) {
			found = m
		}
	}
	return found
}

func (c *Container) key(name string) string {
	if m := c.MountOf(name); m != nil {
		rel, _ := m.within(c.Abs(name))
		return path.Join(m.Volume, rel)
	}
	return c.Name + ":" + c.Abs(name)
}

// Open reads a file as the container sees it.
func (c *Container) Open(name string) (File, bool) {
	if file, changed := c.Disk[c.key(name)]; changed {
		if file == nil {
			return File{}, false
		}
		return *file, true
	}
	volume := c.MountOf(name)
	for i := len(c.Mounts) - 1; i >= 0; i-- {
		m := &c.Mounts[i]
		if rel, holds := m.within(c.Abs(name)); holds && m.Open != nil && (m == volume || m.Volume == "") {
			if file, found := m.Open(rel); found {
				return file, true
			}
		}
	}
	return File{}, false
}

func (s *shell) save(name string, file *File) {
	key := s.key(name)
	if _, changed := s.Disk[key]; !changed {
		if original, found := s.Open(name); found {
			s.originals[key] = &original
		}
	}
	s.Disk[key] = file
}

func (s *shell) read(name string) string {
	if name == "/etc/hostname" || name == "/proc/sys/kernel/hostname" {
		return s.Hostname + "\n"
	} else if file, found := s.Open(name); found {
		s.lastRead = file.Name
		return file.Text
	}
	return Unknown + "\n"
}

func (s *shell) write(name, text string, appends bool) {
	file, found := s.Open(name)
	if !appends || !found {
		file = File{written: true, edited: true}
		if strings.Count(text, "\n") > 1 { // it is made from a template
			file.Name = s.lastRead
		}
	}
	file.Text, file.mayLack, s.lastRead = file.Text+text, false, ""
	if !strings.HasPrefix(name, "/dev/") && s.spend(len(file.Text)) {
		s.save(name, &file)
	}
}

// Settle takes all that has been written so far to be there before the next container starts, so that
// a restart of that container does not write it again.
func (d Disk) Settle() {
	for _, file := range d {
		if file != nil {
			file.written = false
		}
	}
}
