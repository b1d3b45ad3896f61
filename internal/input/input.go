// Package input tells what users have apart by its content, and hands it to the reader for it.
package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/sentsim/sentsim/internal/input/compose"
	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/container"
	"github.com/sentsim/sentsim/internal/input/disk"
	"github.com/sentsim/sentsim/internal/input/kube"
	"github.com/sentsim/sentsim/internal/text"
)

// MaxSize is the most bytes in the files that are named, or piped, together.
const MaxSize = 32 << 20

// Stdin is the argument that stands for standard input, and StdinName what messages call it.
const (
	Stdin     = "-"
	StdinName = "standard input"
)

type file struct {
	name    string
	kind    kind
	content []byte // nil for a folder of config files, and for what cannot be read
}

// Input is what some arguments hold, all of one kind.
type Input struct {
	disk   disk.Disk
	files  []file
	folder string // that a compose project was found in
	size   int
}

// Open reads files, the files of folders, and standard input.
func Open(args []string, stdin io.Reader) (*Input, error) { return OpenOn(disk.Disk{}, args, stdin) }

// OpenOn is Open for another disk than this machine's. Import reads from it too.
func OpenOn(from disk.Disk, args []string, stdin io.Reader) (*Input, error) {
	in := &Input{disk: from}
	for _, arg := range args {
		var err error
		if info, missing := in.disk.Stat(arg); arg == Stdin {
			err = in.add(StdinName, stdin)
		} else if missing != nil && matches(`^[\w.-]+:\d+$`, []byte(arg)) {
			err = fmt.Errorf("%s is no file. To ask a running sentinel, give its URL: redis://%[1]s", arg)
		} else if missing != nil {
			in.files = append(in.files, file{name: arg, kind: kindOfMissing(arg)})
		} else if info.IsDir() {
			err = in.addFolder(arg, len(args) == 1)
		} else {
			err = in.addFile(arg)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, f := range in.files {
		if err := f.refusal(); err != nil {
			return nil, err
		} else if first := in.files[0]; f.kind == scenario && f.content == nil && len(args) > 1 {
			return nil, fmt.Errorf("%s: no such file", f.name)
		} else if f.kind != first.kind || f.kind == scenario && len(args) > 1 {
			return nil, fmt.Errorf("%s is %s, and %s is %s: audit them one at a time", first.name, kindNames[first.kind], f.name, kindNames[f.kind])
		}
	}
	return in, nil
}

// kindOfMissing takes a bare word for a built-in scenario's name.
func kindOfMissing(name string) kind {
	if filepath.Ext(name) == "" && filepath.Base(name) == name {
		return scenario
	}
	return kindOf(name, nil)
}

func (f file) refusal() error {
	switch {
	case f.kind == values && f.name == StdinName:
		return errors.New("standard input is a chart's values, not what it renders. Run: helm template NAME CHART -f values.yaml | sentsim audit -")
	case f.kind == values:
		return fmt.Errorf("%s is a chart's values, not what it renders. Run: helm template NAME CHART -f %s | sentsim audit -", f.name, shellescape.Quote(f.name))
	case f.kind == chartFile:
		return chartRefusal(filepath.Dir(f.name))
	case f.kind == manifests && isTemplate(f.content):
		return fmt.Errorf("%s is a chart's template, not what it renders. Run: helm template NAME CHART | sentsim audit -", f.name)
	case f.kind == log && f.name == StdinName:
		return errors.New("standard input is a log, not a deployment. Run: sentsim postmortem -")
	case f.kind == log:
		return fmt.Errorf("%s is a log, not a deployment. Run: sentsim postmortem %s", f.name, shellescape.Quote(f.name))
	case f.name == StdinName && len(bytes.TrimSpace(f.content)) == 0:
		return errors.New("standard input is empty; did the command before the pipe fail?")
	case f.kind == scenario && f.content != nil && len(bytes.TrimSpace(f.content)) == 0:
		return fmt.Errorf("%s is empty; did the command that wrote it fail?", f.name)
	}
	return nil
}

func chartRefusal(dir string) error {
	return fmt.Errorf("%s is a chart, not what it renders. Run: helm template NAME %s | sentsim audit -", dir, shellescape.Quote(dir))
}

func (in *Input) add(name string, from io.Reader) error {
	content, err := io.ReadAll(io.LimitReader(text.Decode(from), int64(MaxSize-in.size)+1))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	content = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)))
	f := file{name, kindOf(name, content), content}
	if in.size += len(content); in.size > MaxSize && f.kind != log {
		return fmt.Errorf("%s: the input is over %d MiB; give only what is about Redis", name, MaxSize>>20)
	} else if f.kind == config && name != StdinName {
		in.size -= len(content) // those have limits of their own
	}
	in.files = append(in.files, f)
	return f.refusal()
}

