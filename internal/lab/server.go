package lab

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// Server is a redis-server or valkey-server program.
type Server struct {
	Path string
	Name string // such as redis-8.8.0
}

var versionLine = regexp.MustCompile(`^(Redis|Valkey) server v=(\d+\.\d+\.\d+)`)

// FindServer finds a program by path or on PATH, and asks for its version. No name means
// redis-server, or else valkey-server.
func FindServer(ctx context.Context, name string) (Server, error) {
	names := []string{name}
	if name == "" {
		names = []string{"redis-server", "valkey-server"}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return identify(ctx, path)
		}
	}
	return Server{}, fmt.Errorf("cannot find the program %s; install it, give its path with --server, or compare with --recorded", strings.Join(names, " or "))
}

func identify(ctx context.Context, path string) (Server, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	output, err := exec.CommandContext(ctx, path, "--version").Output()
	m := versionLine.FindStringSubmatch(string(output))
	if err != nil || m == nil {
		return Server{}, fmt.Errorf("%s is no redis-server or valkey-server: --version does not say so", path)
	}
	// The sandbox hides /run, where some systems keep the links to their programs.
	if path, err = filepath.EvalSymlinks(path); err == nil {
		path, err = filepath.Abs(path)
	}
	return Server{Path: path, Name: strings.ToLower(m[1]) + "-" + m[2]}, err
}
