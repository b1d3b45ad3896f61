package reports

import (
	"encoding/json"
	"html/template"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/postmortem"
	"github.com/sentsim/sentsim/sim/record"
)

// text gives the sections for a terminal.
func (r Replay) text() string {
	const mostEvents, widestEvidence = 20, 38
	var out strings.Builder
	for i, b := range r.blocks(mostEvents) {
		out.WriteString("\n" + terminal.Bold(b.Title) + "\n")
		writeNotes(&out, b.Notes)
		table := terminal.Table{Header: b.Head, Indent: "  ", Rows: b.Rows, Paint: func(row, _ int, cell string) string {
			if slices.Contains(b.Bad, row) {
				return terminal.Bad(cell)
			}
			return cell
		}}
		if i == 0 {
			table.Rows = wrapLastCells(b.Rows, widestEvidence)
		}
		if b.Rows != nil {
			out.WriteString(strings.Repeat("\n", min(len(b.Notes), 1)) + table.String() + strings.Repeat("\n", min(len(b.After), 1)))
		}
		writeNotes(&out, b.After)
	}
	return out.String()
}

func wrapLastCells(rows [][]string, width int) (wrapped [][]string) {
	for _, row := range rows {
		last := len(row) - 1
		for line := range strings.Lines(terminal.Wrap(row[last], strings.Repeat(" ", terminal.Width-width))) {
			wrapped, row = append(wrapped, append(row[:last:last], strings.TrimSpace(line))), make([]string, len(row))
		}
	}
	return wrapped
}

func writeNotes(out *strings.Builder, notes []note) {
	for _, n := range notes {
		prose := terminal.Hang("  "+n.Label, n.Text, terminal.Plain)
		if n.Minor {
			prose = terminal.Faint(prose)
		}
		out.WriteString(prose + "\n")
		for _, line := range n.Lines {
			out.WriteString("       " + text.Safe(line) + "\n")
		}
	}
}

const replayPage = `{{define "notes"}}{{range .}}<p{{if .Minor}} class="muted"{{end}}><b>{{.Label}}</b>{{.Text}}</p>
{{with .Lines}}<pre>{{range .}}{{.}}
{{end}}</pre>{{end}}{{end}}{{end}}
{{range .Blocks}}{{$bad := .Bad}}{{$head := .Head}}<section class="panel"><h2>{{.Title}}</h2>
{{template "notes" .Notes}}
{{if .Rows}}<div class="scroll"><table class="cards"><thead><tr>{{range .Head}}<th>{{.}}</th>{{end}}</tr></thead><tbody>
{{range $i, $row := .Rows}}<tr{{if has $bad $i}} class="bad"{{end}}>{{range $column, $cell := $row}}<td{{with and (index $row 0) (index $head $column)}} data-label="{{.}}"{{else}} class="whole"{{end}}>{{$cell}}</td>{{end}}</tr>
{{end}}</tbody></table></div>{{end}}
{{template "notes" .After}}</section>
{{end}}
{{with .Scenario}}<section class="panel"><details><summary>The scenario that replays it</summary><pre>{{.}}</pre></details></section>{{end}}`

// panels gives the sections as panels for the incident's page.
func (r *Replay) panels() (template.HTML, error) {
	const mostEvents = 1000
	if r == nil {
		return "", nil
	}
	page, err := template.New("replay").Funcs(template.FuncMap{"has": slices.Contains[[]int]}).Parse(replayPage)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = page.Execute(&out, struct {
		Blocks   []block
		Scenario string
	}{r.blocks(mostEvents), r.scenario()})
	return template.HTML(out.String()), err
}

func (r Replay) scenario() string {
	if r.Replay == nil {
		return ""
	}
	return string(r.Replay.Marshal(r.History.Clock))
}

type replayJSON struct {
	Verdict    postmortem.Verdict `json:"verdict"`
	Why        string             `json:"why,omitempty"`
	Runs       int                `json:"runs"`
	Settings   []settingJSON      `json:"settings"`
	Seed       *uint64            `json:"seed,omitempty"`
	Scenario   string             `json:"scenario,omitempty"`
	Faults     []faultJSON        `json:"faults,omitempty"`
	Assumes    []string           `json:"assumes,omitempty"`
	Events     []pairJSON         `json:"events,omitempty"`
	Prevention *preventionJSON    `json:"prevention,omitempty"`
}

type settingJSON struct {
	Name       string   `json:"name"`
	Value      string   `json:"value"`
	Min        *int64   `json:"min,omitempty"`
	Max        *int64   `json:"max,omitempty"`
	Certainty  string   `json:"certainty"`
	Configured bool     `json:"configured,omitempty"`
	Evidence   []string `json:"evidence"`
}

