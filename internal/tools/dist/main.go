// Dist builds the release archives and their checksums. Run it from the repository's root:
//
//	go run ./internal/tools/dist [-out DIR] [OS/ARCH...]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/natefinch/atomic"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// packed are the files that go with the binary.
var packed = []string{"README.md", "CHANGELOG.md", "LICENSE*", "docs/*.*"}

// stamp is the time of every file, so that one commit always gives the same archives.
var stamp = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	out := flag.String("out", "dist", "the `directory` to write to")
	flag.Parse()
	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = platforms
	}
	if err := release(os.DirFS("."), *out, chosen, compile); err != nil {
		log.Fatal(err)
	}
}

func release(root fs.FS, out string, chosen []string, build func(goos, goarch string) ([]byte, error)) error {
	for _, platform := range chosen {
		if !slices.Contains(platforms, platform) {
			return fmt.Errorf("unknown platform %q; choose from %s", platform, strings.Join(platforms, ", "))
		}
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range chosen {
		goos, goarch, _ := strings.Cut(platform, "/")
		binary, err := build(goos, goarch)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		name, content, err := archive(root, goos, goarch, binary)
		if err == nil {
			err = save(filepath.Join(out, name), content)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), name)
	}
	return save(filepath.Join(out, "SHA256SUMS"), sums.Bytes())
}

func save(name string, content []byte) error {
	log.Print(name)
	if err := atomic.WriteFile(name, bytes.NewReader(content)); err != nil {
		return err
	}
	return os.Chmod(name, 0o644)
}

// compile builds a static binary for the oldest processors of its kind.
func compile(goos, goarch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "sentsim-dist")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	binary := filepath.Join(scratch, "sentsim")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/sentsim")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch, "GOAMD64=v1", "GOARM64=v8.0")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// archive packs a folder with the binary and the manual: as a zip file for Windows, else as a tarball.
func archive(root fs.FS, goos, goarch string, binary []byte) (name string, content []byte, err error) {
	folder, program, suffix, write := "sentsim-"+goos+"-"+goarch, "sentsim", ".tar.gz", writeTarball
	if goos == "windows" {
		program, suffix, write = "sentsim.exe", ".zip", writeZip
	}
	directory := &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: stamp}
	files := fstest.MapFS{folder: directory, path.Join(folder, program): {Data: binary, Mode: 0o755, ModTime: stamp}}
	for _, pattern := range packed {
		names, _ := fs.Glob(root, pattern) // the patterns are well formed
		for _, name := range names {
			data, err := fs.ReadFile(root, name)
			if err != nil {
				return "", nil, err
			}
			files[path.Join(folder, path.Dir(name))] = directory
			files[path.Join(folder, name)] = &fstest.MapFile{Data: data, Mode: 0o644, ModTime: stamp}
		}
	}
	var out bytes.Buffer
	err = write(&out, files)
	return folder + suffix, out.Bytes(), err
}

func writeTarball(w io.Writer, files fs.FS) error {
	zipper := gzip.NewWriter(w)
	tarball := tar.NewWriter(zipper)
	return errors.Join(tarball.AddFS(files), tarball.Close(), zipper.Close())
}

func writeZip(w io.Writer, files fs.FS) error {
	zipper := zip.NewWriter(w)
	return errors.Join(zipper.AddFS(files), zipper.Close())
}
