// Site writes the playground as a folder of static files: go run ./internal/tools/site FOLDER, from the
// module's root. It fails if the files are too large.
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sentsim/sentsim/internal/course"
	"github.com/sentsim/sentsim/reports/html"
)

// The most bytes, in gzip, that a first visit and a first drop of files may load.
const (
	mostAtFirstVisit = 4_000_000
	mostAtFirstDrop  = 7_000_000
)

// inlined are the packages in which a run spends its time. In all others, inlining only costs bytes.
var inlined = []string{
	"runtime", "internal/...", "math/bits", "sync/...",
	"./sentinel", "./sim", "./sim/clock", "./sim/network", "./sim/node", "./sim/random", "./sim/wire",
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("site: name the folder to write")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal("site: ", err)
	}
}

func write(folder string) error {
	var page bytes.Buffer
	pageErr := course.WritePlayground(&page, html.Playground{Wasm: true})
	script, scriptErr := workerScript()
	engine, engineErr := program("engine")
	files, filesErr := program("files")
	if err := errors.Join(pageErr, scriptErr, engineErr, filesErr, os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	for name, content := range map[string][]byte{"index.html": page.Bytes(), "worker.js": script, "engine.bin": engine, "files.bin": files} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o644); err != nil {
			return err
		}
	}
	visit := len(zipped(page.Bytes())) + len(zipped(script)) + len(engine)
	fmt.Printf("%s: %.2f MB in gzip for a first visit, and %.2f MB more at the first drop of files; %.2f MB in all\n",
		folder, float64(visit)/1e6, float64(len(files))/1e6, float64(visit+len(files))/1e6)
	if visit > mostAtFirstVisit || len(files) > mostAtFirstDrop {
		return fmt.Errorf("the limits are %d and %d MB; see what the programs import", mostAtFirstVisit/1_000_000, mostAtFirstDrop/1_000_000)
	}
	return nil
}

func workerScript() ([]byte, error) {
	root, err := goCommand("env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	runtime, runtimeErr := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js"))
	own, ownErr := os.ReadFile("reports/html/assets/playground/worker.js")
	return append(runtime, own...), errors.Join(runtimeErr, ownErr)
}

// program is stored in gzip, under a name that no host takes for a reason to unpack it.
func program(name string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "sentsim-site")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	file := filepath.Join(folder, name+".wasm")
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-gcflags=all=-l", "-o", file}
	for _, pattern := range inlined {
		args = append(args, "-gcflags="+pattern+"=")
	}
	if err := goCommand(append(args, "./internal/tools/site/"+name)...).Run(); err != nil {
		return nil, fmt.Errorf("building %s: %w", name, err)
	}
	code, err := os.ReadFile(file)
	return zipped(code), err
}

func goCommand(args ...string) *exec.Cmd {
	command := exec.CommandContext(context.Background(), "go", args...)
	command.Env, command.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), os.Stderr
	return command
}

func zipped(content []byte) []byte {
	var out bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&out, gzip.BestCompression) // the level is valid, and a buffer cannot fail
	_, _ = zipper.Write(content)
	_ = zipper.Close()
	return out.Bytes()
}
