package compose

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/compose-spec/compose-go/v2/loader"
	"github.com/compose-spec/compose-go/v2/types"
)

// The loader reads this machine's disk by itself. For files that are held in memory it must not.

var errOtherFile = errors.New("include, and extends with a file, are not followed here; give what docker compose config prints, or use sentsim audit")

func includesOthers(text []byte) bool {
	return slices.ContainsFunc(documentsOf(text), func(d document) bool { return len(as[[]any](d["include"])) > 0 })
}

func keepOffTheDisk(o *loader.Options) {
	o.SkipInclude, o.ResolvePaths, o.ResourceLoaders = true, false, []loader.ResourceLoader{noOtherFile{}}
}

type noOtherFile struct{}

func (noOtherFile) Accept(string) bool                           { return true }
func (noOtherFile) Load(context.Context, string) (string, error) { return "", errOtherFile }
func (noOtherFile) Dir(string) string                            { return "" }

// resolvePaths does for the paths that matter here what the loader was told to leave.
func (p *project) resolvePaths() {
	resolve := func(name *string) {
		if *name != "" && !filepath.IsAbs(*name) {
			*name = filepath.Join(p.WorkingDir, *name)
		}
	}
	for _, service := range p.Services {
		for i := range service.Volumes {
			if service.Volumes[i].Type == types.VolumeTypeBind {
				resolve(&service.Volumes[i].Source)
			}
		}
		for i := range service.EnvFiles {
			resolve(&service.EnvFiles[i].Path)
		}
		if service.Build != nil {
			resolve(&service.Build.Context)
		}
	}
	for name, config := range p.Configs {
		resolve(&config.File)
		p.Configs[name] = config
	}
	for name, secret := range p.Secrets {
		resolve(&secret.File)
		p.Secrets[name] = secret
	}
}
