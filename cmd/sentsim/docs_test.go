package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/redistext"
)

const repository = "../.."

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	fileComment = regexp.MustCompile(`^# ([\w./-]+\.\w+)\n`)
	prompt      = regexp.MustCompile(`(?m)^\$ (?:.*\\\n)*.*\n`)
	ownCommand  = regexp.MustCompile(`(?s)^\$ (?:sentsim|go run \./cmd/sentsim)\b(.*?)(?: +# .*)?\n$`)
)

// TestDocs runs the sentsim commands in the console blocks of the README and the manual, and compares
// what they print with what is shown. UPDATE=1 rewrites the blocks.
//
// Each page has a scratch folder. A block whose first line is a comment such as "# my.yaml" is written
// to that file, an argument that names a file of the repository is copied in, and "> FILE" works.
// In the output shown, a line "..." stands for any lines, and "..." within a line for any text.
func TestDocs(t *testing.T) {
	for _, path := range manualPaths(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			checkPage(t, path)
		})
	}
}

func manualPaths(t *testing.T) []string {
	pages, err := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	return append(pages, filepath.Join(repository, "README.md"), filepath.Join(repository, "CHANGELOG.md"))
}

func checkPage(t *testing.T, path string) {
	raw, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page, scratch := strings.ReplaceAll(string(raw), "\r\n", "\n"), t.TempDir()
	updated := fencedBlock.ReplaceAllStringFunc(page, func(block string) string {
		parts := fencedBlock.FindStringSubmatch(block)
		language, body := parts[1], parts[2]
		if language == "console" {
			return "```console\n" + checkSession(t, scratch, body) + "```"
		}
		if named := fileComment.FindStringSubmatch(body); named != nil {
			writeScratch(t, scratch, named[1], []byte(body))
		}
		return block
	})
	if updated != page && !t.Failed() {
		if err := os.WriteFile(path, []byte(updated), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// checkSession runs the commands of one console block, and returns the block as it should be.
func checkSession(t *testing.T, scratch, session string) string {
	var out strings.Builder
	commands, outputs := prompt.FindAllString(session, -1), prompt.Split(session, -1)
	out.WriteString(outputs[0])
	for i, command := range commands {
		shown := lines(outputs[i+1])
		if own := ownCommand.FindStringSubmatch(command); own != nil {
			printed := lines(runShown(t, scratch, strings.ReplaceAll(own[1], "\\\n", " ")))
			if !excerptOf(shown, printed) {
				refreshed, ok := refreshExcerpt(shown, printed)
				if !ok || os.Getenv("UPDATE") == "" {
					t.Errorf("%sis shown to print:\n%s\n\nbut prints:\n%s", command, strings.Join(shown, "\n"), strings.Join(printed, "\n"))
				}
				gap := strings.HasSuffix(outputs[i+1], "\n\n")
				if outputs[i+1] = strings.Join(append(refreshed, ""), "\n"); gap {
					outputs[i+1] += "\n"
				}
			}
		}
		out.WriteString(command + outputs[i+1])
	}
	return out.String()
}

// runShown runs sentsim and returns what a terminal would show. The exit status may be any but that of a bug.
func runShown(t *testing.T, scratch, arguments string) string {
	args, err := redistext.Split(arguments)
	if err != nil || slices.Contains(args, "|") {
		t.Fatalf("cannot run %q: use plain words, quotes and > FILE (%v)", arguments, err)
	}
	redirect := ""
	if n := len(args); n >= 2 && args[n-2] == ">" {
		args, redirect = args[:n-2], args[n-1]
	}
	for _, arg := range args {
		copyFromRepository(t, scratch, arg)
	}
	var shown, redirected strings.Builder
	cmd := exec.CommandContext(t.Context(), "sentsim", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = scratch, &shown, &shown
	if redirect != "" {
		cmd.Stdout = &redirected
	}
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() == exitBug) {
		t.Fatalf("sentsim%s: %v\n%s", arguments, err, &shown)
	}
	if redirect != "" {
		writeScratch(t, scratch, redirect, []byte(redirected.String()))
	}
	return shown.String()
}

func copyFromRepository(t *testing.T, scratch, name string) {
	source, target := filepath.Join(repository, name), filepath.Join(scratch, name)
	info, err := os.Stat(source)
	if _, present := os.Stat(target); err != nil || present == nil || !filepath.IsLocal(name) || !strings.Contains(name, "/") {
		return
	}
	if info.IsDir() {
		err = os.CopyFS(target, os.DirFS(source))
	} else if content, readErr := os.ReadFile(source); readErr == nil {
		writeScratch(t, scratch, name, content)
	} else {
		err = readErr
	}
	if err != nil {
		t.Fatal(err)
	}
}

func writeScratch(t *testing.T, scratch, name string, content []byte) {
	if !filepath.IsLocal(name) {
		t.Fatalf("%s is outside the scratch folder", name)
	}
	path := filepath.Join(scratch, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
		t.Fatal(err)
	}
}

// lines splits text, less blanks at the ends of lines and at its end.
func lines(text string) []string {
	var all []string
	for line := range strings.Lines(strings.TrimRight(text, "\n ")) {
		all = append(all, strings.TrimRight(line, "\r\n "))
	}
	return all
}
