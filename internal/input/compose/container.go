package compose

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/sentsim/sentsim/internal/input/container"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// opener reads the files at or below a path of this machine.
func (p *project) opener(root string) func(string) (container.File, bool) {
	return func(rel string) (container.File, bool) {
		name := filepath.Join(root, filepath.FromSlash(rel))
		if !isFile(name) {
			return container.File{}, false
		}
		file, err := os.Open(name)
		if err != nil {
			return container.File{}, false
		}
		defer func() { _ = file.Close() }()
		content, err := io.ReadAll(io.LimitReader(text.Decode(file), container.MaxText+1))
		p.opened = append(p.opened, name)
		return container.File{Name: p.shown(name), Text: string(content)}, err == nil
	}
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
		if v.Type == types.VolumeTypeBind {
			m.Volume, m.Open, m.Fixed = filepath.ToSlash(p.shown(v.Source)), p.opener(v.Source), v.ReadOnly || isFile(v.Source)
		} else if v.Type == types.VolumeTypeTmpfs {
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
	if content == "" && !isFile(object.File) && dir != "/" && path.Ext(m.Target) != ".conf" {
		content = name
	}
	if content != "" {
		m.Open = func(rel string) (container.File, bool) { return container.File{Name: name, Text: content}, rel == "" }
	}
	return m
}

var continuedLine = regexp.MustCompile(`\\[ \t]*\r?\n(\s*#.*\n)*`)

// image is what a Dockerfile's last stage has made so far.
type image struct {
	container.Container
	context string
}

// build reads the service's Dockerfile, and puts what the compose file says on top of it.
func (p *project) build(in *instance) {
	build := in.service.Build
	for _, other := range p.instances { // one service may build the image that others run
		if build == nil && in.Image != "" && other.service.Image == in.Image {
			build = other.service.Build
		}
	}
	if build == nil {
		return
	}
	dockerfile, _ := p.opener(build.Context)(build.Dockerfile)
	if filepath.IsAbs(build.Dockerfile) {
		dockerfile, _ = p.opener(build.Dockerfile)("")
	}
	im := &image{container.Container{Name: in.Name, Disk: in.Disk, Env: build.Args.ToMapping()}, build.Context}
	for line := range strings.Lines(continuedLine.ReplaceAllString(cmp.Or(build.DockerfileInline, dockerfile.Text), "")) {
		if words := strings.Fields(line); len(words) > 1 {
			p.instruct(im, strings.ToUpper(words[0]), strings.TrimSpace(strings.TrimSpace(line)[len(words[0]):]))
		}
	}
	if in.Entrypoint == nil {
		if in.Entrypoint = im.Entrypoint; in.Args == nil {
			in.Args = im.Args
		}
	}
	in.Image, in.WorkDir, in.Mounts = cmp.Or(im.Image, in.Image), cmp.Or(in.WorkDir, im.WorkDir), append(im.Mounts, in.Mounts...)
	in.Env = types.Mapping(in.Env).Merge(im.Env)
}

func (p *project) instruct(im *image, instruction, rest string) {
	var list []string
	command := []string{"sh", "-c", rest}
	words := im.Words(rest)
	if json.Unmarshal([]byte(rest), &list) == nil {
		command, words = list, list
	}
	for len(words) > 1 && strings.HasPrefix(words[0], "--") {
		words = words[1:]
	}
	switch {
	case instruction == "RUN":
		im.Prepare(command)
	case instruction == "CMD":
		im.Args = command
	case instruction == "ENTRYPOINT":
		im.Entrypoint = command
	case len(words) == 0:
	case instruction == "FROM":
		if im.Image, im.Entrypoint, im.Args, im.WorkDir = words[0], nil, nil, ""; im.IsServerImage() {
			im.WorkDir = "/data"
		}
	case instruction == "WORKDIR":
		im.WorkDir = im.Abs(words[0])
	case instruction == "ENV" && !strings.Contains(words[0], "="):
		im.Env[words[0]] = strings.Join(words[1:], " ")
	case instruction == "ENV" || instruction == "ARG":
		for _, word := range words {
			if name, value, _ := strings.Cut(word, "="); instruction == "ENV" || im.Env[name] == "" {
				im.Env[name] = value
			}
		}
	case instruction == "COPY" || instruction == "ADD":
		p.copy(im, words[:len(words)-1], words[len(words)-1])
	}
}

func (p *project) copy(im *image, patterns []string, to string) {
	for _, pattern := range patterns {
		sources, _ := filepath.Glob(filepath.Join(im.context, pattern))
		for _, source := range sources {
			// Whether the target is a folder depends on the image, so a file is found in both places.
			targets := []string{im.Abs(to)}
			if isFile(source) {
				targets = append(targets, path.Join(im.Abs(to), filepath.Base(source)))
			}
			for _, target := range targets {
				im.Mounts = append(im.Mounts, container.Mount{Target: target, Open: p.opener(source)})
			}
		}
	}
}
