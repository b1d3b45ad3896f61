package diagnose

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// tellOutage tells of a client's longest wait, unless it was one that nobody would notice.
func (r *run) tellOutage(g *group, client record.ClientResult) {
	n := r.node(client.Name)
	if n.Client == nil || client.Outage < time.Second {
		return
	}
	wait := interval{client.OutageFrom, client.OutageFrom + client.Outage}
	f := Finding{
		At: wait.until, Kind: Outage, Cause: FailedWrites, Group: g.name, Nodes: []string{client.Name},
		Numbers: Numbers{Waited: client.Outage},
		Text:    fmt.Sprintf("%s writes again after its longest wait, %s.", client.Name, moment(client.Outage)),
	}
	if client.OutageOpen {
		f.Text = fmt.Sprintf("%s has had no write acknowledged for the last %s of the run.", client.Name, moment(client.Outage))
	}
	failures := failuresIn(client.Spans, wait)
	for _, failure := range failures {
		f.Count += failure.Count
		f.Details = append(f.Details, failureText(failure))
	}
	if found := n.last(wait.until, record.LookedUp); found != nil && found.At > wait.from {
		f.Details = append(f.Details, fmt.Sprintf("it learned of %s from %s at %s", found.Peer, found.Text, moment(found.At)))
	}
	blame := r.blameOutage
	if client.Kind == record.Application {
		blame = r.blameApplication
	}
	if blame(g, n, client, wait, failures, &f); f.Cause != FailedWrites {
		f.merge(inferred)
	}
	r.add(f)
}

// failuresIn adds up the failed writes in a window by node and error.
func failuresIn(spans []record.WriteSpan, window interval) (sums []record.WriteSpan) {
	index := map[[2]string]int{}
	for _, span := range spans {
		if span.Fate != record.Failed || span.To < window.from || span.From > window.until {
			continue
		}
		key := [2]string{span.Node, span.Cause}
		if i, ok := index[key]; ok {
			sums[i].Count, sums[i].To = sums[i].Count+span.Count, span.To
		} else {
			index[key], sums = len(sums), append(sums, span)
		}
	}
	return sums
}

func failureText(span record.WriteSpan) string {
	text := fmt.Sprintf("%s failed (%s)", text.Count(span.Count, "write"), span.Cause)
	if span.Node != "" {
		text += " on " + span.Node
	}
	return text + " " + interval{span.From, span.To}.text()
}

// blameOutage names the client's own part in its wait: what kept it from a master that was there.
func (r *run) blameOutage(g *group, n *node, client record.ClientResult, wait interval, failures []record.WriteSpan, f *Finding) {
	term := g.terms[g.termAt(wait.until)]
	var usual record.WriteSpan // the commonest failure that it still met under that master
	for _, failure := range failures {
		if failure.To >= term.from && failure.Count >= usual.Count {
			usual = failure
		}
	}
	late := term.by != nil && wait.until-max(term.from, wait.from) > grace
	overdue := interval{max(term.from, wait.from), wait.until} // while there was a master to go to
	held := n.heldConnection(overdue)
	if why, ok := r.trouble(n.Name, g.terms[g.termAt(wait.from)].master, interval{wait.from, wait.from + n.Client.WriteEvery}); ok && !client.Pinned {
		if f.merge(why.Evidence); why.cut && !late && why.until >= wait.until-grace {
			f.Cause, f.Text = why.cause, fmt.Sprintf("%s %s was %s.", f.Text, g.terms[g.termAt(wait.from)].master, why.text)
		}
	}
	switch {
	case !late || usual.Node == term.master && usual.From-overdue.from < grace:
	case client.Pinned && cmp.Or(usual.Node, g.data[0].Name) == term.master:
	case client.Pinned:
		f.Text += fmt.Sprintf(" It is pinned to %s, and never asks the sentinels, which name %s.", cmp.Or(usual.Node, g.data[0].Name), term.master)
		f.suggest(fix{"kind", "Any kind of client but pinned asks the sentinels for the master."})
	case isErrorReply(usual.Cause) && usual.Node != term.master && usual.To-max(usual.From, term.from) > grace:
		f.Cause = MissedSwitch
		f.Text += fmt.Sprintf(" It stays with %s, whose %s does not lead it to %s, the new master.", usual.Node, usual.Cause, term.master)
		if cut, ok := r.cutOff(n.Name, term.by.node, instant(term.from)); ok {
			f.Details = append(f.Details, "it was "+cut.text+", and +switch-master is published only once")
		}
		f.suggest(fix{"subscribe", "A client that listens for +switch-master moves as soon as the sentinels do."})
		if usual.Cause == "READONLY" && n.Client.KeepOnReadOnly {
			f.suggest(fix{"on-readonly", "With reconnect, READONLY makes it connect anew, and so ask the sentinels again."})
		}
		if n.Client.Subscription.To != scenarios.NoSentinel && !n.Client.Subscription.AsksFirst {
			f.suggest(fix{"ask-on-subscribe", "With yes, it asks for the master each time that it subscribes anew, and so makes up for a missed message."})
		}
	case held != "" && held != term.master && n.Client.Subscription.Delay == 0 && n.Client.Lookup.Every == 0:
		f.Cause = NoTimeout
		f.Text += fmt.Sprintf(" %s was master from %s, but it kept waiting on its connection to %s: nothing made it give up sooner, or ask again.",
			term.master, moment(term.from), held)
		f.suggest(fix{"timeout", "A shorter one, or a subscription to +switch-master, would move it sooner."})
		if n.Client.Proxy.On {
			f.suggest(fix{"shutdown-sessions", "With yes, HAProxy closes the connection when it marks the node down."})
		}
		if n.Client.KeepOnTimeout && n.Client.Timeout != 0 {
			f.suggest(fix{"close-on-timeout", "With yes, a time-out makes it connect anew, and ask the sentinels."})
		}
	default:
		r.blameDetour(g, n, term, wait, f)
	}
	if usual.Cause == "OOM" {
		f.because(reason{cause: OutOfMemory, fix: maxMemoryFix})
	}
	refused, ok := r.refusesAny([]*node{r.node(term.master)}, n.Name, instant(wait.until), "SET", "WAIT", "INFO")
	if !ok && usual.Cause == "no master" {
		refused, ok = r.refusesAny(g.watchers, n.Name, instant(wait.until), lookupCommands...)
	}
	if ok && client.OutageOpen {
		f.Details = append(f.Details, refused.text)
		f.because(refused)
	}
}

