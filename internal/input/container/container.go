// Package container works out which servers a container starts, and with what config. It reads the
// start script as text, over a model of the container's files. It runs nothing, and opens only the
// files that its caller hands it.
package container

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/redistext"
)

// Container is what a compose service or a pod says of one container.
type Container struct {
	Name       string // what messages call it
	Image      string
	Entrypoint []string // nil: the image's
	Args       []string
	Env        map[string]string
	WorkDir    string
	Mounts     []Mount
	Disk       Disk

	Hostname, FullName, Address string
	Resolve                     func(name string) (address string) // "" if it is not known

	// Scripts is the text of every script that was read.
	Scripts string
}

// Process is a server that a container starts.
type Process struct {
	In       *Container
	Sentinel bool
	Lines    []conf.Line // its config file, and then its flags
	Config   string      // the path of that file, if there is one
	Source   string      // where the user finds it; empty if a script writes it
	Flags    []string    // the directives that are given as flags
	// Rebuilt: the config file is written anew at each start, so what the server saved in it is lost.
	Rebuilt bool
	// Bitnami begins the names of the variables that Bitnami's image makes the config from, if it does.
	Bitnami string

	undecided []string // the directives that the arms of a branch disagree on
}

// Unknown stands in a line for what a script finds out only when it runs.
const Unknown = "\ue000"

var (
	serverImage = regexp.MustCompile(`(?i)(^|/)(redis|valkey)(-sentinel|-stack|-stack-server|-bundle)?(:|@|$)`)
	serverName  = regexp.MustCompile(`(redis|valkey)-(server|sentinel)\b`)
	imageTag    = regexp.MustCompile(`(?:redis|valkey)[\w-]*:v?(\d+)(?:\.(\d+))?`)
)

// IsServerImage reports whether the image is one of Redis or Valkey.
func (c *Container) IsServerImage() bool { return serverImage.MatchString(c.Image) }

func (c *Container) isBitnami() bool { return strings.Contains(c.Image, "bitnami") }

// Version gives the scenario's nearest version to the image's, and whether the image is older than any.
func (c *Container) Version() (version string, older bool) {
	name := path.Base(c.Image)
	tag := imageTag.FindStringSubmatch(name)
	if strings.Contains(name, "valkey") {
		return "valkey", false
	} else if tag == nil {
		return "", false
	}
	major, _ := strconv.Atoi(tag[1])
	switch {
	case major >= 8:
		return "redis-8", false
	case major == 7:
		return "redis-7", false
	}
	return "redis-6.2", major < 6 || tag[2] == "0"
}

// command is what the container runs, with the image's own entrypoint and command filled in.
func (c *Container) command() []string {
	switch {
	case len(c.Entrypoint) > 0 || !c.IsServerImage():
		return slices.Concat(c.Entrypoint, c.Args)
	case c.isBitnami() && len(c.Args) == 0:
		return []string{"/run.sh"}
	case c.isBitnami():
		return c.Args
	}
	return officialEntrypoint(c.Args)
}

// officialEntrypoint gives the command that the official images make of their arguments.
func officialEntrypoint(args []string) []string {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") || strings.HasSuffix(args[0], ".conf") {
		return append([]string{"redis-server"}, args...)
	}
	return args
}

// Read gives the servers that the container starts. What its scripts write stays on its Disk.
func (c *Container) Read() ([]*Process, error) {
	if c.WorkDir == "" && c.IsServerImage() && !c.isBitnami() {
		c.WorkDir = "/data"
	}
	if own := c.IsServerImage() && !c.isBitnami() && strings.Contains(c.Image, "-sentinel"); own && len(c.Entrypoint) == 0 && !serverName.MatchString(strings.Join(c.Args, " ")) {
		return nil, fmt.Errorf("%s: how the image %s starts is not known. Give the sentinel.conf of a running container, or audit redis://HOST:26379", c.Name, c.Image)
	}
	s, err := c.follow(c.command())
	if err == nil && len(s.started) == 0 && c.IsServerImage() {
		if s.lacks != "" {
			err = fmt.Errorf("it starts %s, which was not given; mount it, or give what holds it too", s.lacks)
		} else if s.steps > MaxSteps && serverName.MatchString(c.Scripts) {
			err = fmt.Errorf("its start script takes over %d steps", MaxSteps)
		}
	}
	// The script of an application beside the servers need not be readable.
	if err != nil && (c.IsServerImage() || serverName.MatchString(c.Scripts+strings.Join(c.command(), " "))) {
		return nil, fmt.Errorf("%s: %w", c.Name, err)
	}
	return s.started, nil
}

// Prepare reads a command that is run before the container starts, as when its image is built.
func (c *Container) Prepare(command []string) { _, _ = c.follow(command) }

// Words cuts a line into words as a shell does, with the container's variables.
func (c *Container) Words(line string) (words []string) {
	s, _ := c.follow([]string{"eval", "set -- " + line})
	return s.params
}

