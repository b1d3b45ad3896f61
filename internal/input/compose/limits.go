package compose

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/compose-spec/compose-go/v2/template"
	"github.com/compose-spec/compose-go/v2/types"
	"go.yaml.in/yaml/v3"
)

// The limits of include and extends in a project. What is used twice counts twice.
const (
	mostNesting = 32
	mostUses    = 2000
	mostBytes   = 32 << 20
)

// survey follows include and extends ahead of the loader, which has no limits and cannot be stopped.
// It leaves all other faults for the loader to name.
type survey struct {
	*project
	uses, bytes int
	parsed      map[string][]document
	err         error
}

type document = map[string]any

// scope is where the loader is: in which file, with relative paths from where, and with which variables.
type scope struct {
	file, dir   string
	environment types.Mapping
	depth       int
}

func (p *project) checkLimits(files []File, details types.ConfigDetails) error {
	s := &survey{project: p, parsed: map[string][]document{}}
	for _, file := range files {
		s.follow(scope{file: file.Name, dir: details.WorkingDir, environment: details.Environment}, documentsOf(file.Text))
	}
	return s.err
}

func documentsOf(text []byte) (all []document) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var one document
		if decoder.Decode(&one) != nil {
			return all
		}
		all = append(all, one)
	}
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func (in scope) text(value any) string {
	text, _ := template.Substitute(as[string](value), in.environment.Resolve)
	return text
}

// paths reads a path, or a list of them.
func (in scope) paths(value any) (paths []string) {
	for _, item := range append(slices.Clip(as[[]any](value)), value) {
		if name := in.text(item); filepath.IsAbs(name) {
			paths = append(paths, name)
		} else if name != "" {
			paths = append(paths, filepath.Join(in.dir, name))
		}
	}
	return paths
}

func (s *survey) refuse(in scope, format string, args ...any) {
	s.err = cmp.Or(s.err, fmt.Errorf("%s: %s", in.file, fmt.Sprintf(format, args...)))
}

// spend counts one use of some text, and reports whether all is within the limits.
func (s *survey) spend(in scope, size int64) bool {
	const fix = "; give only the files with Redis and its sentinels"
	switch s.uses, s.bytes = s.uses+1, s.bytes+int(min(size, mostBytes+1)); {
	case in.depth >= mostNesting:
		s.refuse(in, "include and extends go over %d levels deep; see whether one leads back to itself", mostNesting)
	case s.uses > mostUses:
		s.refuse(in, "include and extends bring in over %d files and services"+fix, mostUses)
	case s.bytes > mostBytes:
		s.refuse(in, "include and extends bring in over %d MiB"+fix, mostBytes>>20)
	}
	return s.err == nil
}

// admits counts a file, and reports whether it is there to be read.
func (s *survey) admits(in scope, name string) bool {
	info, err := s.disk.Stat(name)
	if err != nil || info.IsDir() {
		return false
	} else if !info.Mode().IsRegular() {
		s.refuse(in, "%s is not a regular file, so include and extends cannot read it", name)
	}
	return s.spend(in, info.Size())
}

func (s *survey) open(in scope, name string) []document {
	if !s.admits(in, name) {
		return nil
	}
	if _, found := s.parsed[name]; !found {
		file, err := s.disk.Open(name)
		if err != nil {
			return nil
		}
		defer func() { _ = file.Close() }()
		text, _ := io.ReadAll(io.LimitReader(file, mostBytes))
		s.parsed[name], s.opened = documentsOf(text), append(s.opened, name)
	}
	return s.parsed[name]
}

func (s *survey) follow(in scope, documents []document) {
	for _, d := range documents {
		for _, entry := range as[[]any](d["include"]) {
			s.include(in, entry)
		}
		for _, kind := range []string{"services", "jobs"} {
			services := as[document](d[kind])
			for _, name := range slices.Sorted(maps.Keys(services)) {
				s.extend(in, services, name)
			}
		}
	}
}

func (s *survey) include(in scope, entry any) {
	keys := as[document](entry)
	paths := append(in.paths(entry), in.paths(keys["path"])...)
	if paths == nil || s.err != nil {
		return
	}
	inner := scope{dir: append(in.paths(keys["project_directory"]), filepath.Dir(paths[0]))[0], environment: in.environment.Clone(), depth: in.depth + 1}
	envFiles, saved := in.paths(keys["env_file"]), types.Mapping{}
	if envFiles == nil {
		envFiles = []string{filepath.Join(inner.dir, ".env")}
	}
	for _, name := range envFiles {
		if name != "/dev/null" && s.admits(in, name) { // that stands for none
			_ = s.readEnvFile(types.EnvFile{Path: name}, saved, in.environment)
		}
	}
	inner.environment.Merge(saved)
	for _, inner.file = range paths {
		s.follow(inner, s.open(in, inner.file))
	}
}

func (s *survey) extend(in scope, services document, name string) {
	extends := as[document](services[name])["extends"]
	if extends == nil || s.err != nil {
		return
	}
	keys, inner := as[document](extends), in
	base := cmp.Or(in.text(extends), in.text(keys["service"]))
	inner.depth++
	if files := in.paths(keys["file"]); files != nil {
		inner.file, inner.dir = files[0], filepath.Dir(files[0])
		for _, d := range s.open(in, inner.file) {
			s.extend(inner, as[document](d["services"]), base)
		}
	} else if s.spend(in, int64(len(fmt.Sprint(services[base])))) {
		s.extend(inner, services, base)
	}
}
