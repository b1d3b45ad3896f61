package resultjson

import (
	"encoding/json"
	"io"

	"github.com/sentsim/sentsim/sim/record"
)

// Options say how to write a result.
type Options struct {
	Origin
	Needless int64 // the number of needless failovers
	Events   bool  // write the events and the steps too
	Indent   bool  // on many lines, for people
}

// Write writes a result as one object and a line feed.
func Write(w io.Writer, r *record.Result, options Options) error {
	out := result{
		Scenario: r.Scenario, Digest: r.Digest, Server: r.Server, outcome: fromOutcome(r.Outcome),
		Passed: r.Passed(), Failures: convert(r.Failures, fromFailure), Unsettled: r.Unsettled,
		Groups: convert(r.Groups, fromGroup), Clients: convert(r.Clients, fromClient),
		Replies: convert(r.Replies, fromReply), Scripts: convert(r.Scripts, fromScript),
		Duration: toMillis(r.Duration), Model: r.Model, Format: Version, Origin: options.Origin, Needless: options.Needless,
	}
	if r.Server == "" {
		out.Seed = &r.Seed
	}
	if options.Events {
		out.Steps, out.Events = convert(r.Steps, fromStep), convert(r.Events, fromEvent)
		if out.Events == nil {
			out.Events = []event{}
		}
		if len(r.Groups) <= 1 {
			for i := range out.Events {
				out.Events[i].Group = ""
			}
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if options.Indent {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(&out)
}

func fromOutcome(o record.Outcome) outcome {
	out := outcome{
		Failovers: o.Failovers, Elections: o.Elections, Writes: writes(o.Writes),
		Rounds: o.Rounds, SplitVotes: o.SplitVotes, Outage: toMillis(o.Outage),
		TwoMasters: toMillis(o.TwoMasters), TwoWritable: toMillis(o.TwoWritable), NoMaster: toMillis(o.NoMaster),
	}
	if master := o.Master; master != "" {
		out.Master = &master
	}
	if f := o.Failover; f != nil {
		out.Failover = &failover{
			Start: toMillis(f.Start), Time: toMillis(f.Time()), Detect: toMillis(f.Detect), Agree: toMillis(f.Agree),
			Elect: toMillis(f.Elect), Promote: toMillis(f.Promote), Recover: toMillis(f.Recover),
			Unrecovered: f.Unrecovered, From: f.From, To: f.To, Leader: f.Leader, Epoch: f.Epoch, Forced: f.Forced,
		}
	}
	return out
}

func fromGroup(g record.GroupResult) group { return group{g.Name, fromOutcome(g.Outcome)} }

func fromClient(c record.ClientResult) client {
	return client{c.Name, c.Group, c.Kind, c.Pinned, writes(c.Writes), toMillis(c.Outage), toMillis(c.OutageFrom), c.OutageOpen}
}

func fromStep(s record.FiredStep) step {
	return step{s.At.Milliseconds(), s.Until.Milliseconds(), s.Index, string(s.Action), s.Nodes, s.Sides, s.Text}
}

func fromEvent(e record.Event) event {
	return event{e.At.Milliseconds(), e.Node, string(e.Kind), e.Subject, e.Group}
}

func fromReply(r record.Reply) reply {
	return reply{r.At.Milliseconds(), r.Node, r.Command, append([]string{}, r.Lines...), r.Error}
}

func fromScript(s record.ScriptCall) script {
	return script{s.At.Milliseconds(), s.Node, s.Path, s.Args}
}

func fromFailure(f record.Failure) failure {
	return failure{f.Check, f.Invariant, f.Expected, f.Seen, f.At.Milliseconds(), f.Group, f.Nodes, convert(f.Leading, fromEvent)}
}
