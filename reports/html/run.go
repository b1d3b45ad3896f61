package html

import (
	"cmp"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// mostRows is the most replies, and the most calls of scripts, that a page lists.
const mostRows = 1000

var runTemplate = template.Must(template.New("run").Funcs(template.FuncMap{
	"micros": microsOf, "seconds": text.Seconds, "count": text.Number[int64], "phase": phaseName,
}).Parse(asset("run/page.html")))

type runPage struct {
	Result   *record.Result
	Groups   []groupSummary // worst first
	Replies  []record.Reply
	Scripts  []record.ScriptCall
	Scenario string
	Replay   string
	Unknown  record.Unknown
	Playback template.HTML
	Incident *Incident
}

type groupSummary struct {
	record.GroupResult
	HasClients bool
	OutageOpen bool // the run ended first
	Phases     []record.Phase
	Blocker    *diagnose.Finding
}

func runScript() template.JS {
	return template.JS(asset("run/data.js", "run/draw.js", "run/lanes.js", "run/arrows.js", "run/timeline.js",
		"run/cluster.js", "run/story.js", "run/player.js", "run/controls.js"))
}

// Incident is what the page of a History from logs says before its timeline.
type Incident struct {
	Panels   template.HTML // of the replay, which come after the timeline
	Headline string
	Facts    [][2]string // a topic, and what is known of it
	Nodes    [][]string  // the rows of a table
	Notes    []string
}

// WriteRun writes the page of a run, whose History must have Tracks.
func WriteRun(w io.Writer, h *record.History) error { return writeRun(w, h, nil) }

// WriteIncident writes the page of a History from logs.
func WriteIncident(w io.Writer, h *record.History, incident Incident) error {
	return writeRun(w, h, &incident)
}

func writeRun(w io.Writer, h *record.History, incident *Incident) error {
	plan, stories := h.Plan, diagnose.ByGroup(h)
	f, err := playbackOf(h, stories)
	if err != nil {
		return err
	}
	playback, err := f.pack()
	if err != nil {
		return err
	}
	data := runPage{
		Result: h.Result, Scenario: string(plan.Scenario.Marshal(nil)), Replay: h.Replay, Unknown: h.Unknown, Playback: template.HTML(playback),
		Incident: incident, Replies: h.Replies[:min(len(h.Replies), mostRows)], Scripts: h.Scripts[:min(len(h.Scripts), mostRows)],
	}
	for _, i := range h.WorstFirst() {
		g := h.Groups[i]
		open := slices.ContainsFunc(h.Clients, func(c record.ClientResult) bool {
			return c.Group == g.Name && c.OutageOpen && c.Outage == g.Outage
		})
		data.Groups = append(data.Groups, groupSummary{g, len(plan.Groups[i].Clients) > 0 || g.Writes != record.Writes{}, open, phasesOf(g.Failover), stories[g.Name].Blocker})
	}
	page := Page{
		Kind: "run", Title: cmp.Or(plan.Scenario.Name, "scenario"), Description: plan.Scenario.Description,
		Facts:  []string{h.Source(), text.Duration(h.Duration), text.Count(len(plan.Nodes), "node"), plan.Version.String()},
		Style:  template.CSS(asset("run/page.css", "run/timeline.css", "run/cluster.css")),
		Script: runScript(),
	}
	if incident != nil {
		page.Kind, page.Description, page.Facts = "postmortem", incident.Headline, []string{"logs of " + h.Server, text.Duration(h.Duration.Round(time.Second))}
	}
	return page.Write(w, runTemplate, data)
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
