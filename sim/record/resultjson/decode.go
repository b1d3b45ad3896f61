package resultjson

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"

	"github.com/sentsim/sentsim/internal/text"
)

// maxLine is the longest line that Read takes.
const maxLine = 256 << 20

// Line is a result as it was read.
type Line struct {
	*record.Result
	Origin
	Format int // 1 for a recording that does not say
	Number int
}

// Read hands each result of a file with one on each line to use. It may be gzipped. The name
// is for error messages.
func Read(name string, from io.Reader, use func(Line) error) error {
	from, err := decompressed(from)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	lines := bufio.NewScanner(text.Decode(from))
	lines.Buffer(nil, maxLine)
	number := 1
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		line, err := parse(lines.Bytes())
		if err == nil {
			line.Number = number
			err = use(line)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is longer than %d MB", name, number, maxLine>>20)
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func decompressed(from io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(from)
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" { // an error comes again with the next read
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

// ReadFile reads all results of a file with one on each line.
func ReadFile(path string) ([]*record.Result, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var results []*record.Result
	err = Read(path, file, func(line Line) error {
		results = append(results, line.Result)
		return nil
	})
	return results, err
}

func parse(line []byte) (Line, error) {
	var in struct {
		head
		outcome
		rest
	}
	in.Failovers = -1 // not seen
	err := json.Unmarshal(line, &in)
	r := &record.Result{
		Scenario: in.Scenario, Model: in.Model, Digest: in.Digest, Server: in.Server, Judged: in.Judged, Skipped: in.Skipped,
		Duration: in.Duration.duration(), Outcome: in.record(), Unsettled: in.Unsettled, Clients: convert(in.Clients, toClient),
		Steps: convert(in.Steps, toStep), Events: convert(in.Events, toEvent),
		Replies: convert(in.Replies, toReply), Scripts: convert(in.Scripts, toScript),
		Failures: convert(in.Failures, toFailure),
	}
	err = cmp.Or(err, readFlat(line, &r.Outcome))
	for _, object := range in.Groups {
		var g struct {
			group
			outcome
		}
		err = cmp.Or(err, json.Unmarshal(object, &g))
		r.Groups = append(r.Groups, record.GroupResult{Name: g.Name, Outcome: g.record()})
		err = cmp.Or(err, readFlat(object, &r.Groups[len(r.Groups)-1].Outcome))
	}
	switch {
	case in.Format > Version:
		return Line{}, fmt.Errorf("the result is in format %d, and this sentsim reads up to %d: use a newer one", in.Format, Version)
	case err != nil:
		return Line{}, fmt.Errorf("not a whole result (%w): each line must be one, as from sweep --format jsonl", err)
	case r.Failovers < 0:
		return Line{}, errors.New(`not the result of a run: it has no count of "failovers"`)
	}
	if in.Seed != nil {
		r.Seed = *in.Seed
	}
	return Line{Result: r, Origin: in.Origin, Format: max(in.Format, 1)}, nil
}

func readFlat(object []byte, o *record.Outcome) error {
	var all map[string]json.RawMessage
	err := json.Unmarshal(object, &all)
	for _, m := range flatMeasures {
		var value millis
		if raw, ok := all[m.Key()]; !ok {
			continue
		} else if bad := json.Unmarshal(raw, &value); bad != nil {
			return fmt.Errorf("%s is not a number", m.Key())
		}
		if m.SetExact(o, int64(value)); m.IsTime() {
			m.SetExact(o, int64(value.duration()))
		}
	}
	return err
}

func (o outcome) record() record.Outcome {
	out := record.Outcome{Failovers: o.Failovers, Elections: o.Elections, Writes: record.Writes(o.Writes), Unrecovered: o.Unrecovered}
	if o.Master != nil {
		out.Master = *o.Master
	}
	if f := o.Failover; f != nil {
		out.Failover = &record.Failover{
			Start: f.Start.duration(), Detect: f.Detect.duration(), Agree: f.Agree.duration(),
			Elect: f.Elect.duration(), Promote: f.Promote.duration(), Recover: f.Recover.duration(),
			Unrecovered: f.Unrecovered, From: f.From, To: f.To, Leader: f.Leader, Epoch: f.Epoch, Forced: f.Forced,
		}
	}
	return out
}

func at(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }

func toClient(c client) record.ClientResult {
	return record.ClientResult{
		Name: c.Name, Group: c.Group, Kind: c.Kind, Pinned: c.Pinned, Writes: record.Writes(c.Writes),
		Outage: c.Outage.duration(), OutageFrom: c.OutageFrom.duration(), OutageOpen: c.OutageOpen,
	}
}

func toStep(s step) record.FiredStep {
	return record.FiredStep{At: at(s.At), Until: at(s.Until), Index: s.Index, Action: scenarios.Action(s.Action), Nodes: s.Nodes, Sides: s.Sides, Text: s.Text}
}

func toEvent(e event) record.Event {
	return record.Event{At: at(e.At), Node: e.Node, Kind: sentinel.EventKind(e.Event), Subject: e.Subject, Group: e.Group}
}

func toReply(r reply) record.Reply {
	return record.Reply{At: at(r.At), Node: r.Node, Command: r.Command, Lines: r.Lines, Error: r.Error}
}

func toScript(s script) record.ScriptCall {
	return record.ScriptCall{At: at(s.At), Node: s.Node, Path: s.Path, Args: s.Args}
}

func toFailure(f failure) record.Failure {
	return record.Failure{
		Check: f.Check, Invariant: f.Invariant, Expected: f.Expected, Seen: f.Seen, At: at(f.At),
		Group: f.Group, Nodes: f.Nodes, Leading: convert(f.Leading, toEvent),
	}
}
