package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/input/logs"
	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/wording"
)

// Postmortem is what a set of logs shows of one incident.
type Postmortem struct {
	Logs    *logs.Logs
	Chosen  int             // in Logs.Incidents
	History *record.History // nil to list the incidents alone
	Replay  *Replay         // may be nil
}

// The most rows of the lists in a postmortem's text. Its JSON has them all.
const (
	mostIncidents   = 10
	mostTimelineRow = 40
	mostCited       = 4
)

// WriteText writes the answer first, then who is who, the timeline, the findings and what was read.
func (p *Postmortem) WriteText(w io.Writer) error {
	var out strings.Builder
	section := func(title, body string) {
		if body != "" {
			out.WriteString("\n" + terminal.Bold(title) + "\n" + body)
		}
	}
	if h := p.History; h == nil {
		out.WriteString(p.incidentList(len(p.Logs.Incidents)))
	} else {
		story := diagnose.Explain(h)
		out.WriteString(terminal.Bold(terminal.Wrap(p.headline(), "")) + "\n\n")
		for _, fact := range append(p.facts(story), p.Replay.facts()...) {
			out.WriteString(hang(fmt.Sprintf("  %-14s", fact[0]), fact[1]) + "\n")
		}
		section("Who is who", p.nodeTable().String()+wrapped(p.clockNotes()))
		section("Timeline", p.timeline())
		section("What happened, and why", storyText(story, h))
		if p.Replay != nil {
			out.WriteString(p.Replay.text())
		}
		if len(p.Logs.Incidents) > 1 {
			section("All incidents", p.incidentList(mostIncidents))
		}
	}
	section("What was read", wrapped(p.reading()))
	_, err := io.WriteString(w, out.String())
	return err
}

func wrapped(paragraphs []string) (all string) {
	for _, paragraph := range paragraphs {
		all += terminal.Wrap(paragraph, "  ") + "\n"
	}
	return all
}

// date writes a time as Redis does, to the second.
func (p *Postmortem) date(at time.Time) string {
	switch {
	case p.Logs.Untimed:
		return "no times"
	case p.Logs.NoYear:
		return at.Format("02 Jan 15:04:05")
	}
	return at.Format("02 Jan 2006 15:04:05")
}

func (p *Postmortem) node(name string) *record.LoggedNode {
	i, _ := p.History.Plan.Index(name)
	return &p.History.Logs.Nodes[i]
}

// withAddress writes "m1 (10.0.0.1:6379)".
func (p *Postmortem) withAddress(name string) string {
	if addr := addressText(p.node(name).Addr); addr != "" {
		return name + " (" + addr + ")"
	}
	return name
}

// addressText leaves out what is not known, and the domain of a long name.
func addressText(addr sentinel.Addr) string {
	if len(addr.Host) > 30 && strings.Contains(addr.Host, ".") {
		addr.Host, _, _ = strings.Cut(addr.Host, ".")
	}
	if addr.Port == 0 {
		return addr.Host
	}
	return addr.String()
}

func (p *Postmortem) headline() string {
	h, incident := p.History, &p.Logs.Incidents[p.Chosen]
	what, failovers := incident.Summary(), h.LoggedFailovers()
	switch master := p.withAddress(h.Master); {
	case len(failovers) == 1 && failovers[0].Forced:
		what = fmt.Sprintf("%s was replaced by %s, on command", p.withAddress(failovers[0].From), master)
	case len(failovers) == 1:
		what = fmt.Sprintf("%s was replaced by %s", p.withAddress(failovers[0].From), master)
	case len(failovers) > 1:
		var between []string
		for _, f := range failovers[:len(failovers)-1] {
			between = append(between, f.To)
		}
		what = fmt.Sprintf("%d failovers, from %s by way of %s to %s", len(failovers), p.withAddress(failovers[0].From), text.List(between, 3), master)
	case h.Elections > 0 || slices.ContainsFunc(h.Events, func(e record.Event) bool { return e.Kind == sentinel.SDown && e.Subject == h.Master }):
		what = fmt.Sprintf("%s was marked down, and these logs show no failover", master)
	}
	return fmt.Sprintf("%s, %s: %s.", cmp.Or(incident.Group, "No master name"), p.date(h.Logs.Zero.Add(h.Logs.Began)), what)
}

