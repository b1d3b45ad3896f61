package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestReleaseHasEveryPlatformWithItsChecksum(t *testing.T) {
	root := fstest.MapFS{"README.md": {Data: []byte("read me")}, "docs/cli.md": {Data: []byte("manual")}}
	build := func(goos, goarch string) ([]byte, error) { return []byte(goos + goarch), nil }
	out := t.TempDir()
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(out, name))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	if err := release(root, out, platforms, build); err != nil {
		t.Fatal(err)
	}

	lines := strings.Split(strings.TrimSpace(string(read("SHA256SUMS"))), "\n")
	for _, line := range lines {
		sum, name, _ := strings.Cut(line, "  ")
		if fmt.Sprintf("%x", sha256.Sum256(read(name))) != sum || len(lines) != len(platforms) {
			t.Errorf("wrong checksum, of %d: %s", len(lines), line)
		}
	}

	content := read("sentsim-windows-arm64.zip")
	zipped, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	if binary, err := fs.ReadFile(zipped, "sentsim-windows-arm64/sentsim.exe"); string(binary) != "windowsarm64" {
		t.Errorf("the zip file's binary is %q, %v", binary, err)
	}

	unzipped, err := gzip.NewReader(bytes.NewReader(read("sentsim-linux-amd64.tar.gz")))
	if err != nil {
		t.Fatal(err)
	}
	modes, tarball := map[string]int64{}, tar.NewReader(unzipped)
	for header, err := tarball.Next(); err == nil; header, err = tarball.Next() {
		modes[header.Name] = header.Mode
	}
	if modes["sentsim-linux-amd64/sentsim"] != 0o755 || modes["sentsim-linux-amd64/docs/cli.md"] != 0o644 {
		t.Errorf("the tarball holds %v", modes)
	}

	if err := release(root, out, []string{"plan9/386"}, build); err == nil {
		t.Error("an unknown platform was taken")
	}
}
