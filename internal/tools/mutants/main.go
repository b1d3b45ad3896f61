// Mutants shows that the checks can fail. It plants bugs in a copy of the source, one at a time, and
// has sentsim fuzz find and shrink each. Run it from the root of the module. Arguments select the
// mutants whose names contain them.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/terminal"
)

// What the fuzzer must manage for each mutant. The search is bounded by cases and judged by CPU time,
// so that a busy machine changes nothing.
const (
	caseLimit = "20000"
	timeLimit = 30 * time.Second
	stepLimit = 5
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(1)
	}
}

func run(filters []string) (err error) {
	scratch, err := os.MkdirTemp("", "mutants")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	table := terminal.Table{Header: []string{"planted bug", "caught by", "case", "CPU time", "steps", ""}, Align: "llrrr"}
	missed := 0
	for _, m := range mutants {
		if len(filters) > 0 && !slices.ContainsFunc(filters, func(part string) bool { return strings.Contains(m.name, part) }) {
			continue
		}
		fmt.Fprintln(os.Stderr, "planting:", m.name)
		binary, err := m.build(scratch)
		if err != nil {
			return err
		}
		found, took, err := hunt(binary, scratch)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		verdict := "ok"
		if found.Check == "" || found.Check == "panic" || took > timeLimit || found.Steps > stepLimit {
			verdict, missed = "MISSED", missed+1
		}
		table.Add(m.name, found.Check, fmt.Sprint(found.Case), fmt.Sprintf("%.1fs", took.Seconds()), fmt.Sprint(found.Steps), verdict)
	}
	fmt.Print(table.String())
	switch {
	case len(table.Rows) == 0:
		return errors.New("no mutant has such a name")
	case missed > 0:
		return fmt.Errorf("%d not caught within %s, or not shrunk to %d steps", missed, timeLimit, stepLimit)
	}
	return nil
}

// build compiles sentsim with the bug, through an overlay that leaves the source as it is.
func (m mutant) build(scratch string) (binary string, err error) {
	path, source, err := m.apply(".")
	if err != nil {
		return "", err
	}
	patched, overlay := filepath.Join(scratch, "patched.go"), filepath.Join(scratch, "overlay.json")
	replacements, err := json.Marshal(map[string]map[string]string{"Replace": {path: patched}})
	if err := errors.Join(err, os.WriteFile(patched, []byte(source), 0o600), os.WriteFile(overlay, replacements, 0o600)); err != nil {
		return "", err
	}
	binary = filepath.Join(scratch, "sentsim.exe")
	if output, err := exec.Command("go", "build", "-pgo=off", "-ldflags=-w", "-overlay", overlay, "-o", binary, "./cmd/sentsim").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", m.name, err, output)
	}
	return binary, nil
}

type finding struct {
	Check string
	Case  uint64
	Steps int
}

// hunt returns what the fuzzer finds, and the CPU time of both the search and the shrinking.
func hunt(binary, scratch string) (finding, time.Duration, error) {
	fuzz := exec.Command(binary, "fuzz", "--cases", caseLimit, "--format", "json")
	fuzz.Dir, fuzz.Stderr = scratch, os.Stderr
	output, exit := fuzz.Output()
	var report struct{ Finding finding }
	if err := json.Unmarshal(output, &report); err != nil {
		return finding{}, 0, errors.Join(exit, err)
	}
	return report.Finding, fuzz.ProcessState.UserTime() + fuzz.ProcessState.SystemTime(), nil
}
