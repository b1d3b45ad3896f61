package compose

import (
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/sentsim/sentsim/internal/input/container"
)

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
	name := build.Dockerfile
	if !filepath.IsAbs(name) {
		name = filepath.Join(build.Context, name)
	}
	dockerfile, _ := p.opener(name)("")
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
	command, isList := []string{"sh", "-c", rest}, json.Unmarshal([]byte(rest), &list) == nil
	if isList {
		command = list
	}
	switch instruction {
	case "RUN":
		im.Prepare(command)
	case "CMD":
		im.Args = command
	case "ENTRYPOINT":
		im.Entrypoint = command
	case "FROM", "WORKDIR", "ENV", "ARG", "COPY", "ADD":
		if !isList {
			list = im.Words(rest)
		}
		p.declare(im, instruction, list)
	}
}

// declare follows an instruction that takes words, and no command.
func (p *project) declare(im *image, instruction string, words []string) {
	for len(words) > 1 && strings.HasPrefix(words[0], "--") {
		words = words[1:]
	}
	switch {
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
		sources := p.disk.Glob(filepath.Join(im.context, path.Clean("/"+pattern))) // Docker sees only the context
		for _, source := range sources {
			// Whether the target is a folder depends on the image, so a file is found in both places.
			targets := []string{im.Abs(to)}
			if p.disk.IsFile(source) {
				targets = append(targets, path.Join(im.Abs(to), filepath.Base(source)))
			}
			for _, target := range targets {
				im.Mounts = append(im.Mounts, container.Mount{Target: target, Open: p.opener(source)})
			}
		}
	}
}
