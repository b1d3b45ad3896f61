package html

import (
	"cmp"
	"html/template"
	"io"
	"slices"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// mostRows is the most replies, and the most calls of scripts, that a page lists.
const mostRows = 1000

var runTemplate = template.Must(template.New("run").Funcs(template.FuncMap{
	"micros": microsOf, "seconds": text.Seconds, "count": text.Number[int64],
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
}

type groupSummary struct {
	record.GroupResult
	HasClients bool
	OutageOpen bool // the run ended first
	Phases     []phase
	Blocker    *diagnose.Finding
}

type phase struct {
	Name, Meaning string
	From, Length  time.Duration
	Open          bool // the run ended first
}

// WriteRun writes the page of a run, whose History must have Tracks.
func WriteRun(w io.Writer, result *record.History) error {
	plan, stories := result.Plan, diagnose.ByGroup(result)
	f, err := playbackOf(result, stories)
	if err != nil {
		return err
	}
	packed, err := f.pack()
	if err != nil {
		return err
	}
	data := runPage{
		Result: result.Result, Scenario: string(plan.Scenario.Marshal(nil)), Replay: result.Replay, Unknown: result.Unknown, Playback: template.HTML(packed),
		Replies: result.Replies[:min(len(result.Replies), mostRows)], Scripts: result.Scripts[:min(len(result.Scripts), mostRows)],
	}
	for _, i := range worstFirst(result) {
		g := result.Groups[i]
		open := slices.ContainsFunc(result.Clients, func(c record.ClientResult) bool {
			return c.Group == g.Name && c.OutageOpen && c.Outage == g.Outage
		})
		data.Groups = append(data.Groups, groupSummary{g, len(plan.Groups[i].Clients) > 0, open, phasesOf(g.Failover), stories[g.Name].Blocker})
	}
	return Page{
		Kind: "run", Title: cmp.Or(plan.Scenario.Name, "scenario"), Description: plan.Scenario.Description,
		Facts: []string{result.Source(), text.Duration(result.Duration), text.Count(len(plan.Nodes), "node"), plan.Version.String()},
		Style: template.CSS(asset("run/page.css", "run/timeline.css", "run/cluster.css")),
		Script: template.JS(asset("run/data.js", "run/draw.js", "run/lanes.js", "run/arrows.js", "run/timeline.js",
			"run/cluster.js", "run/story.js", "run/player.js", "run/controls.js")),
	}.Write(w, runTemplate, data)
}

func phasesOf(f *record.Failover) []phase {
	if f == nil {
		return nil
	}
	phases := []phase{
		{Name: "detect", Length: f.Detect, Meaning: "From the fault until a sentinel marks the master down (SDOWN)"},
		{Name: "agree", Length: f.Agree, Meaning: "Until a quorum of sentinels agrees (ODOWN)"},
		{Name: "elect", Length: f.Elect, Meaning: "Until the leader that succeeds is elected"},
		{Name: "promote", Length: f.Promote, Meaning: "Until the leader sees that a replica has become master"},
	}
	if f.Recover > 0 {
		phases = append(phases, phase{Name: "recover", Length: f.Recover, Open: f.Unrecovered, Meaning: "Until the last client has written to the new master"})
	}
	from := f.Start
	for i := range phases {
		phases[i].From = from
		from += phases[i].Length
	}
	return phases
}