// start notes a server with its arguments, which it takes as Redis does.
func (s *shell) start(name string, args []string) {
	p := &Process{In: s.Container, Sentinel: strings.HasSuffix(name, "-sentinel") || slices.Contains(args, "--sentinel")}
	if len(args) > 0 && slices.Contains([]string{"-v", "--version", "-h", "--help"}, args[0]) {
		return
	}
	var file File
	if len(args) > 0 && args[0] == "-" {
		file, args = File{Text: s.input, written: true, edited: true}, args[1:]
	} else if len(args) > 0 && !strings.HasPrefix(args[0], "--") {
		var found bool
		if file, found = s.Open(args[0]); !found && strings.Contains(args[0], Unknown) {
			s.err = cmp.Or(s.err, errors.New("its start script chooses the config file only when it runs. Give the config files of running containers, or audit redis://HOST:26379"))
			return
		} else if !found {
			where := "no volume or script holds it"
			if m := s.MountOf(args[0]); m != nil {
				rel, _ := m.within(s.Abs(args[0]))
				where = "there is no " + shownPath(path.Join(m.Volume, rel))
			}
			s.err = cmp.Or(s.err, fmt.Errorf("its config file %s is missing: %s", shownPath(args[0]), where))
			return
		}
		p.Config, args = s.Abs(args[0]), args[1:]
	}
	p.Source, p.Lines = file.Name, s.linesOf(file)
	p.Rebuilt = file.written && !slices.Contains(s.tested, p.Config)
	p.addFlags(args)
	s.add(p)
}

// shownPath hides a word that may be a password in the wrong place.
func shownPath(word string) string {
	if strings.HasSuffix(word, ".conf") || strings.HasSuffix(word, ".sh") {
		return strings.ReplaceAll(word, Unknown, "?")
	}
	return "(its first argument)"
}

func (s *shell) add(p *Process) {
	p.Lines = p.takeMarks(p.inline(p.Lines, 0, new(0)))
	if users, found := s.Open(p.Value("aclfile")); found && strings.Contains(users.Text, undecided) {
		p.undecided = append(p.undecided, "user")
	}
	alike := slices.DeleteFunc(slices.Clone(s.started), func(other *Process) bool { return other.Sentinel != p.Sentinel })
	if n := s.servers[p.Sentinel]; n < len(alike) { // another branch has started it, and that one counts
		alike[n].undecided = slices.Concat(alike[n].undecided, p.undecided, differences(textsOf(alike[n].Lines), textsOf(p.Lines)))
	} else {
		if len(s.started)-len(alike) > s.servers[!p.Sentinel] {
			p.undecided = append(p.undecided, whichKind)
		}
		s.started = append(s.started, p)
	}
	s.servers[p.Sentinel]++
	if !s.background && p.Value("daemonize") != "yes" {
		s.flow = exited
	}
}

func (c *Container) linesOf(file File) []conf.Line {
	lines := conf.Lines(cmp.Or(file.Name, c.Name), file.Text)
	for i := 0; i < len(lines) && file.edited; i++ {
		lines[i].Number = 0
	}
	return lines
}

// addFlags makes a line of each flag and the words after it.
func (p *Process) addFlags(args []string) {
	var lines []string
	for _, arg := range args {
		if name, isFlag := strings.CutPrefix(arg, "--"); isFlag || len(lines) == 0 {
			lines = append(lines, name)
		} else if arg == undecided {
			lines[len(lines)-1] += " " + undecided
		} else if strings.Contains(arg, Unknown) {
			lines[len(lines)-1] += " " + Unknown
		} else {
			lines[len(lines)-1] += " " + redistext.Quote(arg)
		}
	}
	for _, line := range lines {
		if line == "save" { // with no value, it clears the list
			line += ` ""`
		}
		if name, _ := directive(line); line != "sentinel" {
			p.Flags, p.Lines = append(p.Flags, name), append(p.Lines, conf.Line{File: p.In.Name, Text: line})
		}
	}
}

// directive gives a line's name, which for a sentinel's has two words, and the words after that.
func directive(line string) (name string, args []string) {
	if args = strings.Fields(line); len(args) > 1 && strings.EqualFold(args[0], "sentinel") {
		return "sentinel " + redistext.Canonical(args[1]), args[2:]
	} else if len(args) > 0 {
		return redistext.Canonical(args[0]), args[1:]
	}
	return "", nil
}

// Value gives the words of the last line with a directive, without quotes.
func (p *Process) Value(name string) (value string) {
	for _, line := range p.Lines {
		if found, args := directive(line.Text); found == name {
			value = strings.NewReplacer(`"`, "", "'", "").Replace(strings.Join(args, " "))
		}
	}
	return value
}

// Kind is "redis" or "sentinel", as scenarios and charts name their sections.
func (p *Process) Kind() string {
	if p.Sentinel {
		return "sentinel"
	}
	return "redis"
}

// Follows reports whether a data node starts as a replica.
func (p *Process) Follows() bool {
	master := p.Value("replicaof")
	return master != "" && !strings.EqualFold(master, "no one")
}

// MayFollow reports whether a data node's start script chooses its master, or none, only when it runs.
func (p *Process) MayFollow() bool { return !p.Sentinel && slices.Contains(p.undecided, whichMaster) }

// DataMount gives the volume for a data node's data or a sentinel's config file, or nil.
func (p *Process) DataMount() *Mount {
	if p.Sentinel {
		return p.In.MountOf(p.Config)
	}
	return p.In.MountOf(cmp.Or(p.Value("dir"), "."))
}

// ErrNoSentinel is for an input whose servers are all data nodes.
var ErrNoSentinel = errors.New("starts no sentinel, so there is no failover to audit")
