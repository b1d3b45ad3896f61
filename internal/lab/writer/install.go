package writer

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed drivers
var drivers embed.FS

// language is one folder of drivers, with the way to install their libraries and to run them there.
type language struct {
	name    string
	install []string // command lines
	run     string
	startUp time.Duration // of CPU, roughly
}

var (
	python = &language{"python", []string{"python3 -m pip install --quiet --target . --requirement requirements.txt"}, "python3 driver.py", time.Second / 3}
	nodeJS = &language{"node", []string{"npm install --ignore-scripts --no-audit --no-fund"}, "node driver.js", time.Second / 2}
	golang = &language{"go", []string{"go mod init driver", "go get github.com/valkey-io/valkey-go@v1.0.81", "go build driver.go"}, "./driver", 0}
	java   = &language{
		"java", []string{"mvn --batch-mode --quiet compile dependency:copy-dependencies"},
		"java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -XX:-PrintWarnings -Xverify:none -Xmx256m -cp target/classes:target/dependency/* Driver", 2 * time.Second,
	}
)

// DefaultFolder is where libraries are installed.
func DefaultFolder() (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "sentsim"), err
}

func (l *language) files() fs.FS {
	files, _ := fs.Sub(drivers, "drivers/"+l.name) // the name is valid
	return files
}

// folder is named after its content, so that each sentsim finds the drivers and versions that it expects.
func (l *language) folder(root string) string {
	sum := sha256.New()
	_, _ = fmt.Fprint(sum, l.install)
	_ = fs.WalkDir(l.files(), ".", func(path string, _ fs.DirEntry, _ error) error {
		content, _ := fs.ReadFile(l.files(), path) // a folder has none
		_, err := sum.Write(content)
		return err
	})
	return filepath.Join(root, fmt.Sprintf("%s-%.4x", l.name, sum.Sum(nil)))
}

// Installed tells what is missing to run a kind of client, if anything is.
func Installed(kind, root string) error {
	l := kinds[kind].language
	if kind == haproxyKind {
		_, err := findHAProxy()
		return err
	} else if l == nil {
		return nil
	}
	if _, err := os.Stat(l.folder(root)); err != nil {
		return fmt.Errorf("the real %s is not installed. Add --install, which fetches it with %s into %s", kind, strings.Fields(l.install[0])[0], root)
	}
	if l == golang {
		return nil
	}
	return needs(kind, l.run)
}

func needs(kind, commandLine string) error {
	program := strings.Fields(commandLine)[0]
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("the real %s needs %s, which is not on PATH", kind, program)
	}
	return nil
}

// Install fetches the library for a kind of client, unless it is there, and says what it runs.
func Install(ctx context.Context, kind, root string, progress io.Writer) error {
	l := kinds[kind].language
	if l == nil {
		return nil
	} else if _, err := os.Stat(l.folder(root)); err == nil {
		return nil
	} else if err := needs(kind, l.install[0]); err != nil {
		return err
	} else if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(root, "draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := os.CopyFS(draft, l.files()); err != nil {
		return err
	}
	for _, line := range l.install {
		_, _ = fmt.Fprintf(progress, "Installing %s: %s\n", kind, line)
		words := strings.Fields(line)
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Dir = draft
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("install %s: %w\n%s", kind, err, output)
		}
	}
	return os.Rename(draft, l.folder(root))
}
