package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/postmortem"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/wording"
)

// Replay is the part of a postmortem that takes the simulator: the settings, the scenario and the remedies.
type Replay struct {
	*postmortem.Report
	History *record.History // of the logs
	Saved   string          // the file that has the scenario, if one was asked for
}

// block is a part of the report, in the shape that the terminal and the page share.
type block struct {
	Title string
	Notes []note // before the table
	Head  []string
	Rows  [][]string
	Bad   []int  // rows to point out
	After []note // after the table
}

type note struct {
	Label, Text string
	Lines       []string // to paste
	Minor       bool
}

func (r Replay) blocks(mostEvents int) []block {
	blocks := []block{r.settings()}
	if r.Replay == nil && r.NoReplay == "" {
		return blocks
	} else if r.Replay == nil {
		return append(blocks, block{Title: "Not reproduced", Notes: []note{{Text: capital(r.NoReplay) + "."}}})
	}
	blocks = append(blocks, r.reproduction(mostEvents))
	if r.Prevention != nil {
		blocks = append(blocks, r.prevention())
	}
	return blocks
}

func capital(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

func (r Replay) placeOf(line *record.Line) string {
	if line == nil {
		return ""
	}
	return " (" + shortLine(r.History, *line) + ")"
}

func (r Replay) settings() block {
	b := block{Title: "Layout and settings", Head: []string{"setting", "value", "range", "known", "evidence"}}
	for _, s := range r.Settings {
		row, known := []string{s.Name, s.Value, rangeOf(s)}, s.Certainty.String()
		if s.Configured {
			known = "config"
		} else if s.Certainty == diagnose.Unknown {
			known = "guess"
		}
		row = append(row, known)
		if len(s.Evidence) == 0 {
			b.Rows = append(b.Rows, append(row, "no line shows it"))
		}
		for _, clue := range s.Evidence {
			b.Rows, row = append(b.Rows, append(row, clue.Text+r.placeOf(clue.Line))), make([]string, len(row))
		}
	}
	return b
}

func rangeOf(s postmortem.Setting) string {
	switch {
	case s.Low == s.High:
		return ""
	case s.High != postmortem.NoLimit && s.Low == 1:
		return fmt.Sprintf("up to %d", s.High)
	case s.High != postmortem.NoLimit:
		return fmt.Sprintf("%d..%d", s.Low, s.High)
	case s.Low > 1 || s.Low == 1 && (s.Name == postmortem.Replicas || s.Name == postmortem.Sentinels || s.Name == postmortem.DeadVoters):
		return fmt.Sprintf("%d or more", s.Low)
	}
	return ""
}

// facts are the lines for the report's first screen.
func (r *Replay) facts() (facts [][2]string) {
	if r == nil || r.Replay == nil {
		return nil
	}
	var faults []string
	others := ""
	for _, f := range r.Replay.Faults {
		if faults = append(faults, f.Text); len(f.Others) > 0 {
			others = " (other faults fit too)"
		}
	}
	if more := len(faults) - 2; more > 1 {
		faults = append(faults[:2], text.Count(more, "more step")+" below")
	}
	switch how := strings.Join(faults, "; ") + others; r.Replay.Verdict {
	case postmortem.Reproduced:
		facts = [][2]string{{"replay", "reproduced: " + how}}
	case postmortem.OtherTiming:
		facts = [][2]string{{"replay", "the same events, with other timing: " + how}}
	case postmortem.Departs:
		facts = [][2]string{{"replay", "not reproduced: the closest run departs " + r.Replay.Departure}}
	}
	if p := r.Prevention; p != nil && p.Remedies != nil {
		best := audit.Remedy{Changes: p.Remedies[0].Changes}.Text()
		if costs := p.Remedies[0].Costs; len(costs) > 0 {
			best += " (but worse: " + strings.Join(costs, ", ") + ")"
		}
		if more := len(p.Remedies) - 1; more > 0 {
			best += "; or " + text.Count(more, "other change") + " below"
		}
		facts = append(facts, [2]string{"would help", best})
	}
	return facts
}

func (r Replay) reproduction(mostEvents int) block {
	p, clock := r.Replay, r.History.Clock
	b := block{Title: fmt.Sprintf("Reproduced with seed %d", *p.Scenario.Seed), Head: []string{"in the logs", "event", "logged by", "replayed", "by"}}
	switch p.Verdict {
	case postmortem.OtherTiming:
		b.Title, b.Notes = b.Title+", but with other timing", []note{{Text: "It departs " + p.Departure + "."}}
	case postmortem.Departs:
		b.Title = "Not reproduced"
		b.Notes = []note{{Text: fmt.Sprintf("None of %s fits the logs. The closest has the faults below. It first departs %s.", text.Count(r.Runs, "run"), p.Departure+r.placeOf(p.DepartsAt))}}
	case postmortem.Reproduced:
	}
	const mostFaults = 8
	for i, f := range p.Faults {
		if i == mostFaults {
			b.Notes = append(b.Notes, note{Text: fmt.Sprintf("... and %d more faults, which are in the scenario", len(p.Faults)-i), Minor: true})
			break
		}
		length := ""
		if f.To != record.Never && f.To-f.From > time.Second/10 {
			length = ", for " + text.ShortSeconds((f.To - f.From).Round(time.Second/10))
		}
		indent := strings.Repeat(" ", len(clock(f.From))+2)
		b.Notes = append(b.Notes, note{Label: clock(f.From) + "  ", Text: f.Text + length + r.placeOf(f.Line)})
		if f.Others != nil {
			b.Notes = append(b.Notes, note{Label: indent + "or: ", Text: strings.Join(f.Others, "; ")}, note{Label: indent + "to tell: ", Text: f.ToTell, Minor: true})
		}
	}
	for _, assumed := range p.Assumes {
		b.Notes = append(b.Notes, note{Label: "Assumed: ", Text: assumed + ". No line shows it, but no run fitted without it."})
	}
	if p.Partial {
		b.Notes = append(b.Notes, note{Text: "The incident is long, and only its start is replayed. Pick a time range for the rest."})
	}
	r.addEvents(&b, mostEvents)
	if r.Saved == "" {
		b.After = append(b.After, note{Text: "Save the scenario with -o incident.yaml.", Minor: true})
	} else {
		b.After = append(b.After, note{Text: "Replay it, and try a change of your own with --set:", Lines: []string{"sentsim run " + Quote(r.Saved)}})
	}
	return b
}

// addEvents sets the logs against the replay. What several nodes log at about the same time is one row.
func (r Replay) addEvents(b *block, most int) {
	type row struct {
		postmortem.Pair
		real, replayed []string
	}
	var rows []*row
	for _, pair := range r.Replay.Pairs {
		i := slices.IndexFunc(rows, func(w *row) bool {
			return w.Differs == pair.Differs && eventName(w.Pair) == eventName(pair) && (w.Real == nil) == (pair.Real == nil) &&
				(r.timeOf(pair)-r.timeOf(w.Pair)) < wording.EchoTime
		})
		if i < 0 {
			i, rows = len(rows), append(rows, &row{Pair: pair})
		}
		rows[i].real, rows[i].replayed = withNode(rows[i].real, pair.Real), withNode(rows[i].replayed, pair.Replayed)
	}
	// A long list is cut so that it shows the first difference.
	first := max(0, slices.IndexFunc(rows, func(w *row) bool { return w.Differs })-most/2)
	for _, w := range rows[first:min(len(rows), first+most)] {
		shift := "missing"
		switch {
		case w.Real == nil:
			shift = "only there"
		case w.Replayed != nil:
			shift = fmt.Sprintf("%+.3fs", (w.Replayed.At + r.Replay.Origin - w.Real.At).Seconds())
		case !w.Differs:
			shift = "by chance not"
		}
		if w.Differs {
			b.Bad, shift = append(b.Bad, len(b.Rows)), shift+" !"
		}
		b.Rows = append(b.Rows, []string{r.History.Clock(r.timeOf(w.Pair)), eventName(w.Pair), text.List(w.real, 5), shift, text.List(w.replayed, 5)})
	}
	if left := len(rows) - len(b.Rows); left > 0 {
		b.After = append(b.After, note{Text: text.Count(left, "more row") + ": see --html or --format json.", Minor: true})
	}
}

func withNode(nodes []string, entry *record.Entry) []string {
	if entry == nil || slices.Contains(nodes, entry.Node) {
		return nodes
	}
	return slices.SortedFunc(slices.Values(append(nodes, entry.Node)), text.CompareNames)
}

func (r Replay) timeOf(pair postmortem.Pair) time.Duration {
	if pair.Real == nil {
		return pair.Replayed.At + r.Replay.Origin
	}
	return pair.Real.At
}

func eventName(pair postmortem.Pair) string {
	return strings.TrimSpace(pair.Event + " " + pair.Subject)
}

func (r Replay) prevention() block {
	p := r.Prevention
	low, high := p.Likely.Interval()
	b := block{Title: "What would have prevented it", Head: []string{"", "runs", "no writes for", "writes lost", "two writable", "failovers"}}
	b.Notes = []note{{Text: fmt.Sprintf("With the settings as they were, these faults end this way in %d of %s: %.0f%% (%.0f%% to %.0f%%).",
		p.Likely.Count, text.Count(p.Likely.Of, "run"), 100*p.Likely.Rate(), 100*low, 100*high)}}
	add := func(name string, f postmortem.Figures) {
		seconds := func(d time.Duration) string { return fmt.Sprintf("%.1fs", d.Seconds()) }
		outage := seconds(f.Outage)
		if f.Unrecovered > 0 {
			outage += fmt.Sprintf(" (%.0f%% never end)", 100*f.Unrecovered)
		}
		b.Rows = append(b.Rows, []string{name, fmt.Sprint(f.Runs), outage, seconds(f.Lost), seconds(f.TwoWritable), fmt.Sprintf("%.2f", f.Failovers)})
	}
	add("as it was", p.AsItWas)
	for i, remedy := range p.Remedies {
		add(fmt.Sprint("with change ", i+1), remedy.Figures)
		label := fmt.Sprintf("%d. ", i+1)
		for _, change := range remedy.Changes {
			told := note{Label: label, Text: change.Text}
			if !change.Script {
				told.Lines = change.Lines
			}
			if b.After, label = append(b.After, told), "and "; change.Caveat != "" {
				b.After = append(b.After, note{Label: "   ", Text: change.Caveat, Minor: true})
			}
		}
		effect := strings.Join(remedy.Helps, ", ")
		if remedy.Costs != nil {
			effect += "; worse: " + strings.Join(remedy.Costs, ", ")
		}
		b.After = append(b.After, note{Label: "   better: ", Text: effect})
	}
	if p.Remedies == nil {
		b.After = append(b.After, note{Text: "None of the audit's remedies makes these faults cost less."})
	}
	if p.Useless != nil {
		b.After = append(b.After, note{Label: "No help: ", Text: strings.Join(p.Useless, " | "), Minor: true})
	}
	b.After = append(b.After, note{Minor: true, Text: "Each change was tried alone, on these faults only; sentsim audit tries the others. Figures are means, for a client " +
		"that follows the sentinels and, if the master is cut off, one that stays with it. What the logs do not show has Redis's defaults."})
	return b
}
