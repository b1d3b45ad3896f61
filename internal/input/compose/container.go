package compose

import (
	"cmp"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/container"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// opener reads the files at or below a path of this machine. As in a container, no link leads out of it.
func (p *project) opener(root string) func(string) (container.File, bool) {
	return func(rel string) (container.File, bool) {
		name := filepath.Join(root, filepath.FromSlash(rel))
		content, found := p.texts[name]
		if !found && p.disk.IsFile(name) {
			if content, found = p.readBelow(root, rel); found {
				p.texts[name], p.opened = content, append(p.opened, name)
			}
		}
		return container.File{Name: p.shown(name), Text: content}, found
	}
}

// readBelow gives a file that is too large for a config as one that nothing is known of.
func (p *project) readBelow(root, rel string) (content string, found bool) {
	open := p.disk.Open
	if rel != "" {
		open = func(root string) (fs.File, error) { return p.disk.OpenBelow(root, rel) }
	}
	file, err := open(root)
	if err != nil {
		return "", false
	}
	defer func() { _ = file.Close() }()
	read, err := io.ReadAll(io.LimitReader(text.Decode(file), conf.MaxFileSize+1))
	if len(read) > conf.MaxFileSize {
		return container.Unknown + "\n", true
	}
	return string(read), err == nil
}

// shown gives a path as the user would write it.
func (p *project) shown(name string) string {
	if near, err := filepath.Rel(p.WorkingDir, name); err == nil {
		return filepath.Join(p.dir, near)
	}
	return name
}

func (p *project) containerOf(service *types.ServiceConfig) *container.Container {
	c := &container.Container{
		Name: service.Name, Image: service.Image, Entrypoint: service.Entrypoint, Args: service.Command,
		WorkDir: service.WorkingDir, Env: service.Environment.ToMapping(),
	}
	for _, v := range service.Volumes {
		m := container.Mount{Target: v.Target, Volume: "volume " + cmp.Or(v.Source, service.Name+v.Target), Storage: scenarios.Claim, ReadOnly: v.ReadOnly, Fixed: v.ReadOnly}
		switch v.Type {
		case types.VolumeTypeBind:
			m.Volume, m.Open, m.Fixed = filepath.ToSlash(p.shown(v.Source)), p.opener(v.Source), v.ReadOnly || p.disk.IsFile(v.Source)
		case types.VolumeTypeTmpfs:
			m.Volume, m.Storage = service.Name+v.Target, scenarios.None
		}
		c.Mounts = append(c.Mounts, m)
	}
	for _, tmpfs := range service.Tmpfs {
		target, _, _ := strings.Cut(tmpfs, ":")
		c.Mounts = append(c.Mounts, container.Mount{Target: target, Volume: service.Name + target, Storage: scenarios.None})
	}
	for _, use := range service.Configs {
		c.Mounts = append(c.Mounts, p.mountOf("configs."+use.Source, "/", types.FileReferenceConfig(use), types.FileObjectConfig(p.Configs[use.Source])))
	}
	for _, use := range service.Secrets {
		c.Mounts = append(c.Mounts, p.mountOf("secrets."+use.Source, "/run/secrets", types.FileReferenceConfig(use), types.FileObjectConfig(p.Secrets[use.Source])))
	}
	return c
}

// mountOf is for a config or a secret. A secret that is not here is taken for a password of its own.
func (p *project) mountOf(name, dir string, use types.FileReferenceConfig, object types.FileObjectConfig) container.Mount {
	m := container.Mount{Target: cmp.Or(use.Target, use.Source), Volume: name, Fixed: true, ReadOnly: object.File != "", Open: p.opener(object.File)}
	if !path.IsAbs(m.Target) {
		m.Target = path.Join(dir, m.Target)
	}
	content := cmp.Or(object.Content, p.Environment[object.Environment])
	if content == "" && !p.disk.IsFile(object.File) && dir != "/" && path.Ext(m.Target) != ".conf" {
		content = name
	}
	if content != "" {
		m.Open = func(rel string) (container.File, bool) { return container.File{Name: name, Text: content}, rel == "" }
	}
	return m
}
