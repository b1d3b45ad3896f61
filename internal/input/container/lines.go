package container

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/scenarios"
)

// inline puts the lines of included files in the place of their include lines, if they can be found.
func (p *Process) inline(lines []conf.Line, depth int, files *int) (all []conf.Line) {
	for _, line := range lines {
		if name, args := directive(line.Text); name == "include" && len(args) == 1 && depth < conf.MaxIncludes && *files < conf.MaxIncludes {
			if file, found := p.In.Open(strings.Trim(args[0], `"'`)); found {
				*files++
				all = append(all, p.inline(p.In.linesOf(file), depth+1, files)...)
				continue
			}
		}
		all = append(all, line)
	}
	return all
}

// Edit replaces the words of each line with a directive. If there are none, the line goes.
func (p *Process) Edit(name string, edit func(args []string) []string) {
	for i, line := range p.Lines {
		if found, args := directive(line.Text); found != name {
			continue
		} else if args = edit(args); args == nil {
			p.Lines[i].Text = ""
		} else {
			p.Lines[i].Text = name + " " + strings.Join(args, " ")
		}
	}
}

// Drop leaves out the lines with some directives.
func (p *Process) Drop(names ...string) {
	for _, name := range names {
		p.Edit(name, func([]string) []string { return nil })
	}
	p.undecided = slices.DeleteFunc(p.undecided, func(name string) bool { return slices.Contains(names, name) })
}

// Add adds a line.
func (p *Process) Add(line string) { p.Lines = append(p.Lines, conf.Line{File: p.In.Name, Text: line}) }

// EditMaster replaces the host and the port in the monitor or replicaof lines.
func (p *Process) EditMaster(edit func(host, port string) (string, string)) {
	for name, at := range map[string]int{"sentinel monitor": 1, "replicaof": 0} {
		p.Edit(name, func(args []string) []string {
			if len(args) == at+1 { // in one word, or an unknown one
				args = append(args, Unknown)
			}
			if len(args) > at+1 && !strings.EqualFold(args[at], "no") {
				args[at], args[at+1] = edit(strings.Trim(args[at], `"'`), strings.Trim(args[at+1], `"'`))
			}
			return args
		})
	}
}

// Port is the one at which other servers reach it.
func (p *Process) Port() string {
	if port := p.Value("port"); port != "0" && (p.Value("tls-replication") != "yes" || p.Value("tls-port") == "") {
		if p.Sentinel {
			return cmp.Or(port, "26379")
		}
		return cmp.Or(port, "6379")
	}
	return p.Value("tls-port")
}

// OwnAddressLines are those in which a server says where it is.
var OwnAddressLines = []string{"replica-announce-ip", "replica-announce-port", "sentinel announce-ip", "sentinel announce-port"}

// Server gives the process as the importer takes it. It leaves out the lines that are not known, and
// says what it assumes for the directives that could matter.
func (p *Process) Server() (server conf.Server, guesses []string) {
	server = conf.Server{Name: p.In.Name, Sentinel: p.Sentinel, Open: func(path string) ([]conf.Line, bool) {
		file, found := p.In.Open(path)
		return p.takeMarks(p.In.linesOf(file)), found
	}}
	if !p.Sentinel && !p.In.isBitnami() && p.In.IsServerImage() { // the official images are built with it off
		server.Lines = []conf.Line{{File: p.In.Name, Text: "protected-mode no"}}
	}
	unknown := slices.Clone(p.undecided)
	for _, line := range p.Lines {
		switch name, args := directive(line.Text); {
		case !strings.Contains(line.Text, Unknown) || strings.HasPrefix(name, "#"):
			server.Lines = append(server.Lines, line)
		case scenarios.IsSecret(strings.TrimPrefix(name, "sentinel ")):
			line.Text = strings.ReplaceAll(line.Text, Unknown, "not-known")
			server.Lines, unknown = append(server.Lines, line), append(unknown, name)
		case name == "sentinel monitor" && len(args) == 4 && !strings.Contains(strings.Join(args[:3], ""), Unknown):
			line.Text = name + " " + strings.Join(args[:3], " ") + " " + usualQuorum
			server.Lines, unknown = append(server.Lines, line), append(unknown, name)
		default:
			unknown = append(unknown, name)
		}
	}
	known := byDirective(textsOf(server.Lines))
	for _, name := range unknown {
		if name != "bind" && name != "sentinel myid" && !strings.HasPrefix(name, "sentinel known-") && !slices.Contains(OwnAddressLines, name) {
			guesses = append(guesses, p.guess(name, known[name]))
		}
	}
	return server, guesses
}

const usualQuorum = "2"

// guess says what is taken for a directive that is not known, given the words of its lines that are.
func (p *Process) guess(name string, lines [][]string) string {
	what, taken := name, "it is taken to be left out"
	switch bare := strings.TrimPrefix(name, "sentinel "); {
	case name == whichKind:
		what, taken = "whether "+p.In.Name+" is a data node or a sentinel", "it is taken to be both"
	case name == whichMaster && p.Sentinel:
		what, taken = "which master to watch", "one of its choices is taken"
	case name == whichMaster && lines == nil:
		what, taken = "whether to follow a master", p.In.Name+" is taken to follow none"
	case name == whichMaster:
		what, taken = "whether to follow a master", p.In.Name+" is taken to follow one"
	case name == "" || strings.Contains(name, Unknown):
		what = "a line"
	case lines == nil:
	case name == "sentinel monitor" && len(lines[0]) == 4:
		taken = "the quorum is taken to be " + lines[0][3]
	case scenarios.IsSecret(bare) || !isPlain(bare) || !plainValue.MatchString(strings.Join(lines[len(lines)-1], " ")):
		taken = "one value that it could have is taken"
	default:
		taken = "it is taken to be " + plainValue.FindStringSubmatch(strings.Join(lines[len(lines)-1], " "))[1]
	}
	return "a start script works out " + what + " only when it runs; " + taken
}

// plainValue matches what cannot be a password: a number, a size or a switch, perhaps after a group's name.
var plainValue = regexp.MustCompile(`(?i)^(?:\D\S* )?(\d+(?:[kmg]b?)?|yes|no)$`)

// Import puts the servers of containers together, and says what their scripts left open.
func Import(processes []*Process, place func(i int, server *conf.Server), options conf.Options) (*conf.Import, error) {
	var servers []conf.Server
	var open, old []string
	for i, p := range processes {
		server, guesses := p.Server()
		place(i, &server)
		servers, open = append(servers, server), append(open, guesses...)
		version, older := p.In.Version()
		if options.Version = cmp.Or(options.Version, version); older {
			old = append(old, p.In.Image)
		}
	}
	imported, err := conf.FromServers(servers, options)
	if err != nil {
		return nil, err
	}
	for _, guess := range open {
		imported.Unknown(guess, `audit the scenario that "sentsim import" prints, with the value filled in`)
	}
	if old != nil {
		imported.Assumed = append(imported.Assumed, old[0]+" acts as Redis 6.2 does, the oldest that is modelled")
	}
	return imported, nil
}
