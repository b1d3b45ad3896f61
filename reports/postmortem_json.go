package reports

import (
	"io"
	"time"

	"github.com/sentsim/sentsim/internal/input/logs"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/wording"
)

// postmortemJSON is as docs/postmortem.md describes it.
type postmortemJSON struct {
	Files     []logs.File    `json:"files"`
	Configs   []string       `json:"configs,omitempty"`
	Warnings  []string       `json:"warnings,omitempty"`
	Incidents []incidentJSON `json:"incidents"`

	Incident   int              `json:"incident,omitempty"`
	Headline   string           `json:"headline,omitempty"`
	Server     string           `json:"server,omitempty"`
	Zero       string           `json:"time_zero,omitempty"`
	Master     string           `json:"master,omitempty"`
	TwoMasters *int64           `json:"two_masters_ms,omitempty"`
	Nodes      []loggedNodeJSON `json:"nodes,omitempty"`
	Failovers  []failoverJSON   `json:"failovers,omitempty"`
	Timeline   []entryJSON      `json:"timeline,omitempty"`
	Findings   []findingJSON    `json:"findings,omitempty"`
	Replay     *Replay          `json:"replay,omitempty"`
}

type incidentJSON struct {
	Group   string `json:"group"`
	Began   string `json:"began,omitempty"`
	Length  int64  `json:"length_ms"`
	Summary string `json:"summary"`
}

type loggedNodeJSON struct {
	Name        string   `json:"name"`
	Role        string   `json:"role"`
	Host        string   `json:"host,omitempty"`
	Port        int      `json:"port,omitempty"`
	ID          string   `json:"id,omitempty"`
	Files       []string `json:"files,omitempty"`
	Label       string   `json:"label,omitempty"`
	Guessed     bool     `json:"guessed,omitempty"`
	ClockOffset int64    `json:"clock_offset_ms"`
	ClockError  *int64   `json:"clock_error_ms"`
}

type failoverJSON struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Leader  string `json:"leader"`
	Epoch   int64  `json:"epoch"`
	Forced  bool   `json:"forced,omitempty"`
	Start   int64  `json:"start_ms"`
	Detect  *int64 `json:"detect_ms"`
	Agree   int64  `json:"agree_ms"`
	Elect   int64  `json:"elect_ms"`
	Promote int64  `json:"promote_ms"`
}

type entryJSON struct {
	At       int64  `json:"t_ms"`
	Time     string `json:"time,omitempty"`
	Node     string `json:"node"`
	Event    string `json:"event"`
	Subject  string `json:"subject,omitempty"`
	Text     string `json:"text"`
	Inferred bool   `json:"inferred,omitempty"`
	Line     string `json:"line"`
}

// stamp writes a time as ISO 8601 does, with no zone and with only what the logs show.
func (p *Postmortem) stamp(at time.Time) string {
	switch {
	case p.Logs.Untimed:
		return ""
	case p.Logs.NoYear:
		return at.Format("--01-02T15:04:05.000")
	}
	return at.Format("2006-01-02T15:04:05.000")
}

// WriteJSON writes all that the text has, with no list cut short.
func (p *Postmortem) WriteJSON(w io.Writer) error {
	out := postmortemJSON{Files: p.Logs.Files, Configs: p.Logs.Configs, Warnings: p.Logs.Warnings, Incidents: []incidentJSON{}}
	for i := range p.Logs.Incidents {
		in := &p.Logs.Incidents[i]
		out.Incidents = append(out.Incidents, incidentJSON{in.Group, p.stamp(in.From()), in.Length().Milliseconds(), in.Summary()})
	}
	if h := p.History; h != nil {
		out.Incident, out.Headline, out.Server, out.Zero, out.Master = p.Chosen+1, p.headline(), h.Server, p.stamp(h.Logs.Zero), h.Master
		if !h.Unknown.Masters {
			out.TwoMasters = new(h.TwoMasters.Milliseconds())
		}
		out.Nodes, out.Failovers, out.Timeline = loggedNodesJSON(h), failoversJSON(h), p.timelineJSON()
		out.Findings, out.Replay = findingsJSON(diagnose.Explain(h), h), p.Replay
	}
	return jsonEncoder(w, "").Encode(out)
}

func loggedNodesJSON(h *record.History) (nodes []loggedNodeJSON) {
	for i, n := range h.Logs.Nodes {
		node := loggedNodeJSON{
			Name: n.Name, Role: "replica", Host: n.Addr.Host, Port: n.Addr.Port, Files: n.Files, Label: n.Label, Guessed: n.Guessed, ClockOffset: n.ClockOffset.Milliseconds(),
		}
		if h.Plan.Nodes[i].Sentinel != nil {
			node.Role = "sentinel"
		} else if i == 0 {
			node.Role = "master"
		}
		if !n.ID.IsZero() {
			node.ID = n.ID.String()
		}
		if n.Files != nil && n.ClockError != record.Never {
			node.ClockError = new(n.ClockError.Milliseconds())
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func failoversJSON(h *record.History) (all []failoverJSON) {
	for _, f := range h.LoggedFailovers() {
		one := failoverJSON{f.From, f.To, f.Leader, f.Epoch, f.Forced, f.Start.Milliseconds(), nil, f.Agree.Milliseconds(), f.Elect.Milliseconds(), f.Promote.Milliseconds()}
		if f.Detect > 0 || f.Forced {
			one.Detect = new(f.Detect.Milliseconds())
		}
		all = append(all, one)
	}
	return all
}

func (p *Postmortem) timelineJSON() (all []entryJSON) {
	h := p.History
	for i := range h.Journal {
		entry := &h.Journal[i]
		at, kind := h.Logs.Zero.Add(entry.At), string(entry.Kind)
		if entry.At == 0 { // older than the incident
			at = time.UnixMilli(int64(entry.Wall)).UTC()
		}
		if entry.Event != nil {
			kind = string(entry.Event.Kind)
		}
		all = append(all, entryJSON{entry.At.Milliseconds(), p.stamp(at), entry.Node, kind, entry.Peer, wording.InFull(entry, h.Directory), entry.Inferred, entry.Line.String()})
	}
	return all
}
