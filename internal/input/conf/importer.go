// Package conf turns sentinel.conf and redis.conf files into a scenario. It reads them as Redis
// does, works out who is who from the addresses in them, and says what it had to assume. It never
// dials or resolves an address, and no password leaves it.
package conf

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/input/disk"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
)

// Options give what the files do not say.
type Options struct {
	Variables map[string]string // values for $NAME and other placeholders
	Workdir   string            // the servers' working directory, for relative includes
	Sentinels int               // how many run; 0 leaves it to the files
	Zones     []scenarios.Place // of hosts, as the files write them, or of nodes
	Version   string            // as a scenario names it, if it is known
	Texts     map[string]string // by path, the files that were read already, as a pipe can be only once
	Disk      disk.Disk         // where the files are
	Source    string            // what was read, for the scenario's first line; by default, so many files
}

// Import is a deployment as its files describe it.
type Import struct {
	Scenario *scenarios.Scenario // with a client and a crash of the master, so that it runs as it is
	Files    []string
	Assumed  []string // what the files do not say, where the guess is safe or the usual one
	// Unknowns are what they do not say, and could turn a pass into a failure.
	Unknowns []scenarios.Assumption
	Warnings []string // what in them looks wrong, or is beyond the model
	// DataAssumed: no data node's file was given.
	DataAssumed bool
	// SentinelsAssumed: no sentinel's file was given.
	SentinelsAssumed bool
	// PublicVariables are those of the given ones that were used, and never for a password.
	PublicVariables []string
	// Names has the name in the scenario of each Server that was given, or "" if it was passed over.
	Names []string
	// Reword, if set, writes a change in the terms of the input, for audit.Options.
	Reword func(change *audit.Change, before, after *scenarios.Plan)
	// Budget, if set, gives a workload's maxUnavailable for another number of pods, for audit.Options.
	Budget func(workload string, pods int) int

	comments map[string]string
	whoIsWho string
}

// Inform tells an audit what the files do not say.
func (i *Import) Inform(options *audit.Options) {
	client := i.Scenario.Client
	options.Reword, options.Budget = i.Reword, i.Budget
	options.ClientAssumed = client["kind"] == ""
	options.RateAssumed = client["write-every"]+client["pipeline"] == ""
	options.DataSizeAssumed = i.Scenario.Redis["data-size"] == ""
	for _, unknown := range i.Unknowns {
		options.Unknowns = append(options.Unknowns, unknown.Text+" ("+unknown.Fix+")")
	}
}

// Read imports files, and the *.conf and *.acl files below directories. An error has a line for each problem.
func Read(paths []string, options Options) (*Import, error) {
	r := newReader(options)
	configs, bases := r.readAll(paths)
	if len(r.problems) == 0 && len(configs) == 0 {
		return nil, errors.New("found no Redis or Sentinel config file")
	}
	if len(r.problems) > 0 {
		return nil, errors.Join(r.problems...)
	}
	return r.assemble(configs, bases)
}

// reader gathers what there is to say while files are read.
type reader struct {
	Options
	problems          []error
	assumed, warnings []string
	unknowns          []scenarios.Assumption
	said              map[string]bool

	files, lines  int
	stopped       bool            // a limit was passed
	badMonitor    map[string]bool // files with a monitor line that could not be read
	placeholders  []placeholder
	unfilled      map[string]bool // files that need a placeholder, or have a line of a template
	public        map[string]bool // for each variable that was used, whether never for a password
	labels        scenarios.Labels
	openPasswords map[string]placeholder // by label

	aclFiles, usedACLFiles []string
}

func newReader(options Options) *reader {
	return &reader{
		Options: options, openPasswords: map[string]placeholder{}, badMonitor: map[string]bool{}, unfilled: map[string]bool{},
		said: map[string]bool{}, public: map[string]bool{},
	}
}

