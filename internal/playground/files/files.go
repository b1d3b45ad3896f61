// Package files answers the playground's request to read dropped files. It is apart from the other
// requests because its readers are large: the static site loads them only when they are needed.
package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/incident"
	"github.com/sentsim/sentsim/internal/input"
	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/disk"
	"github.com/sentsim/sentsim/internal/input/logs"
	"github.com/sentsim/sentsim/internal/playground"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/record/historyfile"
)

const mostFiles = 2000

// Request holds the files of one drop. Nothing else is read, whatever they refer to.
type Request struct {
	Files []File `json:"files"`
}

// File has a name with the folders that were dropped in it, such as host1/redis.conf.
type File struct {
	Name    string `json:"name"`
	Content []byte `json:"content"`
}

// Reply is a scenario's Text, or else a Page to show with Scenarios to open.
type Reply struct {
	Kind      string     `json:"kind"` // scenario, audit, postmortem or run
	Title     string     `json:"title"`
	Text      string     `json:"text,omitempty"`
	Page      string     `json:"page,omitempty"`
	Scenarios []Scenario `json:"scenarios"`
}

// Scenario is one that a page tells of.
type Scenario struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Read tells what the files are, and does what the command for them would do.
func Read(ctx context.Context, request Request, progress playground.Progress) (*Reply, error) {
	if len(request.Files) > mostFiles {
		return nil, fmt.Errorf("that is %s, and the limit is %s; drop only those about Redis", text.Count(len(request.Files), "file"), text.Number(mostFiles))
	}
	if len(request.Files) == 1 {
		if reply, err := savedRun(ctx, request.Files[0]); !errors.Is(err, historyfile.ErrOtherFile) {
			return reply, err
		}
	}
	held := byName(request.Files)
	from := disk.Holding(held)
	args, areLogs, err := input.Arguments(from, slices.Collect(maps.Keys(held)))
	if err != nil {
		return nil, err
	}
	reply := &Reply{Title: text.List(args, 3), Scenarios: []Scenario{}}
	if areLogs {
		return reply, reply.tellIncident(ctx, from, args, progress)
	}
	in, err := input.OpenOn(from, args, nil)
	if err != nil {
		return nil, err
	}
	if _, content, isScenario := in.Scenario(); isScenario {
		reply.Kind, reply.Text = "scenario", string(content) // the editor shows any error at its line
		return reply, nil
	}
	return reply, reply.audit(ctx, in, args, progress)
}

// byName puts a file into a folder of its own if another has its name, as three hosts' sentinel.conf would.
func byName(files []File) map[string][]byte {
	held := map[string][]byte{}
	for _, file := range files {
		given := path.Clean("/" + strings.ReplaceAll(file.Name, `\`, "/"))[1:]
		name := given
		for n := 2; name == "" || held[name] != nil; n++ {
			name = path.Join(fmt.Sprint("copy", n), given)
		}
		if held[name] = file.Content; file.Content == nil {
			held[name] = []byte{}
		}
	}
	return held
}

func (r *Reply) show(kind string, write func(io.Writer) error) error {
	var page strings.Builder
	err := write(&page)
	r.Kind, r.Page = kind, page.String()
	return err
}

func (r *Reply) offer(name string, scenario []byte) {
	r.Scenarios = append(r.Scenarios, Scenario{name, string(scenario)})
}

// stoppable lets a context end the unpacking of a small file into a huge one.
type stoppable struct {
	io.Reader
	stopped func() error
}

func (s stoppable) Read(into []byte) (int, error) {
	n, err := s.Reader.Read(into)
	return n, cmp.Or(s.stopped(), err)
}

func savedRun(ctx context.Context, file File) (*Reply, error) {
	h, err := historyfile.Read(file.Name, stoppable{bytes.NewReader(file.Content), ctx.Err})
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	reply := &Reply{Title: file.Name}
	reply.offer("Its scenario", h.Plan.Scenario.Marshal(nil))
	return reply, reply.show("run", func(w io.Writer) error { return html.WriteRun(w, h) })
}

func (r *Reply) audit(ctx context.Context, in *input.Input, args []string, progress playground.Progress) error {
	imported, err := in.Import(conf.Options{})
	if err != nil {
		return err
	}
	imported.Scenario.Name = r.Title
	r.offer("The deployment", imported.Marshal())
	imported.Scenario.Steps = nil
	plan, err := imported.Scenario.Resolve()
	if err != nil {
		return err
	}
	options := audit.Options{Progress: func(p audit.Progress) { progress(float64(p.Done) / float64(max(p.Total, 1))) }}
	imported.Inform(&options)
	report := reports.Audit{
		Command: reports.Source{File: args[0]}.Command("audit", args[1:]...), Files: imported.Files,
		Assumed: imported.Assumed, Warnings: imported.Warnings, DataAssumed: imported.DataAssumed,
	}
	if report.Report, err = audit.Run(ctx, plan, options); err != nil {
		return err
	}
	for _, section := range report.Sections {
		if section.Advised != nil {
			r.offer("With the advice for "+text.List(section.Groups, 2), section.MarshalAdvised())
		}
	}
	for _, row := range report.Rows() {
		r.offer(fmt.Sprintf("Row %d: %s", row.Number, row.Failures[0]), row.Marshal())
	}
	return r.show("audit", report.WriteHTML)
}

func (r *Reply) tellIncident(ctx context.Context, from disk.Disk, args []string, progress playground.Progress) error {
	const unknown = 0 // how much is left
	all, err := logs.Read(args, logs.Options{Disk: from, Stopped: ctx.Err, Progress: func(int) { progress(unknown) }})
	if err != nil {
		return err
	}
	report := &reports.Postmortem{Logs: all}
	if len(all.Incidents) == 0 {
		var words strings.Builder
		return errors.Join(report.WriteText(&words), errors.New(strings.TrimSpace(words.String())))
	}
	if report.History, err = all.History(all.Incidents[0]); err != nil {
		return err
	}
	options := incident.Options{Disk: from}
	options.Progress = func(string, int) { progress(unknown) }
	if err := incident.Investigate(ctx, report, options); err != nil {
		return err
	}
	if replay := report.Replay.Replay; replay != nil {
		r.offer("The replay", replay.Marshal(report.History.Clock))
	}
	return r.show("postmortem", report.WriteHTML)
}
