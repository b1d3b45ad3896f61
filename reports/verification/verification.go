// Package verification writes the report of sentsim verify. It is apart from the other reports because
// its statistics are large, and the playground's site has no use for them.
package verification

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/lab/fidelity"
	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
)

// Report is a scenario's real runs set beside its simulated ones.
type Report struct {
	*fidelity.Comparison
	Scenario     string
	Server       string
	OwnSentinels []string
	Staging      *Staging // nil for a recording
}

// Staging is how well the machine kept time during real runs.
type Staging struct {
	MeanDelay, WorstDelay time.Duration
	Spoiled               int
}

// WriteText prints the main measures and those that differ, or else all, and the verdict.
func (v *Report) WriteText(w io.Writer, all bool) error {
	var out strings.Builder
	heading := fmt.Sprintf("%s: %s on %s, %s simulated", v.Scenario, text.Count(v.RealRuns, "real run"), v.Server, text.Number(v.SimulatedRuns))
	fmt.Fprintln(&out, terminal.Bold(text.Safe(heading)))
	if len(v.OwnSentinels) > 0 {
		fmt.Fprintf(&out, "sentsim's own sentinel played %s.\n", text.Safe(strings.Join(v.OwnSentinels, ", ")))
	}
	table := terminal.Table{Header: []string{"measure", "real", "simulated", "distance", ""}, Align: "lllr"}
	table.Paint = func(_, column int, cell string) string {
		if column == len(table.Header)-1 && cell != "" {
			return terminal.Bad(cell)
		}
		return cell
	}
	for _, m := range v.Measures {
		if all || m.Differs || m.Headline && !m.AlwaysZero() {
			table.Add(m.Name, m.Unit.Summarize(m.Real), m.Unit.Summarize(m.Simulated), fmt.Sprintf("%.2f", m.Distance), v.remark(m))
		}
	}
	fmt.Fprintf(&out, "\n%s\n", table.String())
	fmt.Fprintln(&out, terminal.Faint(fmt.Sprintf("Cells are the median (p10 to p90). With these samples, a distance above %.2f is a difference.", min(v.Limit, 1))))
	if v.AllowsStartUp {
		fmt.Fprintln(&out, terminal.Faint(fmt.Sprintf("Times after a restart or join may be %s later for real, as a server takes that to start.", text.Duration(fidelity.StartUp))))
	}
	if s := v.Staging; s != nil {
		fmt.Fprintln(&out, terminal.Faint(fmt.Sprintf("Packets were %s late on average, and %s at worst. %s made again after a stall.",
			text.Duration(s.MeanDelay.Round(10*time.Microsecond)), text.Duration(s.WorstDelay.Round(time.Millisecond)), text.Count(s.Spoiled, "run"))))
	}
	fmt.Fprintln(&out, v.verdictLine())
	_, err := io.WriteString(w, out.String())
	return err
}

func (v *Report) remark(m fidelity.Measure) string {
	switch {
	case m.Undecided:
		return "too few runs"
	case !m.Differs:
		return ""
	case m.Distance <= v.Limit:
		return fmt.Sprintf("differs: %d unlike any simulated", m.Outliers)
	}
	return "differs"
}

func (v *Report) verdictLine() string {
	switch v.Verdict() {
	case fidelity.Differs:
		return terminal.Bad("DIFFERS") + fmt.Sprintf(" in %d of %d measures", len(v.Differences()), len(v.Measures))
	case fidelity.TooFew:
		if len(v.Undecided()) > 0 {
			return terminal.Warning("TOO FEW RUNS") + fmt.Sprintf(" to tell: medians lie far apart, which takes --runs %d", fidelity.EnoughRunsForTwoOutcomes)
		}
		return terminal.Warning("TOO FEW RUNS") + fmt.Sprintf(" to tell: it takes %d of each kind", fidelity.EnoughRuns)
	default:
		return terminal.Good("AGREES") + fmt.Sprintf(" in all %d measures", len(v.Measures))
	}
}

// WriteJSON prints the verdict, and every value of every measure. A time that never came is null.
func (v *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Scenario      string             `json:"scenario"`
		Server        string             `json:"server"`
		OwnSentinels  []string           `json:"own_sentinels,omitempty"`
		Verdict       fidelity.Verdict   `json:"verdict"`
		RealRuns      int                `json:"real_runs"`
		SimulatedRuns int                `json:"simulated_runs"`
		SpoiledRuns   int                `json:"spoiled_runs"`
		Limit         float64            `json:"limit"`
		Measures      []fidelity.Measure `json:"measures"`
	}{v.Scenario, v.Server, v.OwnSentinels, v.Verdict(), v.RealRuns, v.SimulatedRuns, cmp.Or(v.Staging, &Staging{}).Spoiled, v.Limit, v.Measures})
}