// readAll returns the servers' configs and, apart from those, the files that others include.
func (r *reader) readAll(paths []string) (configs, bases []*config) {
	files, found := r.listFiles(paths)
	var sources []*source
	seen, included := map[string]bool{}, map[string]bool{}
	for _, path := range files {
		id := r.Disk.Identity(path)
		if seen[id] || r.stopped {
			continue
		}
		seen[id] = true
		if strings.EqualFold(filepath.Ext(path), ".acl") && r.Disk.IsFile(path) {
			r.aclFiles = append(r.aclFiles, path)
			continue
		}
		if s := r.open(path, found[path]); s != nil {
			sources = append(sources, s)
			for _, id := range s.included {
				included[id] = true
			}
		}
	}
	// An ACL file may have any name.
	for _, s := range sources {
		if len(s.lines) > 0 && !included[r.Disk.Identity(s.path)] && !slices.ContainsFunc(s.lines, func(l line) bool { return l.words[0] != "user" }) && slices.ContainsFunc(sources, (*source).hasACLFile) {
			s.isACL, r.aclFiles = true, append(r.aclFiles, s.path)
		}
	}
	for _, s := range sources {
		if s.isACL {
			continue
		}
		if !included[r.Disk.Identity(s.path)] {
			configs = append(configs, r.parse(s))
		} else if !slices.ContainsFunc(s.lines, func(l line) bool { return strings.EqualFold(l.words[0], "sentinel") }) {
			bases = append(bases, r.parse(s))
		}
	}
	configs = r.withoutUnfilled(configs)
	for i := 0; i < len(configs) && len(r.problems) == 0; i++ {
		r.checkStart(configs[i])
	}
	for _, path := range r.aclFiles {
		if !r.isAmong(path, r.usedACLFiles) {
			r.warn(position{file: path}, "passed over: no aclfile line names it")
		}
	}
	return configs, bases
}

// open reads a file. One that was only found in a directory may be another program's, and then gives nil.
func (r *reader) open(path string, found bool) *source {
	s, before := &source{path: path}, len(r.problems)
	r.load(s, []string{path})
	unread := len(s.lines) == 0 && len(r.problems) > before
	switch {
	case unread || r.stopped:
	case found && !s.isRedis() && len(s.included) == 0:
		r.problems = r.problems[:before]
		r.warn(position{file: path}, "passed over: it does not look like a Redis config file")
		return nil
	case len(s.lines) == 0:
		r.fail(position{file: path}, "has no directives")
	}
	return s
}

func (s *source) hasACLFile() bool {
	return slices.ContainsFunc(s.lines, func(l line) bool { return strings.EqualFold(l.words[0], "aclfile") })
}

// isRedis tells Redis's files from others in a directory: most of their lines are its directives.
func (s *source) isRedis() bool {
	known := 0
	for _, l := range s.lines {
		if name := redistext.Canonical(l.words[0]); name == "sentinel" || redistext.IsDirective(name) {
			known++
		}
	}
	return known > 0 && 2*known >= len(s.lines)
}

const mostProblems = 12

func (r *reader) fail(at position, format string, args ...any) {
	problem := &scenarios.Error{File: at.file, Line: at.line, Cause: fmt.Sprintf(format, args...)}
	repeated := slices.ContainsFunc(r.problems, func(earlier error) bool { return earlier.Error() == problem.Error() })
	if len(r.problems) < mostProblems && !repeated && !r.stopped {
		r.problems = append(r.problems, problem)
	}
}

func (r *reader) refuse(at position, format string, args ...any) {
	r.fail(at, "Redis would refuse this line: "+format, args...)
}

func (r *reader) giveUp(at position, format string, args ...any) {
	r.fail(at, format, args...)
	r.stopped = true
}

// once reports whether this is the first time that something is said.
func (r *reader) once(key string) bool {
	first := !r.said[key]
	r.said[key] = true
	return first
}

func (r *reader) assume(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); r.once(text) {
		r.assumed = append(r.assumed, text)
	}
}

// warn says a thing once, at the first place where it holds.
func (r *reader) warn(at position, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if at.line > 0 && !r.once(text) || !r.once(at.String()+text) {
		return
	}
	if at.file != "" {
		text = at.String() + ": " + text
	}
	r.warnings = append(r.warnings, text)
}

// unknown notes a guess that could turn a pass into a failure, with the way to replace it by a fact.
func (r *reader) unknown(fix, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); r.once(text) {
		r.unknowns = append(r.unknowns, scenarios.Assumption{Text: text, Fix: fix})
	}
}
