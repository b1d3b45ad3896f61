package compose

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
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
	details := types.ConfigDetails{Environment: types.NewMapping(os.Environ())}
	if details.WorkingDir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	maps.Copy(details.Environment, variables)
	if dotEnv := filepath.Join(dir, ".env"); isFile(dotEnv) {
		saved, err := dotenv.GetEnvFromFile(details.Environment, []string{dotEnv})
		if err != nil {
			return nil, withoutValues(dotEnv, err)
		}
		details.Environment, p.opened = details.Environment.Merge(saved), append(p.opened, dotEnv)
	}
	for i := range files {
		files[i].Text = underServices(files[i].Text)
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
	})
	if err != nil {
		return unset, withoutValues(p.name, err)
	}
	for name, service := range p.Services {
		for i, file := range service.EnvFiles {
			if !isFile(file.Path) && bool(file.Required) {
				service.EnvFiles[i].Required, unset[name] = false, append(unset[name], "those of "+filepath.Base(file.Path))
			}
		}
	}
	if p.Project, err = p.WithServicesEnvironmentResolved(true); err != nil {
		return nil, withoutValues(p.name, err)
	}
	for name, service := range p.Services {
		for variable, value := range service.Environment {
			if value == nil {
				unset[name] = append(unset[name], variable)
			}
		}
	}
	return unset, nil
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

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
