package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/record"
)

const mostCommands = 3

// lostCommands names the first commands in a span of a real application's lost writes.
func lostCommands(client record.ClientResult, span record.WriteSpan) string {
	var texts []string
	for _, c := range client.Commands {
		if c.Harm == record.WriteLost && c.Node == span.Node && c.At >= span.From && c.At <= span.To && len(texts) < mostCommands {
			texts = append(texts, c.Text)
		}
	}
	if len(texts) == 0 {
		return ""
	}
	if span.Count > int64(len(texts)) {
		texts = append(texts, "...")
	}
	return " (" + strings.Join(texts, ", ") + ")"
}

// tellHarms tells of a real application's repeated writes and stale reads: one finding for each node and cause.
func (r *run) tellHarms(g *group, client record.ClientResult) {
	var findings []Finding
	for _, c := range client.Commands {
		if c.Earlier == nil {
			continue
		}
		f := r.harmOf(client.Name, c)
		i := slices.IndexFunc(findings, func(told Finding) bool { return told.Cause == f.Cause && told.Nodes[1] == c.Node })
		if i < 0 {
			f.At, f.Group, f.Nodes = c.At, g.name, []string{client.Name, c.Node}
			i, findings = len(findings), append(findings, f)
		}
		if findings[i].Count++; findings[i].Count <= mostCommands {
			findings[i].Details = append(findings[i].Details, fmt.Sprintf("%s at %s: %s", c.Text, moment(c.At), c.Why()))
		}
	}
	for _, f := range findings {
		if f.Kind == Twice {
			f.Text = fmt.Sprintf("Applied twice: %s of %s. %s", text.Count(f.Count, "write"), client.Name, f.Text)
		} else if client.StaleReads > record.MaxCommands {
			f.Text = fmt.Sprintf("Stale: at least %s of %s on %s. %s", text.Count(f.Count, "read"), client.Name, f.Nodes[1], f.Text)
		} else {
			f.Text = fmt.Sprintf("Stale: %s of %s on %s. %s", text.Count(f.Count, "read"), client.Name, f.Nodes[1], f.Text)
		}
		r.add(f)
	}
}

func (r *run) harmOf(client string, c record.Command) Finding {
	first, since := c.Earlier, interval{min(c.Earlier.At, c.At) - 1, c.At}
	switch {
	case c.Harm == record.WriteRepeated:
		f := Finding{Kind: Twice, Cause: LostReply, Evidence: inferred, Text: "The connection ended before the reply came, and the same command was sent again."}
		if why, ok := r.trouble(client, first.Node, since); ok {
			f.Details = []string{first.Node + ": " + why.text}
			f.merge(why.Evidence)
		}
		return f
	case first.Lost:
		return Finding{Kind: Stale, Cause: AfterLoss, Text: "They missed writes that are lost."}
	}
	f := Finding{Kind: Stale, Cause: ReplicaLag, Text: fmt.Sprintf("It had not yet received the writes from %s.", first.Node)}
	if r.node(c.Node).follows(c.At) == "" {
		f.Cause, f.Text = StaleMaster, fmt.Sprintf("It was a master itself, while the writes went to %s.", first.Node)
	} else if why, ok := r.trouble(c.Node, first.Node, since); ok {
		f.Details = []string{first.Node + ": " + why.text}
		f.merge(why.Evidence)
	}
	return f
}

// blameApplication divides a real application's wait between the cluster and the application. It suggests
// no client setting, as the library's own are not known.
func (r *run) blameApplication(g *group, n *node, _ record.ClientResult, wait interval, failures []record.WriteSpan, f *Finding) {
	before, term := g.terms[g.termAt(wait.from)].master, g.terms[g.termAt(wait.until)]
	if why, ok := r.trouble(n.Name, before, interval{wait.from, wait.from + grace}); ok {
		f.Details = append(f.Details, before+": "+why.text)
		f.merge(why.Evidence)
	}
	if refused, ok := r.turnedAway(term.master, n.Name, instant(wait.until), r.refusedCommands(term.master, n.Name)...); ok {
		f.Details = append(f.Details, term.master+" is "+refused.text)
		f.because(refused)
		return
	}
	overdue := interval{max(term.from, wait.from), wait.until}
	met := func(is func(record.WriteSpan) bool) bool {
		return slices.ContainsFunc(failures, func(s record.WriteSpan) bool { return s.To > overdue.from+grace && is(s) })
	}
	cut, cutOff := r.cutOff(n.Name, term.master, overdue)
	_, troubled := r.trouble(n.Name, term.master, overdue)
	switch {
	case term.by == nil || overdue.until-overdue.from <= grace:
	case cutOff:
		f.because(cut)
		f.Text += fmt.Sprintf(" It was %s.", cut.text)
	case troubled || met(func(s record.WriteSpan) bool { return s.Node == term.master }):
	case met(func(s record.WriteSpan) bool { return isErrorReply(s.Cause) }):
		f.Cause = MissedSwitch
		f.Text += fmt.Sprintf(" %s was master from %s, but it went on writing to another node, whose errors did not make it ask the sentinels.", term.master, moment(term.from))
	default:
		f.Cause = SlowToLearn
		f.Text += fmt.Sprintf(" %s was master from %s, so %s of the wait is the application's own: see its time-outs and its pauses between tries.",
			term.master, moment(term.from), moment(overdue.until-overdue.from))
	}
}

// refusedCommands are all that a server has refused an application, whose commands can be any.
func (r *run) refusedCommands(server, client string) (commands []string) {
	for _, x := range r.refusals[[2]string{server, client}] {
		commands = append(commands, x.Command)
	}
	return commands
}
