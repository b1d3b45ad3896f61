package html

import (
	"cmp"
	"html/template"
	"io"
	"sync"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

var runTemplate = sync.OnceValue(func() *template.Template { return withPlayer("run/page.html") })

type runPage struct {
	results
	Scenario string
	Replay   string
	Playback template.HTML
	Incident *Incident
}

func runScript() template.JS { return playerScript() + template.JS(asset("run/page.js")) }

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
	data := runPage{resultsOf(h, stories), string(plan.Scenario.Marshal(nil)), h.Replay, template.HTML(playback), incident}
	page := Page{
		Kind: "run", Title: cmp.Or(plan.Scenario.Name, "scenario"), Description: plan.Scenario.Description,
		Facts:  []string{h.Source(), text.Duration(h.Duration), text.Count(len(plan.Nodes), "node"), plan.Version.String()},
		Style:  playerStyle(),
		Script: runScript(),
	}
	if incident != nil {
		page.Kind, page.Description, page.Facts = "postmortem", incident.Headline, []string{"logs of " + h.Server, text.Duration(h.Duration.Round(time.Second))}
	}
	return page.Write(w, runTemplate(), data)
}
