package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/sentsim/sentsim/"

// layers is the layout, from the top. A package belongs to the name that it is, or is under,
// and may import only from its own layer and those below.
var layers = [][]string{
	{"cmd", "internal/tools"}, // programs
	{"sim/simtest"},
	{"internal/course"},
	{"internal/playground"},
	{"internal/incident"},
	{"reports"},
	{"internal/input", "internal/lab", "internal/queue", "internal/terminal"},
	{"sim/live"},
	{"sim/postmortem"},
	{"sim/gateway"},
	{"sim/audit"},
	{"sim/explore"},
	{"sim/diagnose"},
	{"sim"},
	{"sim/node"},
	{"sim/check"}, // nodes report to it, and it knows nothing of their code
	{"sim/script"},
	{"sim/record"},
	{"sim/network", "sim/clock", "sim/wire", "sim/random"},
	{"scenarios"},
	{"sentinel"},
	{"redistext"},
	{"internal/text", "internal/ring", "internal/memory", "docs"},
}

// layerOf gives -1 for a package that the layout does not place. Each under sim needs a place of its own.
func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return pkg == name || name != "sim" && strings.HasPrefix(pkg, name+"/") })
	})
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %q: %v", args, err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestImportsFollowTheLayout(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...") {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], module)
		if layerOf(pkg) < 0 {
			t.Errorf("%s has no place in the layout", pkg)
		}
		for _, word := range words[1:] {
			switch imported, ours := strings.CutPrefix(word, module); {
			case !ours || layerOf(imported) < 0:
			case layerOf(imported) < layerOf(pkg):
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			case imported == "sim" && layerOf(pkg) == layerOf("reports"):
				t.Errorf("%s imports sim; a report draws a History, and never runs a World", pkg)
			}
		}
	}
}

func TestTheManualListsTheLayoutInOrder(t *testing.T) {
	rest := readManual(t)[filepath.Join(repository, "docs", "architecture.md")].source
	for _, name := range slices.Concat(layers...)[1:] { // the first is cmd
		row := regexp.MustCompile("(?m)^\\| [^|]*`" + name + "`").FindStringIndex(rest)
		if row == nil {
			t.Fatalf("docs/architecture.md has no row for %s, or has it too early", name)
		}
		rest = rest[row[0]:]
	}
}

// A program that imports the simulator gets no table printer, colours or flag parser with it.
func TestTheSimulatorCompilesInLittleElse(t *testing.T) {
	libraries := []string{"github.com/sentsim/sentsim", "go.yaml.in/yaml/v3", "golang.org/x/text", "github.com/agnivade/levenshtein", "github.com/dustin/go-humanize",
		"al.essio.dev/pkg/shellescape"}
	for _, line := range goList(t, "-deps", "-f", "{{with .Module}}{{.Path}} {{$.ImportPath}}{{end}}", module+"sim", module+"scenarios", module+"sim/diagnose") {
		if library, pkg, _ := strings.Cut(line, " "); !slices.Contains(libraries, library) {
			t.Errorf("importing the simulator compiles in %s", pkg)
		}
	}
}

// make site holds the size itself, but takes minutes.
func TestThePlaygroundsFirstProgramStaysSmall(t *testing.T) {
	large := []string{module + "internal/input", module + "reports", "net/http", "gonum.org/v1/gonum/mat"}
	for _, pkg := range goList(t, "-deps", module+"internal/playground") {
		if slices.Contains(large, pkg) {
			t.Errorf("the playground's engine compiles in %s", pkg)
		}
	}
}