func marked(prose string, certainty diagnose.Certainty) string {
	return fmt.Sprintf("%s [%s]", strings.TrimSuffix(prose, "."), certainty)
}

// facts are the answers that an operator wants first, each after a word or two.
func (p *Postmortem) facts(story *diagnose.Story) (facts [][2]string) {
	h := p.History
	say := func(topic, answer string) {
		if !slices.ContainsFunc(facts, func(fact [2]string) bool { return fact[0] == topic && topic != "mind" }) {
			facts = append(facts, [2]string{topic, answer})
		}
	}
	var missing, tilted []string
	var restart *diagnose.Finding // the cause, if nothing else is: the first that has one itself
	for _, warning := range p.Logs.Warnings {
		say("mind", warning)
	}
	for _, f := range story.Findings {
		switch {
		case f.Kind == diagnose.Detection && len(f.Details) > 0:
			say("cause", marked(f.Details[0], f.Certainty))
		case f.Cause == diagnose.Forced && f.Kind == diagnose.Election:
			say("cause", marked("SENTINEL FAILOVER was sent to "+f.Nodes[0], f.Certainty))
		case f.Kind == diagnose.Sync && f.Cause == diagnose.ClaimsReplica, f.Kind == diagnose.Sync && f.Cause == diagnose.Gone && h.Failovers == 0:
			say("replicas", marked(f.Text, f.Certainty))
		case f.Kind == diagnose.Timing:
			say("failover", marked(p.failoverText(), f.Certainty))
		case f.Kind == diagnose.Tilt:
			tilted = append(tilted, fmt.Sprintf("%s from %s", f.Nodes[0], h.Clock(f.At)))
		case f.Kind == diagnose.Membership && h.Elections+h.Failovers == 0:
			say("others", marked(f.Text, f.Certainty))
		case f.Kind == diagnose.Agreement && f.Cause == diagnose.Tilted && story.Blocker == nil:
			say("delay", marked("the quorum waited "+text.ShortSeconds(f.Waited)+" for sentinels in TILT", f.Certainty))
		case f.Kind == diagnose.Repeat:
			say("again", marked(f.Text, f.Certainty))
		case f.Kind == diagnose.NoFailover:
			_, why, _ := strings.Cut(f.Text, ": ")
			say("no failover", marked(why, f.Certainty))
		case f.Kind == diagnose.Masters:
			say("two masters", marked(fmt.Sprintf("%s for at least %s", text.Names(f.Nodes), text.ShortSeconds(h.TwoMasters)), f.Certainty))
		case f.Kind == diagnose.Loss:
			say("data", marked(f.Text, f.Certainty))
		case f.Kind == diagnose.Step:
			say("cause", marked(f.Text, f.Certainty))
		case f.Kind == diagnose.Restart && h.Elections+h.Failovers == 0:
			if restart == nil || restart.Cause == "" && f.Cause != "" {
				restart = &f
			}
		case f.Cause != "" && (f.Kind == diagnose.Election || f.Kind == diagnose.Selection || f.Kind == diagnose.Promotion || f.Kind == diagnose.Agreement) &&
			f.Cause != diagnose.Overtaken && story.Blocker == nil:
			say("delay", marked(f.Text, f.Certainty))
		}
		if f.Missing != "" && f.Certainty != diagnose.Seen && f.Kind != diagnose.Selection && !slices.Contains(missing, f.Missing) && (f.Certainty == diagnose.Unknown || f.Kind == diagnose.Promotion) {
			missing = append(missing, f.Missing)
		}
	}
	if restart != nil {
		say("cause", marked(restart.Text, restart.Certainty))
	}
	if tilted != nil {
		say("TILT", marked(text.List(tilted, 3)+": for 30s a sentinel then judges nobody", diagnose.Seen))
	}
	if h.Failovers > 0 {
		say("two masters", p.noTwoMasters())
	}
	order := []string{"mind", "cause", "replicas", "others", "TILT", "failover", "delay", "again", "no failover", "two masters", "data"}
	slices.SortStableFunc(facts, func(a, b [2]string) int { return slices.Index(order, a[0]) - slices.Index(order, b[0]) })
	if missing != nil {
		say("to know more", "get "+strings.Join(missing[:min(3, len(missing))], "; "))
	}
	if count := len(p.Logs.Incidents); count > 1 {
		say("also", fmt.Sprintf("these logs hold %s, listed below. This is number %d, worst first", text.Count(count, "incident"), p.Chosen+1))
	}
	return facts
}