// blameDetour explains a client that kept trying, yet did not get to the new master.
func (r *run) blameDetour(g *group, n *node, term term, wait interval, f *Finding) {
	if cut, ok := r.cutOff(n.Name, term.master, interval{term.from, wait.until}); ok {
		f.because(cut)
		f.Text += fmt.Sprintf(" It was %s.", cut.text)
		return
	}
	if known := n.last(max(term.from, wait.from)+grace, record.LookedUp); known != nil && known.Peer == term.master {
		return
	}
	f.Cause = SlowToLearn
	heard := "has not heard of that"
	if known := n.last(wait.until, record.LookedUp); known != nil && known.Peer == term.master {
		heard = "was slow to hear of that"
	}
	f.Text += fmt.Sprintf(" %s was master from %s, but it %s.", term.master, moment(term.from), heard)
	if n.Client.Proxy.On {
		f.suggest(fix{"check-every", "HAProxy takes a new master after rise good checks, this far apart. A check of a replica lasts until it times out."})
		return
	}
	var useless tally
	for _, s := range g.watchers {
		if t, ok := r.trouble(n.Name, s.Name, instant(term.from)); ok {
			useless.add(s.Name, t.text)
		} else if named := g.namedBy(s, term.from+grace); named != term.master && s.Name != term.by.node {
			useless.add(s.Name, "still naming "+named)
		}
	}
	f.Details = append(f.Details, useless.lines("no help from %s: %s")...)
	suggestQuickerLookup(n.Client, useless.reasons != nil, f)
}

func suggestQuickerLookup(c *scenarios.ClientConfig, badSentinel bool, f *Finding) {
	switch {
	case c.Subscription.Delay > 0:
		f.Details = append(f.Details, fmt.Sprintf("it asks only %s after an event, and then waits for every sound node to answer", text.Duration(c.Subscription.Delay)))
		f.suggest(fix{"timeout", "A silent sentinel or data node holds up each look-up for this long."})
	case badSentinel && c.SentinelTimeout == scenarios.MaxWait:
		f.suggest(fix{"sentinel-timeout", "Without one, it waits for ever on a sentinel that accepts the connection and is silent."})
	case c.Lookup.Every > 0:
		f.suggest(fix{"ask-every", "It learns of a new master only when it next asks."})
	default:
		f.suggest(fix{"connect-timeout", "Each try of the old master, or of a silent sentinel, costs this long."})
		if c.Reconnects && !badSentinel {
			f.suggest(fix{"max-backoff", "The wait between its reconnects grows to this."})
		}
	}
}

// heldConnection gives the node to which a client kept one connection for most of a window, if any.
func (n *node) heldConnection(window interval) string {
	opened := n.last(window.from, record.Connected, record.Disconnected, record.Started)
	if opened == nil || opened.Kind != record.Connected {
		return ""
	}
	if closed := n.lasted(opened, record.Disconnected, record.Stopped).until; closed-window.from < max(grace, (window.until-window.from)/2) {
		return ""
	}
	return opened.Peer
}

// isErrorReply tells a server's errors, such as READONLY, from a client's own, such as timeout.
func isErrorReply(cause string) bool { return cause != strings.ToLower(cause) }
