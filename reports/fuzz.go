package reports

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
)

// Fuzz is the outcome of a search.
type Fuzz struct {
	Source  Source // with no File if clusters were drawn
	Fuzzer  *explore.Fuzzer
	Tally   explore.FuzzTally
	Finding *explore.FuzzFinding // nil if there is nothing to show
	Saved   string               // the file that holds the finding, if it could be written
	Partial bool                 // the search was interrupted
}

// WriteText writes the verdict, the finding, the traps and exemptions met, and the coverage table.
func (f *Fuzz) WriteText(w io.Writer) error {
	sections := []string{f.heading(), f.finding(), f.traps(), f.exemptions(), f.coverage()}
	sections = slices.DeleteFunc(sections, func(section string) bool { return section == "" })
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
}

func (f *Fuzz) heading() string {
	subject := "drawn clusters"
	if f.Source.File != "" {
		subject = text.Safe(f.Source.File)
	}
	heading := fmt.Sprintf("%s, seed %d: %s", terminal.Bold("fuzz "+subject), f.Fuzzer.Seed, text.Count(f.Tally.Cases, "case"))
	if hours := int64(f.Tally.Simulated / time.Hour); hours > 0 {
		heading += ", " + text.Count(hours, "simulated hour")
	}
	if f.Partial {
		heading += terminal.Warning(" (partial: interrupted)")
	}
	return heading + "\n" + terminal.Wrap("Checked: "+strings.Join(f.checks(), ", "), "") + "\n"
}

func (f *Fuzz) checks() []string {
	checks := []string{"I1 to I12"}
	if f.Fuzzer.Maximize != "" {
		return checks
	}
	expect := &f.Fuzzer.Expect
	checks = append(checks, "converges")
	for key := range expect.Limits() {
		checks = append(checks, key)
	}
	for _, check := range []struct {
		name string
		on   bool
	}{
		{"settles", expect.Settles}, {"no-dual-master", expect.NoDualMaster}, {"events", len(expect.Events) > 0}, {"groups", len(expect.Groups) > 0}, {"clients", len(expect.Clients) > 0},
	} {
		if check.on {
			checks = append(checks, check.name)
		}
	}
	return checks
}

func (f *Fuzz) finding() string {
	found := f.Finding
	var out strings.Builder
	switch {
	case f.Partial && f.Tally.Cases == 0:
		return "No case had ended.\n"
	case f.unshrunk() != 0:
		verdict := terminal.Bad("FAIL")
		if f.Tally.Failed == 0 {
			verdict = terminal.Warning("WORST")
		}
		return fmt.Sprintf("%s case %d: interrupted before it was saved; --cases %[2]d..%[2]d finds it again\n", verdict, f.unshrunk())
	case found == nil && f.Fuzzer.Maximize != "":
		return fmt.Sprintf("No case had any %s.\n", strings.ReplaceAll(string(f.Fuzzer.Maximize), "-", " "))
	case found == nil && len(f.Tally.Traps) > 0:
		return terminal.Good("PASS") + " no check failed, but some cases ended in a trap\n"
	case found == nil:
		return terminal.Good("PASS") + " no check failed\n"
	case found.Bug != nil:
		fmt.Fprintf(&out, "%s case %d: %s\n", terminal.Bad("BUG"), found.Case, text.Safe(found.Bug.Error()))
	case found.Failed == "":
		fmt.Fprintf(&out, "%s case %d: %s\n", terminal.Warning("WORST"), found.Case, found.Scenario.Description)
	default:
		failure := found.Failure
		fmt.Fprintf(&out, "%s case %d: %s at %s\n", terminal.Bad("FAIL"), found.Case, failure.Check, text.Seconds(failure.At))
		table := terminal.Table{Indent: "  ", Rows: [][]string{{"expected", failure.Expected}, {"seen", failure.Seen}}}
		if found.Trap != "" {
			table.Add("trap", found.Trap)
		}
		out.WriteString(table.String())
	}
	fmt.Fprintf(&out, "\nShrunk from %s to %d:\n\n", text.Count(found.DrawnSteps, "step"), len(found.Scenario.Steps))
	for line := range strings.Lines(text.SafeLines(string(found.Text))) {
		if !strings.HasPrefix(line, "#") {
			out.WriteString("  " + line)
		}
	}
	if f.Saved != "" {
		fmt.Fprintf(&out, "\nReplay: %s\n", f.replay())
	}
	return out.String()
}

// unshrunk is the case that there was no time to turn into a Finding, or 0.
func (f *Fuzz) unshrunk() uint64 {
	if f.Finding != nil {
		return 0
	}
	return cmp.Or(f.Tally.Failed, f.Tally.Worst)
}

func (f *Fuzz) replay() string { return Source{File: f.Saved}.Command("run") }

