package conf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
)

// files are contents by path.
type files map[string]string

// enter writes the files to a new directory, and makes that the working one.
func (f files) enter(t testing.TB) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range f {
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// result is an import as a user gets it: written out, and read back.
type result struct {
	*Import
	*scenarios.Plan
	text string
}

func importAll(t *testing.T, f files, options Options, paths ...string) result {
	t.Helper()
	f.enter(t)
	if len(paths) == 0 {
		paths = []string{"."}
	}
	imported, err := Read(paths, options)
	if err != nil {
		t.Fatal(err)
	}
	return readBack(t, imported)
}

func readBack(t *testing.T, imported *Import) result {
	t.Helper()
	text := imported.Marshal()
	scenario, err := scenarios.Parse("imported.yaml", text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return result{imported, plan, string(text)}
}

func (r result) node(name string) scenarios.Node { return r.Nodes[r.Members[name][0]] }

func (r result) unknowns() (texts []string) {
	for _, unknown := range r.Unknowns {
		texts = append(texts, unknown.Text)
	}
	return texts
}

func (r result) watch(name string, group int) scenarios.Watch {
	return r.node(name).Sentinel.Watches[group]
}

func (r result) sentinels() (count int) {
	for _, node := range r.Nodes {
		if node.Sentinel != nil {
			count++
		}
	}
	return count
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func says(t *testing.T, lines []string, want string) {
	t.Helper()
	if text := strings.Join(lines, "\n"); !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%s", want, text)
	}
}

func id(digit string) string { return strings.Repeat(digit, 40) }

const watching = "sentinel monitor cache 10.0.0.1 6379 2\n"
