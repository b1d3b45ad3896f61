package compose

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/dotenv"
	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/template"
	"github.com/compose-spec/compose-go/v2/types"
	"github.com/sirupsen/logrus"
	"go.yaml.in/yaml/v3"
)

// load gives, for each service, the variables that it uses and nothing sets, and its missing env files.
func (p *project) load(files []File, dir string, variables map[string]string) (unset map[string][]string, err error) {
	logrus.SetOutput(io.Discard) // the loader's own warnings
	defer func() {
		if recover() != nil { // the loader panics on some values of the wrong kind
			err = fmt.Errorf("%s is not a valid compose file; docker compose config says why", p.name)
		}
	}()
	details := types.ConfigDetails{Environment: types.NewMapping(p.disk.Environ())}
	if details.WorkingDir, err = p.disk.Abs(dir); err != nil {
		return nil, err
	}
	maps.Copy(details.Environment, variables)
	if dotEnv := filepath.Join(dir, ".env"); p.disk.IsFile(dotEnv) {
		saved := types.Mapping{}
		if err := p.readEnvFile(types.EnvFile{Path: dotEnv}, saved, details.Environment); err != nil {
			return nil, withoutValues(dotEnv, err)
		}
		details.Environment, p.opened = details.Environment.Merge(saved), append(p.opened, dotEnv)
	}
	for i := range files {
		if files[i].Text = underServices(files[i].Text); p.disk.IsHeld() && includesOthers(files[i].Text) {
			return nil, fmt.Errorf("%s: %w", files[i].Name, errOtherFile)
		}
	}
	if err := p.checkLimits(files, details); err != nil {
		return nil, err
	}
	unset = unsetVariables(files, details.Environment)
	for _, file := range files {
		details.ConfigFiles, p.opened = append(details.ConfigFiles, types.ConfigFile{Filename: file.Name, Content: file.Text}), append(p.opened, file.Name)
	}
	// With no resource loader added, include and extends reach only local files.
	p.Project, err = loader.LoadWithContext(context.Background(), details, func(o *loader.Options) {
		o.SetProjectName(cmp.Or(loader.NormalizeProjectName(filepath.Base(details.WorkingDir)), "project"), false)
		o.SkipResolveEnvironment, o.SkipResolveLabels, o.SkipConsistencyCheck = true, true, true
		o.Profiles = strings.Split(details.Environment["COMPOSE_PROFILES"], ",")
		if p.disk.IsHeld() {
			keepOffTheDisk(o)
		}
	})
	if err != nil {
		return unset, withoutValues(p.name, err)
	}
	if p.disk.IsHeld() {
		p.resolvePaths()
	}
	for name, service := range p.Services {
		missing, err := p.resolveEnvironment(&service)
		if err != nil {
			return nil, withoutValues(p.name, err)
		}
		p.Services[name], unset[name] = service, append(unset[name], missing...)
	}
	return unset, nil
}

// resolveEnvironment is the loader's WithServicesEnvironmentResolved, which can read only this machine's disk.
// A test holds it to that.
func (p *project) resolveEnvironment(service *types.ServiceConfig) (missing []string, err error) {
	own := service.Environment.Resolve(p.Environment.Resolve)
	all, known := own.ToMapping(), p.Environment.Clone().Merge(own.ToMapping())
	for _, file := range service.EnvFiles {
		if p.disk.IsFile(file.Path) {
			err = cmp.Or(err, p.readEnvFile(file, all, known))
		} else if file.Required {
			missing = append(missing, "those of "+filepath.Base(file.Path))
		}
	}
	service.Environment = all.ToMappingWithEquals().OverrideBy(own)
	for variable, value := range service.Environment {
		if value == nil {
			missing = append(missing, variable)
		}
	}
	return missing, err
}

// readEnvFile fills in a $NAME from the known variables, or else from the lines above it.
func (p *project) readEnvFile(file types.EnvFile, into, known types.Mapping) error {
	opened, err := p.disk.Open(file.Path)
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }()
	return dotenv.ParseWithFormat(opened, file.Path, into, known.Resolve, file.Format)
}

// underServices brings a file of the first version, whose services stand at the top, up to date.
func underServices(text []byte) []byte {
	var top map[string]yaml.Node
	if yaml.Unmarshal(text, &top) != nil {
		return text
	}
	for _, key := range []string{"services", "include", "version"} {
		if _, found := top[key]; found {
			return text
		}
	}
	return append([]byte("services:\n "), bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("---")), []byte("\n"), []byte("\n "))...)
}

func unsetVariables(files []File, environment types.Mapping) map[string][]string {
	unset := map[string][]string{}
	for _, file := range files {
		var model struct{ Services map[string]map[string]any }
		_ = yaml.Unmarshal(file.Text, &model) // the loader says what is wrong
		for service, keys := range model.Services {
			maps.DeleteFunc(keys, func(key string, _ any) bool {
				return !slices.Contains([]string{"image", "command", "entrypoint", "environment", "volumes", "ports", "networks"}, key)
			})
			for name, use := range template.ExtractVariables(keys, template.DefaultPattern) {
				if _, set := environment[name]; !set && use.DefaultValue+use.PresenceValue == "" {
					unset[service] = append(unset[service], name)
				}
			}
		}
	}
	return unset
}

var quotedValue = regexp.MustCompile(`(?s)\n.*|"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60|(quoted value|invalid hostPort:|invalid containerPort:) .*`)

// withoutValues takes out of the loader's message what it quotes of a file, which may be a password.
func withoutValues(file string, err error) error {
	return fmt.Errorf("%s: %s", file, strings.TrimSpace(quotedValue.ReplaceAllString(strings.ReplaceAll(err.Error(), "errors:\n", "errors:"), "$1")))
}
