package sentinel

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
)

// Directive is one directive of sentinel.conf. Config files, SENTINEL SET, SENTINEL CONFIG, scenarios
// and the importer all work from Directives, so a new one needs only its field and its row there.
type Directive struct {
	Name   string
	Traits Traits
	Doc    string // empty if a scenario does not set it
	Syntax
}

// Traits say where a directive may stand.
type Traits uint16

// The traits.
const (
	OfGroup Traits = 1 << iota // a group's name comes before its value
	OfRedis                    // its line does not start with "sentinel", as every server has it
	NoLine                     // no line of the file has its name
	Live                       // SENTINEL SET or SENTINEL CONFIG SET changes it
	Since7                     // Redis 6.2 lacks it
	Secret                     // its value holds a password or a command's new name
)

// Is reports whether the directive has any of the traits.
func (d *Directive) Is(traits Traits) bool { return d.Traits&traits != 0 }

// Syntax is how a directive's value is read and written.
type Syntax struct {
	Usage    string // a name for each word of the value, such as "HOST PORT"; the last may repeat if it ends in ...
	Min, Max int64  // of a number; Max is 0 for any other value
	// Set takes as many words as Usage has. Its errors never repeat them.
	Set func(s Section, words []string) error
	// Lines gives the words for each line that the directive needs.
	Lines func(s Section) [][]string
}

// Words is the number of words in a value, or the least if IsList.
func (s *Syntax) Words() int { return pick(s.IsList(), 1, strings.Count(s.Usage, " ")+1) }

// IsList reports whether a value may have any number of words.
func (s *Syntax) IsList() bool { return strings.HasSuffix(s.Usage, "...") }

// Section is what a directive can reach: a config and, for a directive of a group, that group.
type Section struct {
	*Config
	Group *GroupConfig
}

// Directives lists all that a Config has a place for, in the order in which a file has them.
var Directives = slices.Concat(AccessDirectives, []Directive{
	{"requirepass", OfRedis | Secret, "The password that it asks for.", text("PASSWORD", func(s Section) *string { return &s.RequirePass })},
	{"myid", 0, "", single("ID", parseOwnID, ID.String, func(s Section) *ID { return &s.ID })},
	{"current-epoch", 0, "", number("EPOCH", 0, math.MaxInt64, func(s Section) *int64 { return &s.CurrentEpoch })},
	{"resolve-hostnames", Live, "Whether it takes host names.", yesNo(func(s Section) *bool { return &s.ResolveHostnames })},
	{"announce-hostnames", Live, "Whether it hands out names, not IP addresses.", yesNo(func(s Section) *bool { return &s.AnnounceHostnames })},
	{"announce-ip", Live, "A node's name, for its address, or any other text, which leads nowhere.", text("HOST", func(s Section) *string { return &s.AnnounceIP })},
	{"announce-port", Live, "The port that its hellos give. By default, the one that it listens on.", number("PORT", 0, maxPort, func(s Section) *int { return &s.AnnouncePort })},
	{"sentinel-user", Live, "The user for other sentinels.", text("USER", func(s Section) *string { return &s.PeerAuth.User })},
	{"sentinel-pass", Live | Secret, "The password for other sentinels. Its own requirepass by default.", text("PASSWORD", func(s Section) *string { return &s.PeerAuth.Password })},
	{"loglevel", OfRedis | Live, "", single("LEVEL", parseLogLevel, strings.Clone, func(s Section) *string { return &s.LogLevel })},
	{"deny-scripts-reconfig", 0, "Whether SENTINEL SET refuses to change the scripts.", yesNo(func(s Section) *bool { return &s.DenyScriptsReconfig })},

	{"monitor", OfGroup, "", Syntax{Usage: "HOST PORT QUORUM", Set: setMonitor, Lines: monitorLines}},
	{"quorum", OfGroup | Live | NoLine, "How many sentinels must mark the master down. A majority by default.", quorum},
	{"down-after-milliseconds", OfGroup | Live, "How long a node may give no valid reply.", millis(1, func(s Section) *Millis { return &s.Group.DownAfter })},
	{"failover-timeout", OfGroup | Live, "Milliseconds for each stage of a failover. A retry waits twice as long.", millis(1, func(s Section) *Millis { return &s.Group.FailoverTimeout })},
	{"master-reboot-down-after-period", OfGroup | Live | Since7, "Milliseconds that a restarted master may take to answer PONG. 0 is off.", millis(0, func(s Section) *Millis { return &s.Group.RebootDownAfter })},
	{"parallel-syncs", OfGroup | Live, "How many replicas are moved to the new master at a time.", number("COUNT", 0, maxNumber, func(s Section) *int { return &s.Group.ParallelSyncs })},
	{"auth-pass", OfGroup | Live | Secret, "The password for the group's data nodes.", text("PASSWORD", func(s Section) *string { return &s.Group.Auth.Password })},
	{"auth-user", OfGroup | Live, "The user for the group's data nodes.", text("USER", func(s Section) *string { return &s.Group.Auth.User })},
	{"notification-script", OfGroup | Live, "Its calls are recorded, never run.", text("PATH", func(s Section) *string { return &s.Group.NotificationScript })},
	{"client-reconfig-script", OfGroup | Live, "Its calls are recorded, never run.", text("PATH", func(s Section) *string { return &s.Group.ReconfigScript })},
	{"rename-command", OfGroup | Live | Secret, "Pairs of a command and the name to send for it.", Syntax{Usage: "COMMAND NEW-NAME", Set: setRename, Lines: func(s Section) [][]string { return s.Group.Renames.Lines() }}},
	{"config-epoch", OfGroup, "", number("EPOCH", 0, math.MaxInt64, func(s Section) *int64 { return &s.Group.ConfigEpoch })},
	{"leader-epoch", OfGroup, "", number("EPOCH", 0, math.MaxInt64, func(s Section) *int64 { return &s.Group.VoteEpoch })},
	{"known-replica", OfGroup, "", Syntax{Usage: "HOST PORT", Set: addReplica, Lines: replicaLines}},
	{"known-sentinel", OfGroup, "", Syntax{Usage: "HOST PORT ID", Set: addPeer, Lines: peerLines}},
})

