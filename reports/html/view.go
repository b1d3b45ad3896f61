package html

import (
	"errors"
	"html/template"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// mostRows is the most replies, and the most calls of scripts, that a page lists.
const mostRows = 1000

// View is a run as the player shows it. Its JSON is what the script's player.show takes.
type View struct {
	Playback *playback           `json:"playback"`
	Figures  map[string][]figure `json:"figures"` // by group
	Summary  string              `json:"summary"` // HTML
	Tables   string              `json:"tables"`  // HTML
}

// ViewOf gives the View of a History, which must have Tracks.
func ViewOf(h *record.History) (*View, error) {
	stories := diagnose.ByGroup(h)
	p, err := playbackOf(h, stories)
	if err != nil {
		return nil, err
	}
	var summary, tables strings.Builder
	data, parts := resultsOf(h, stories), runTemplate()
	if err := errors.Join(parts.ExecuteTemplate(&summary, "summary", data), parts.ExecuteTemplate(&tables, "tables", data)); err != nil {
		return nil, err
	}
	figures := map[string][]figure{}
	for _, g := range data.Groups {
		figures[g.Name] = g.Figures
	}
	return &View{p, figures, text.SafeLines(summary.String()), text.SafeLines(tables.String())}, nil
}

// withPlayer parses the body of a page, which can use the parts in run/player.html and run/results.html.
func withPlayer(body string) *template.Template {
	return template.Must(template.New(body).Funcs(template.FuncMap{
		"micros": microsOf, "seconds": text.Seconds, "count": text.Number[int64], "phase": phaseName,
	}).Parse(join(templates, "run/player.html", "run/results.html", body)))
}

// playerScript defines mountPlayer, and starts nothing.
func playerScript() template.JS {
	return template.JS(asset("run/data.js", "run/draw.js", "run/lanes.js", "run/arrows.js", "run/timeline.js", "run/routes.js", "run/cluster.js",
		"run/story.js", "run/log.js", "run/player.js", "run/address.js", "run/pointer.js", "run/controls.js"))
}

func playerStyle() template.CSS {
	return template.CSS(asset("run/page.css", "run/timeline.css", "run/cluster.css"))
}

// results is what the summary and the tables are made from.
type results struct {
	Result  *record.Result
	Groups  []groupSummary // worst first
	Replies []record.Reply
	Scripts []record.ScriptCall
	Unknown record.Unknown
}

type groupSummary struct {
	record.GroupResult
	HasClients bool
	OutageOpen bool // the run ended first
	Phases     []record.Phase
	Blocker    *diagnose.Finding
	Figures    []figure
}

func resultsOf(h *record.History, stories map[string]*diagnose.Story) results {
	r := results{
		Result: h.Result, Unknown: h.Unknown,
		Replies: h.Replies[:min(len(h.Replies), mostRows)], Scripts: h.Scripts[:min(len(h.Scripts), mostRows)],
	}
	for _, i := range h.WorstFirst() {
		g := h.Groups[i]
		open := slices.ContainsFunc(h.Clients, func(c record.ClientResult) bool {
			return c.Group == g.Name && c.OutageOpen && c.Outage == g.Outage
		})
		hasClients := len(h.Plan.Groups[i].Clients) > 0 || g.Writes != record.Writes{}
		summary := groupSummary{GroupResult: g, HasClients: hasClients, OutageOpen: open, Phases: phasesOf(g.Failover), Blocker: stories[g.Name].Blocker}
		summary.Figures = summary.figures(h.Unknown)
		r.Groups = append(r.Groups, summary)
	}
	return r
}

func phasesOf(f *record.Failover) []record.Phase {
	if f == nil {
		return nil
	}
	phases := f.Phases()
	return slices.DeleteFunc(phases[:], func(p record.Phase) bool { return p.Measure == record.Recover && p.Length == 0 })
}

// phaseName is one word, which also names the phase's style.
func phaseName(p record.Phase) string { return strings.TrimSuffix(p.Measure.Key(), "_ms") }
