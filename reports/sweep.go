package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

// Sweep is the statistics of a sweep, be it just run or read back from files.
type Sweep struct {
	Scenario  string
	Model     int
	OldFormat bool // the runs were read from files in format 1
	Seeds     explore.Seeds
	Rows      []*Row
}

// Row is one combination of the varied settings; without any, the only one.
type Row struct {
	Vary    []resultjson.Setting
	Command string // replays a run, once WithSeed has completed it
	Summary explore.Summary
}

// NewRow describes a variant. Values that may hold a password are shown by their number.
func NewRow(source Source, axes []explore.Axis, variant explore.Variant) *Row {
	row := &Row{}
	for i, axis := range axes {
		value := axis.Values[variant.Choices[i]]
		source = source.With(axis.Path + "=" + value)
		if HoldsSecret(axis.Path, value) {
			value = fmt.Sprintf("(value %d)", variant.Choices[i]+1)
		}
		row.Vary = append(row.Vary, resultjson.Setting{Path: axis.Path, Value: value})
	}
	row.Command = source.Command("run")
	return row
}

// Label is the row's settings, as in "sentinel.quorum=2, network.loss=0.1".
func (r *Row) Label() string {
	settings := make([]string, len(r.Vary))
	for i, setting := range r.Vary {
		settings[i] = setting.Path + "=" + setting.Value
	}
	return strings.Join(settings, ", ")
}

// Replay is the command that runs one of the row's seeds again.
func (r *Row) Replay(seed uint64) string { return WithSeed(r.Command, seed) }

// Runs counts the runs that are done, and those that were asked for.
func (s *Sweep) Runs() (done, asked uint64) {
	for _, row := range s.Rows {
		done += uint64(row.Summary.Runs)
	}
	return done, uint64(len(s.Rows)) * s.Seeds.Count()
}

// Partial reports whether runs are missing.
func (s *Sweep) Partial() bool {
	done, asked := s.Runs()
	return done < asked
}

// Passed reports whether every expectation and invariant held in every run.
func (s *Sweep) Passed() bool {
	return !slices.ContainsFunc(s.Rows, func(row *Row) bool { return !row.Summary.Passed() })
}

func (s *Sweep) startedRows() []*Row {
	return slices.DeleteFunc(slices.Clone(s.Rows), func(row *Row) bool { return row.Summary.Runs == 0 })
}

// WriteText writes the tables: those of one scenario, or with varied settings, a row for each combination.
func (s *Sweep) WriteText(w io.Writer) error {
	body := ""
	if rows := s.startedRows(); len(rows) > 0 && len(rows[0].Vary) > 0 {
		body = paragraphs(variedMeasures(rows), variedShares(rows), s.verdict(rows))
	} else if len(rows) > 0 {
		summary := &rows[0].Summary
		body = paragraphs(measureTable(summary, "seed"), histogram(summary), shareTable(summary, "seed"), s.verdict(rows))
	}
	_, err := io.WriteString(w, paragraphs(s.heading(), body))
	return err
}

// OldFormatNote says what differs in results of format 1.
const OldFormatNote = "These results are in format 1: lost writes include those that some node still held, and failover time counts from a step."

func (s *Sweep) heading() string {
	done, asked := s.Runs()
	runs, seeds := text.Count(asked, "run"), "seeds "+s.Seeds.String()
	if s.Partial() {
		runs = terminal.Warning("PARTIAL") + ", " + text.Number(done) + " of " + runs
	}
	if len(s.Rows) > 1 {
		seeds += " for each of " + text.Count(len(s.Rows), "combination")
	}
	if s.OldFormat {
		seeds += "\n" + terminal.Wrap(OldFormatNote, "")
	}
	return fmt.Sprintf("%s: %s, %s\n", terminal.Bold(terminal.Clip(text.Safe(s.Scenario), 60)), runs, seeds)
}

var (
	percentiles    = []float64{0, 0.5, 0.9, 0.99, 1}
	percentileKeys = []string{"min", "p50", "p90", "p99", "max"}
)

func seedText(seed uint64) string { return strconv.FormatUint(seed, 10) }

// measureTable and shareTable name a run by its number, which is that of a seed or of a future.
func measureTable(s *explore.Summary, number string) string {
	table := terminal.Table{Header: slices.Concat([]string{""}, percentileKeys, []string{"worst " + number}), Align: "lrrrrrr"}
	for _, m := range s.Shown() {
		d := &s.Distributions[m]
		row, values := []string{m.String()}, s.Figures(m, percentiles...)
		if m.IsPhase() {
			row[0] = "  " + row[0]
		}
		for _, value := range values {
			row = append(row, value.String())
		}
		if values[0].Value == d.Max {
			table.Add(append(row, "-")...)
		} else {
			table.Add(append(row, seedText(d.WorstSeed))...)
		}
	}
	return withOpenNote(table)
}