type faultJSON struct {
	From   int64    `json:"t_ms"`
	To     *int64   `json:"until_ms,omitempty"`
	Text   string   `json:"text"`
	Others []string `json:"others,omitempty"`
	ToTell string   `json:"to_tell_apart,omitempty"`
}

type pairJSON struct {
	Event    string      `json:"event"`
	Subject  string      `json:"subject,omitempty"`
	Real     *loggedJSON `json:"real"`
	Replayed *loggedJSON `json:"replayed"`
	Differs  bool        `json:"differs,omitempty"`
}

type loggedJSON struct {
	At   int64  `json:"t_ms"`
	Node string `json:"node"`
	Line string `json:"line,omitempty"`
}

type preventionJSON struct {
	Runs     int64        `json:"runs"`
	Same     int64        `json:"same_outcome"`
	AsItWas  remedyJSON   `json:"as_it_was"`
	Remedies []remedyJSON `json:"remedies"`
	Useless  []string     `json:"no_help"`
}

type remedyJSON struct {
	Changes     []string `json:"changes,omitempty"`
	Lines       []string `json:"lines,omitempty"`
	Helps       []string `json:"better,omitempty"`
	Costs       []string `json:"worse,omitempty"`
	Runs        int      `json:"runs"`
	Outage      int64    `json:"write_outage_ms"`
	Lost        int64    `json:"lost_writes_ms"`
	TwoWritable int64    `json:"two_writable_ms"`
	Failovers   float64  `json:"failovers"`
	Unrecovered float64  `json:"unrecovered"`
}

// MarshalJSON gives all of the report. Its times are those of the logs' History.
func (r Replay) MarshalJSON() ([]byte, error) {
	out := replayJSON{Verdict: "not-tried", Why: r.NoReplay, Runs: r.Runs, Scenario: r.scenario()}
	for _, s := range r.Settings {
		setting := settingJSON{Name: s.Name, Value: s.Value, Certainty: s.Certainty.String(), Configured: s.Configured, Evidence: []string{}}
		if s.High > 0 {
			if setting.Min = &s.Low; s.High != postmortem.NoLimit {
				setting.Max = &s.High
			}
		}
		for _, clue := range s.Evidence {
			setting.Evidence = append(setting.Evidence, clue.Text+r.placeOf(clue.Line))
		}
		out.Settings = append(out.Settings, setting)
	}
	if p := r.Replay; p != nil {
		out.Verdict, out.Why, out.Seed, out.Assumes = p.Verdict, p.Departure, p.Scenario.Seed, p.Assumes
		for _, f := range p.Faults {
			fault := faultJSON{From: f.From.Milliseconds(), Text: f.Text, Others: f.Others, ToTell: f.ToTell}
			if f.To != record.Never {
				fault.To = new(f.To.Milliseconds())
			}
			out.Faults = append(out.Faults, fault)
		}
		for _, pair := range p.Pairs {
			out.Events = append(out.Events, pairJSON{pair.Event, pair.Subject, logged(pair.Real, 0), logged(pair.Replayed, p.Origin.Milliseconds()), pair.Differs})
		}
	}
	if p := r.Prevention; p != nil {
		out.Prevention = &preventionJSON{p.Likely.Of, p.Likely.Count, remedyJSONOf(postmortem.Remedy{Figures: p.AsItWas}), []remedyJSON{}, append([]string{}, p.Useless...)}
		for _, remedy := range p.Remedies {
			out.Prevention.Remedies = append(out.Prevention.Remedies, remedyJSONOf(remedy))
		}
	}
	return json.Marshal(out)
}

func logged(entry *record.Entry, shift int64) *loggedJSON {
	if entry == nil {
		return nil
	}
	out := &loggedJSON{At: entry.At.Milliseconds() + shift, Node: entry.Node}
	if entry.Line != nil {
		out.Line = entry.Line.String()
	}
	return out
}

func remedyJSONOf(remedy postmortem.Remedy) remedyJSON {
	f := remedy.Figures
	out := remedyJSON{
		Helps: remedy.Helps, Costs: remedy.Costs, Runs: f.Runs, Outage: f.Outage.Milliseconds(), Lost: f.Lost.Milliseconds(),
		TwoWritable: f.TwoWritable.Milliseconds(), Failovers: f.Failovers, Unrecovered: f.Unrecovered,
	}
	for _, change := range remedy.Changes {
		out.Changes, out.Lines = append(out.Changes, change.Text), append(out.Lines, change.Lines...)
	}
	return out
}