// FindDirective returns the directive with this name, as redistext.Canonical gives it, or nil.
func FindDirective(name string) *Directive {
	if i := slices.IndexFunc(Directives, func(d Directive) bool { return d.Name == name }); i >= 0 {
		return &Directives[i]
	}
	return nil
}

// maxNumber fits an int on every machine.
const maxNumber = math.MaxInt32

// single is a value of one word. A word that does not parse changes nothing.
func single[V any](usage string, parse func(string) (V, error), format func(V) string, at func(Section) *V) Syntax {
	set := func(s Section, words []string) error {
		value, err := parse(words[0])
		if err == nil {
			*at(s) = value
		}
		return err
	}
	return Syntax{Usage: usage, Set: set, Lines: func(s Section) [][]string { return [][]string{{format(*at(s))}} }}
}

func text(usage string, at func(Section) *string) Syntax {
	return single(usage, func(word string) (string, error) { return word, nil }, strings.Clone, at)
}

func yesNo(at func(Section) *bool) Syntax {
	return single("yes|no", redistext.Bool, redistext.FormatBool, at)
}

func number[N ~int | ~int64](usage string, low, high int64, at func(Section) *N) Syntax {
	s := single(usage, func(word string) (N, error) {
		n, err := redistext.Number(word, pick(usage == "MILLISECONDS", "milliseconds", ""), low, high)
		return N(n), err
	}, decimal, at)
	s.Min, s.Max = low, high
	return s
}

func millis(low int64, at func(Section) *Millis) Syntax {
	return number("MILLISECONDS", low, maxNumber, at)
}

var quorum = number("QUORUM", 1, maxNumber, func(s Section) *int { return &s.Group.Quorum })

func parseOwnID(word string) (ID, error) {
	if id, _ := ParseID(word); !id.IsZero() {
		return id, nil
	}
	return ID{}, errors.New("an id is 40 hex digits")
}

func parseLogLevel(word string) (string, error) {
	if level := strings.ToLower(word); slices.Contains([]string{"debug", "verbose", "notice", "warning", "nothing"}, level) {
		return level, nil
	}
	return "", errors.New("must be debug, verbose, notice, warning or nothing")
}

func parseAddr(words []string) (Addr, error) {
	port, err := redistext.Number(words[1], "", 0, maxPort)
	return Addr{words[0], int(port)}, err
}

func setMonitor(s Section, words []string) (err error) {
	s.Group.Master, err = parseAddr(words)
	return errors.Join(err, quorum.Set(s, words[2:]))
}

func monitorLines(s Section) [][]string {
	return [][]string{{s.Group.Master.Host, decimal(s.Group.Master.Port), decimal(s.Group.Quorum)}}
}

func addReplica(s Section, words []string) error {
	addr, err := parseAddr(words)
	s.Group.Replicas = append(s.Group.Replicas, addr)
	return err
}

func replicaLines(s Section) (lines [][]string) {
	for _, addr := range s.Group.Replicas {
		lines = append(lines, []string{addr.Host, decimal(addr.Port)})
	}
	return lines
}

func addPeer(s Section, words []string) error {
	addr, badAddr := parseAddr(words)
	id, badID := parseOwnID(words[2])
	s.Group.Peers = append(s.Group.Peers, Instance{Peer, addr, id})
	return errors.Join(badAddr, badID)
}

func peerLines(s Section) (lines [][]string) {
	for _, peer := range s.Group.Peers {
		lines = append(lines, []string{peer.Addr.Host, decimal(peer.Addr.Port), peer.ID.String()})
	}
	return lines
}

func setRename(s Section, words []string) error {
	s.Group.Renames = s.Group.Renames.With(words[0], words[1])
	return nil
}

// With returns r with one more command renamed. Renaming a command to itself undoes a renaming.
func (r Renames) With(command, name string) Renames {
	renames := Renames{}
	maps.Copy(renames, r)
	renames[strings.ToUpper(command)] = name
	maps.DeleteFunc(renames, strings.EqualFold)
	return pick(len(renames) > 0, renames, nil)
}

// Lines gives each command and its new name, in the order of the commands.
func (r Renames) Lines() (lines [][]string) {
	for _, command := range slices.Sorted(maps.Keys(r)) {
		lines = append(lines, []string{command, r[command]})
	}
	return lines
}