// withOpenNote prints a table of figures, and explains the mark of an open one if it has any.
func withOpenNote(table terminal.Table) string {
	if slices.ContainsFunc(slices.Concat(table.Rows...), func(cell string) bool { return strings.HasSuffix(cell, "s+") }) {
		return table.String() + terminal.Faint(explore.OpenNote) + "\n"
	}
	return table.String()
}

const (
	histogramLines = 10
	histogramWidth = 40
)

// histogram draws the failover time.
func histogram(s *explore.Summary) string {
	d := &s.Distributions[record.FailoverTime]
	drawn := d.Bars(histogramLines)
	if len(drawn) == 0 {
		return ""
	}
	tallest := d.Nevers()
	for _, bin := range drawn {
		tallest = max(tallest, bin.Runs)
	}
	table := terminal.Table{Header: []string{"failover time", "runs", ""}, Align: "rr"}
	add := func(label string, runs int64) {
		table.Add(label, text.Number(runs), strings.Repeat("#", int((runs*histogramWidth+tallest-1)/tallest)))
	}
	for _, bin := range drawn {
		add(record.FailoverTime.Text(bin.From)+" to "+record.FailoverTime.Text(bin.To), bin.Runs)
	}
	if d.Nevers() > 0 {
		add("never", d.Nevers())
	}
	return table.String()
}

// shownTraits are those that matter even if no run has them, and the others that some run has.
func shownTraits(rows ...*explore.Summary) []explore.Trait {
	return slices.DeleteFunc(explore.Traits(), func(t explore.Trait) bool {
		always := t == explore.FailedOver || t == explore.SplitVote || t == explore.FailedExpectation
		return !always && !slices.ContainsFunc(rows, func(s *explore.Summary) bool {
			return s.Shares[t].Count > 0 || t == explore.LostAWrite && s.Clients
		})
	})
}

func shareTable(s *explore.Summary, number string) string {
	table := terminal.Table{Header: []string{"runs with", "count", "share", "95% interval", "first " + number}, Align: "lrrrr"}
	for _, trait := range shownTraits(s) {
		share, seed := s.Shares[trait], "-"
		if share.Count > 0 {
			seed = seedText(share.FirstSeed)
		}
		table.Add(trait.String(), text.Number(share.Count), text.Percent(share.Rate()), share.IntervalText(), seed)
	}
	return table.String()
}

// verdict names the steps that never fired and the checks that failed. It ends with the command
// for the first run that failed one or, if none did, for the worst of all.
func (s *Sweep) verdict(rows []*Row) string {
	var warnings, failures, harms []string
	var replay string
	for _, row := range rows {
		in := func(what string, share explore.Share) string {
			prose := fmt.Sprintf("%s, in %s of %s, first with seed %d", what, text.Number(share.Count), text.Count(share.Of, "run"), share.FirstSeed)
			if len(row.Vary) > 0 {
				prose += " (" + row.Label() + ")"
			}
			return prose
		}
		for _, step := range row.Summary.Skipped() {
			warnings = append(warnings, warning(in(step.Name, step.Share)))
		}
		for _, check := range row.Summary.Failed() {
			failures = append(failures, paintedLabel(terminal.Bad, "FAIL", in(check.Name, check.Share)))
			replay = cmp.Or(replay, row.Replay(check.FirstSeed))
		}
		for _, trait := range []explore.Trait{explore.NeverRecovered, explore.LostAWrite} {
			if share := row.Summary.Shares[trait]; share.Count > 0 && !row.Summary.Judged {
				harms = append(harms, warning(in(trait.String(), share)))
			}
		}
	}
	ending := firstLines(failures)
	if len(failures) == 0 {
		worst := slices.MaxFunc(rows, func(a, b *Row) int { return cmp.Compare(headline(a).Max, headline(b).Max) })
		replay = worst.Replay(headline(worst).WorstSeed)
		scope := " in every run"
		if s.Partial() {
			scope += " so far"
		}
		ending = firstLines(harms) + passed(rows[0].Summary.Judged, len(harms) > 0, scope, usualKeys)
	}
	return firstLines(warnings) + ending + replayLine(replay)
}

// headline is the measure by which a run is called the worst: what clients felt, if there are any.
func headline(row *Row) *explore.Distribution {
	if row.Summary.Clients {
		return &row.Summary.Distributions[record.Outage]
	}
	return &row.Summary.Distributions[record.FailoverTime]
}