// noTwoMasters is for logs that show no time with two masters. That says little of an old master which ran on or came back.
func (p *Postmortem) noTwoMasters() string {
	h := p.History
	for _, fo := range h.LoggedFailovers() {
		back := slices.ContainsFunc(h.Events, func(e record.Event) bool {
			return e.Kind == sentinel.SDownOver && e.Subject == fo.From && e.At > fo.Marks[len(fo.Marks)-1].At
		})
		if (back || fo.Forced) && !h.HasLog(fo.From) {
			return marked(fmt.Sprintf("%s ran after the failover, and no line shows in which role. Its own log would", fo.From), diagnose.Unknown)
		}
	}
	return "none that these logs show"
}

func (p *Postmortem) failoverText() string {
	fo := p.History.LoggedFailovers()[0]
	took := text.ShortSeconds(fo.Time())
	switch {
	case fo.Forced:
		return took + " from the command to the promotion"
	case fo.Detect == 0:
		took = "down-after-milliseconds, and then " + took
	case !fo.Exact:
		took = "about " + took
	}
	return took + ": " + diagnose.PhasesText(&fo.Failover)
}

func (p *Postmortem) nodeTable() *terminal.Table {
	h := p.History
	table := &terminal.Table{Indent: "  "}
	for i, n := range h.Logs.Nodes {
		role, addr, files := "replica", addressText(n.Addr), "no log"
		switch planned := &h.Plan.Nodes[i]; {
		case planned.Sentinel != nil && n.Files == nil && n.ID.IsZero() && addr == "" && len(h.Events) == 0:
			continue // only the plan needs it
		case planned.Sentinel != nil:
			if role = "sentinel"; !n.ID.IsZero() {
				role += " " + n.ID.String()[:8]
			}
		case i == 0 && n.Name == h.Master:
			role = "master"
		case i == 0:
			role = "old master"
		case n.Name == h.Master:
			role = "new master"
		}
		if n.Files != nil {
			files = text.List(n.Files, 2)
		}
		if n.Label != "" {
			files += " (" + terminal.Clip(n.Label, 40) + ")"
		}
		if n.Guessed {
			files += ", which may be another node's"
		}
		table.Add(n.Name, role, cmp.Or(addr, "address unknown"), files)
	}
	return table
}

// clockNotes say how the nodes' clocks were set against each other.
func (p *Postmortem) clockNotes() (notes []string) {
	var agreeing, untied []string
	var worst time.Duration
	for _, n := range p.History.Logs.Nodes {
		switch {
		case n.Files == nil || p.Logs.Untimed:
		case n.ClockOffset != 0:
			notes = append(notes, offsetText(n))
		case n.ClockError == record.Never:
			untied = append(untied, n.Name)
		default:
			agreeing, worst = append(agreeing, n.Name), max(worst, n.ClockError)
		}
	}
	if len(agreeing) > 1 {
		notes = slices.Insert(notes, 0, fmt.Sprintf("Times are by the clocks of %s, which agree within %s.", text.Names(agreeing), text.ShortSeconds(worst)))
	} else if len(agreeing) == 1 && len(notes)+len(untied) > 0 {
		notes = slices.Insert(notes, 0, fmt.Sprintf("Times are by the clock of %s.", agreeing[0]))
	}
	if untied != nil {
		notes = append(notes, fmt.Sprintf("The times of %s are taken as written: no question and answer ties them to the others.", text.Names(untied)))
	}
	if notes == nil {
		return nil
	}
	return []string{strings.Join(notes, " ")}
}

