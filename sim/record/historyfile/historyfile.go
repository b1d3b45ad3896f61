// Package historyfile saves a History and opens it again. A file is one JSON object, gzipped. Its
// fields are those of the record package's types, so to rename one of those is to change the format.
package historyfile

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// Version is that of the format. It rises when a field goes or changes its meaning, not when one is added.
const Version = 1

// mostBytes is the most that a file may unpack to.
const mostBytes = 1 << 30

// opening is how every file begins, once it is unpacked.
const opening = `{"sentsim_history":`

// ErrOtherFile is for a file that does not even begin as a history does.
var ErrOtherFile = errors.New("not a history")

type file struct {
	Version int             `json:"sentsim_history"`
	Plan    *scenarios.Plan `json:"scenario"`
	History *record.History `json:"history"`
}

// Write saves a History, less its passwords.
func Write(w io.Writer, h *record.History) error {
	var plan scenarios.Plan // as the file will give it
	if err := plan.UnmarshalText(h.Plan.Scenario.Marshal(nil)); err != nil {
		return err
	}
	labels := map[secret]string{}
	for i, node := range h.Plan.Nodes {
		if node.Data != nil {
			labels[secret{"", node.Data.RequirePass}] = plan.Nodes[i].Data.RequirePass
			for command, name := range node.Data.Renames {
				labels[secret{command, name}] = plan.Nodes[i].Data.Renames[command]
			}
		}
	}
	saved, result := *h, *h.Result
	saved.Initial, saved.Final = withoutSecrets(h.Initial, labels), withoutSecrets(h.Final, labels)
	// The scenario gives the plan, and the journal the events.
	saved.Plan, saved.Result, result.Events = nil, &result, nil
	content, err := json.Marshal(file{Version, h.Plan, &saved})
	if err != nil {
		return err
	} else if len(content) > mostBytes {
		return fmt.Errorf("the history takes more than %d MB: shorten the run", mostBytes>>20)
	}
	zipper := gzip.NewWriter(w)
	_, err = zipper.Write(content)
	return errors.Join(err, zipper.Close())
}

// secret is the new name of a command or, with no command, a password.
type secret struct{ command, text string }

// withoutSecrets gives each password that a sentinel uses the label that it has in the scenario, if a
// data node wants it. The names of renamed commands are secrets too.
func withoutSecrets(states []record.NodeState, labels map[secret]string) []record.NodeState {
	states = slices.Clone(states)
	for i, state := range states {
		if state.Sentinel == nil {
			continue
		}
		view := *state.Sentinel
		states[i].Sentinel, view.Groups = &view, slices.Clone(view.Groups)
		for j := range view.Groups {
			g := &view.Groups[j]
			if g.Auth.Password != "" {
				g.Auth.Password = cmp.Or(labels[secret{"", g.Auth.Password}], "another-password")
			}
			g.Renames = maps.Clone(g.Renames)
			for command, name := range g.Renames {
				if !strings.EqualFold(name, command) {
					g.Renames[command] = cmp.Or(labels[secret{command, name}], "another-name")
				}
			}
		}
	}
	return states
}

// Read opens a saved History. The name is for error messages.
func Read(name string, from io.Reader) (*record.History, error) {
	unzipper, err := gzip.NewReader(from)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, ErrOtherFile)
	}
	unzipped := bufio.NewReader(unzipper)
	if start, _ := unzipped.Peek(len(opening)); !bytes.HasPrefix([]byte(opening), start) {
		return nil, fmt.Errorf("%s: %w", name, ErrOtherFile)
	}
	content, err := io.ReadAll(io.LimitReader(unzipped, mostBytes))
	var in file
	if err == nil {
		err = json.Unmarshal(content, &in)
	}
	if in.Version > Version {
		return nil, fmt.Errorf("%s: the history is in format %d, and this sentsim reads up to %d: use a newer one", name, in.Version, Version)
	}
	if err == nil {
		err = in.restore()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the history is damaged or cut short (%w): save it again with --history", name, err)
	}
	return in.History, nil
}

func (f *file) restore() error {
	h := f.History
	if f.Plan == nil || h == nil || h.Result == nil || h.Directory == nil {
		return errors.New("it holds no run")
	}
	h.Plan = f.Plan
	if err := h.Check(); err != nil {
		return err
	}
	h.Events = nil
	for _, entry := range h.Journal {
		if e := entry.Event; e != nil && slices.Contains(sentinel.EventKinds, e.Kind) {
			h.Events = append(h.Events, record.Event{At: entry.At, Node: entry.Node, Kind: e.Kind, Subject: entry.Peer, Group: h.GroupOf(&entry), Raw: e})
		}
	}
	return nil
}