func (f *Fuzz) traps() string {
	var out strings.Builder
	if late := f.Tally.Late; late > 0 {
		fmt.Fprintf(&out, "%s converged only when given more time.\n", text.Count(late, "case"))
	}
	table := terminal.Table{Header: []string{"trap", "cases", "first", "cause"}, Align: "lrr", Indent: "  "}
	for _, trap := range diagnose.Traps {
		if seen := f.Tally.Traps[string(trap.Cause)]; seen.Count > 0 {
			table.Add(string(trap.Cause), text.Number(seen.Count), fmt.Sprint(seen.First), trap.Summary)
		}
	}
	if len(table.Rows) > 0 {
		out.WriteString("These stay stuck, as real Sentinel would. --trap NAME shrinks and saves one.\n" + table.String())
	}
	return out.String()
}

func (f *Fuzz) exemptions() string {
	table := terminal.Table{Header: []string{"exemption", "cases", "first"}, Align: "lrr", Indent: "  "}
	for _, name := range slices.SortedFunc(maps.Keys(f.Tally.Exemptions), text.CompareNames) {
		table.Add(name, text.Number(f.Tally.Exemptions[name].Count), fmt.Sprint(f.Tally.Exemptions[name].First))
	}
	if len(table.Rows) == 0 {
		return ""
	}
	return "These broke an invariant, for a reason for which real Redis breaks it too.\n" + table.String()
}

func (f *Fuzz) coverage() string {
	if f.Tally.Cases == 0 {
		return ""
	}
	const columns = 3
	var reached [][]string
	var never []string
	for i, point := range explore.CoveragePoints {
		if count := f.Tally.Reached[i]; count > 0 {
			reached = append(reached, []string{text.Number(count), point})
		} else {
			never = append(never, point)
		}
	}
	table := terminal.Table{Align: strings.Repeat("rl", columns), Indent: "  ", Rows: make([][]string, (len(reached)+columns-1)/columns)}
	for i, cells := range reached {
		row := &table.Rows[i%len(table.Rows)]
		*row = append(*row, cells...)
	}
	out := terminal.Bold("Events and states reached") + ", in how many cases\n" + table.String()
	if len(never) > 0 {
		out += terminal.Bold("Never reached") + "\n" + terminal.Wrap(strings.Join(never, "; "), "  ") + "\n"
	}
	return out
}

type fuzzJSON struct {
	Seed        uint64                       `json:"seed"`
	Cases       int64                        `json:"cases"`
	SimulatedMs int64                        `json:"simulated_ms"`
	Partial     bool                         `json:"partial"`
	Checked     []string                     `json:"checked"`
	Finding     *fuzzFindingJSON             `json:"finding"`
	Unshrunk    uint64                       `json:"unshrunk_case,omitempty"`
	Late        int64                        `json:"converged_late"`
	Traps       map[string]explore.CaseCount `json:"traps"`
	Exemptions  map[string]explore.CaseCount `json:"exemptions"`
	Reached     map[string]int64             `json:"reached"`
}

type fuzzFindingJSON struct {
	Case       uint64 `json:"case"`
	Check      string `json:"check,omitempty"`
	Expected   string `json:"expected,omitempty"`
	Seen       string `json:"seen,omitempty"`
	Trap       string `json:"trap,omitempty"`
	LostWrites int64  `json:"lost_writes"`
	OutageMs   int64  `json:"outage_ms"`
	DrawnSteps int    `json:"drawn_steps"`
	Steps      int    `json:"steps"`
	Scenario   string `json:"scenario"`
	File       string `json:"file,omitempty"`
	Replay     string `json:"replay,omitempty"`
}

// WriteJSON writes the same as one object.
func (f *Fuzz) WriteJSON(w io.Writer) error {
	out := fuzzJSON{
		Seed: f.Fuzzer.Seed, Cases: f.Tally.Cases, SimulatedMs: f.Tally.Simulated.Milliseconds(), Partial: f.Partial, Unshrunk: f.unshrunk(),
		Checked: f.checks(), Late: f.Tally.Late, Traps: f.Tally.Traps, Exemptions: f.Tally.Exemptions, Reached: map[string]int64{},
	}
	for i, count := range f.Tally.Reached {
		out.Reached[explore.CoveragePoints[i]] = count
	}
	if found := f.Finding; found != nil {
		out.Finding = &fuzzFindingJSON{
			Case: found.Case, Check: found.Failed, Trap: found.Trap, DrawnSteps: found.DrawnSteps,
			Steps: len(found.Scenario.Steps), Scenario: string(found.Text), File: f.Saved,
		}
		if f.Saved != "" {
			out.Finding.Replay = f.replay()
		}
		if found.Bug != nil {
			out.Finding.Seen = found.Bug.Cause
		} else {
			out.Finding.LostWrites, out.Finding.OutageMs = found.Result.Writes.Lost, found.Result.Outage.Milliseconds()
		}
		if found.Failure != nil {
			out.Finding.Expected, out.Finding.Seen = found.Failure.Expected, found.Failure.Seen
		}
	}
	return jsonEncoder(w, "").Encode(out)
}