func offsetText(n record.LoggedNode) string {
	way := map[bool]string{true: "ahead", false: "behind"}[n.ClockOffset > 0]
	zone := n.ClockOffset.Round(15 * time.Minute)
	if (n.ClockOffset - zone).Abs() > 5*time.Minute {
		zone = 0
	}
	note := fmt.Sprintf("That of %s is %s %s", n.Name, text.Duration(n.ClockOffset.Abs()), way)
	if zone == n.ClockOffset {
		note += " (another time zone)"
	} else if zone != 0 {
		note += fmt.Sprintf(" (%s of it another time zone)", text.Duration(zone.Abs()))
	}
	if n.ClockError == record.Never {
		return note + ", roughly."
	}
	return note + ", give or take " + text.ShortSeconds(n.ClockError) + "."
}

// timeline merges the key moments of all logs.
func (p *Postmortem) timeline() string {
	h := p.History
	moments := slices.DeleteFunc(wording.Moments(h, wording.Minor), func(m wording.Moment) bool {
		settling := m.At < h.Logs.Began && m.Kind != record.Stopped && m.Kind != record.LinkDown && m.Kind != record.SyncRefused
		return m.At == 0 || settling || m.Inferred && (m.Event == nil && m.Kind != record.ClockStepped || m.Event != nil && m.Event.Kind != sentinel.PromotedReplica)
	})
	table := terminal.Table{Align: "r", Indent: "  "}
	for i, m := range moments {
		const tail = 8
		if skipped := len(moments) - mostTimelineRow; skipped > 1 && i >= mostTimelineRow-tail && i < len(moments)-tail {
			if i == mostTimelineRow-tail {
				table.Add("...", "", text.Number(skipped)+" more; --format json and --html have them all")
			}
			continue
		}
		what := terminal.Clip(wording.Words(m.Entry), 60) + wording.Tag(m.Entry)
		if m.Inferred {
			what = wording.Words(m.Entry) + " [inferred]"
		}
		table.Add(h.Clock(m.At), text.List(m.Nodes, 3), what, shortLine(h, *m.Line))
	}
	return table.String()
}

func (p *Postmortem) incidentList(most int) string {
	all := p.Logs.Incidents
	if len(all) == 0 {
		return "No incident: in these lines nobody is marked down, elected or restarted.\n"
	}
	table := terminal.Table{Header: []string{"", "began", "lasted", "group", "what"}, Align: "rlr", Indent: "  "}
	for i := range all[:min(most, len(all))] {
		in := &all[i]
		table.Add(fmt.Sprint(i+1), p.date(in.From()), text.Duration(in.Length().Round(time.Second)), in.Group, in.Summary())
	}
	hint := "Worst first. Pick one with --incident N, or a range of time with --from and --until."
	if len(all) > most {
		hint += fmt.Sprintf(" --list shows all %s.", text.Number(len(all)))
	}
	return table.String() + terminal.Wrap(hint, "  ") + "\n"
}

// reading says how many lines were used and skipped.
func (p *Postmortem) reading() []string {
	var total logs.File
	var unused, reversed []string
	for _, f := range p.Logs.Files {
		total.Used, total.Routine, total.Other = total.Used+f.Used, total.Routine+f.Routine, total.Other+f.Other
		if f.Used == 0 {
			unused = append(unused, f.Name)
		} else if f.NewestFirst {
			reversed = append(reversed, f.Name)
		}
	}
	said := fmt.Sprintf("%s in %s: %s used, %s skipped (%s routine, %s not recognized).",
		text.Count(total.Used+total.Routine+total.Other, "line"), text.Count(len(p.Logs.Files), "file"),
		text.Number(total.Used), text.Number(total.Routine+total.Other), text.Number(total.Routine), text.Number(total.Other))
	if unused != nil {
		said += " Nothing was used of " + text.List(unused, 5) + "."
	}
	if reversed != nil {
		said += " Newest first: " + text.List(reversed, 5) + "."
	}
	if p.Logs.Untimed {
		said += " The lines have no times, so they are numbered."
	}
	if p.History == nil {
		return append([]string{said}, p.Logs.Warnings...)
	}
	return []string{said + " They are of " + p.History.Server + "."}
}