func (in *Input) addFile(name string) error {
	opened, err := in.disk.Open(name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	defer func() { _ = opened.Close() }()
	return in.add(name, opened)
}

func (in *Input) firstIn(dir string, names ...string) string {
	for _, name := range names {
		if info, err := in.disk.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// addFolder takes a compose project as compose does; else the config files below the folder; else its manifests.
func (in *Input) addFolder(dir string, alone bool) error {
	if in.firstIn(dir, "Chart.yaml") != "" {
		return chartRefusal(dir)
	}
	if main := in.firstIn(dir, "compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"); main != "" && alone {
		in.folder = dir
		override := in.firstIn(dir, "compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml")
		if err := in.addFile(main); err != nil || override == "" {
			return err
		}
		return in.addFile(override)
	}
	below := in.filesBelow(dir)
	switch {
	case below[".conf"] != nil:
	case in.firstIn(dir, "kustomization.yaml", "kustomization.yml") != "":
		return fmt.Errorf("%s is a kustomization, not what it renders. Run: kubectl kustomize %s | sentsim audit -", dir, shellescape.Quote(dir))
	default:
		before := len(in.files)
		for _, name := range slices.Concat(below[".yaml"], below[".yml"], below[".json"]) {
			if err := in.addFile(name); err != nil && (in.size > MaxSize || len(in.files) == before) {
				return err
			}
		}
		in.files = append(in.files[:before], slices.DeleteFunc(in.files[before:], func(f file) bool { return f.kind != manifests })...)
		if len(in.files) > before {
			return nil
		} else if below[".log"] != nil {
			return fmt.Errorf("%s holds logs, not a deployment. Run: sentsim postmortem %s", dir, shellescape.Quote(dir))
		}
	}
	in.files = append(in.files, file{name: dir})
	return nil
}

// filesBelow lists the files that are not hidden, by their ending.
func (in *Input) filesBelow(dir string) map[string][]string {
	below := map[string][]string{}
	_ = in.disk.Walk(dir, func(name string, entry fs.DirEntry, err error) error { // the reader of config files reports errors
		if hidden := err == nil && name != "." && strings.HasPrefix(entry.Name(), "."); hidden && entry.IsDir() {
			return fs.SkipDir
		} else if ending := strings.ToLower(filepath.Ext(name)); err == nil && !hidden && !entry.IsDir() {
			below[ending] = append(below[ending], filepath.Join(dir, filepath.FromSlash(name)))
		}
		return nil
	})
	return below
}

// Scenario gives the name of the scenario that the input is, and its text unless it is a built-in or missing.
func (in *Input) Scenario() (name string, content []byte, is bool) {
	return in.files[0].name, in.files[0].content, in.files[0].kind == scenario
}

// Import makes a scenario of the input.
func (in *Input) Import(options conf.Options) (*conf.Import, error) {
	var names []string
	var composeFiles []compose.File
	var manifestFiles []kube.File
	options.Disk, options.Texts = in.disk, map[string]string{}
	for _, f := range in.files {
		if names = append(names, f.name); f.content != nil && len(f.content) <= conf.MaxFileSize && !slices.Contains(f.content, 0) {
			options.Texts[f.name] = string(f.content)
		}
		composeFiles, manifestFiles = append(composeFiles, compose.File{Name: f.name, Text: f.content}), append(manifestFiles, kube.File{Name: f.name, Text: f.content})
	}
	switch first := in.files[0]; first.kind {
	case scenario:
		if first.content == nil {
			return nil, fmt.Errorf("%s: no such file", first.name)
		}
		return nil, fmt.Errorf("%s is a scenario already, or else YAML that is neither a compose file nor a manifest", first.name)
	case manifests:
		return kube.Read(manifestFiles, options)
	case composeFile:
		imported, err := compose.Read(composeFiles, cmp.Or(options.Workdir, filepath.Dir(first.name)), options)
		if errors.Is(err, container.ErrNoSentinel) && in.folder != "" && in.filesBelow(in.folder)[".conf"] != nil {
			return conf.Read([]string{in.folder}, options)
		}
		return imported, err
	}
	return conf.Read(names, options)
}
