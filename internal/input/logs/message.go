package logs

import (
	"cmp"
	"crypto/sha1"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// message is what a line says, less its time and epoch. The zero message is a routine line.
type message struct {
	kind  record.EntryKind
	event sentinel.Event // without Why, so that messages compare
	// agreeing and quorum are those of +odown and +monitor, and candidate is of a peer's vote.
	agreeing, quorum int
	candidate        sentinel.ID

	stage   int           // the place of a line among those of a start; 0 for any other
	addr    sentinel.Addr // the master or replica that it is about
	own     sentinel.Addr // what it shows of the node's own address
	id      sentinel.ID   // of the sentinel that starts, or the first digits of the one that gave an order
	text    string        // a version, a host name, or a word from a fixed list
	orderer string        // the host from which an order came
}

// Kinds of message that give no entry of their own.
const (
	follows           record.EntryKind = "follows"
	serves            record.EntryKind = "serves"
	ready             record.EntryKind = "ready"
	forcedFailover    record.EntryKind = "forced"
	scriptChoseMaster record.EntryKind = "script"
)

func (m *message) ofSentinel() bool {
	return m.kind == record.SentinelEvent || m.kind == forcedFailover || m.kind == record.Unresolved || m.stage > 0 && !m.id.IsZero() || m.text == "sentinel"
}

// pattern is how a message begins.
type pattern struct {
	start string
	kind  record.EntryKind
	event sentinel.EventKind
	stage int
	text  string
	read  func(m *message, rest string) // may be nil
}

// In these, $master and $replica stand for each of the words that Redis and Valkey have used.
var patterns = []pattern{
	{start: "Redis version=", kind: record.Started, stage: 1, text: "redis-", read: readVersion},
	{start: "Valkey version=", kind: record.Started, stage: 1, text: "valkey-", read: readVersion},
	{start: "Running mode=", kind: record.Started, stage: 2, read: readPort},
	{start: "Server initialized", kind: record.Started, stage: 3},
	{start: "Server started, Redis version ", kind: record.Started, stage: 3, text: "redis-", read: readVersion},
	{start: "Sentinel ID is ", kind: record.Started, stage: 4, read: readID},
	{start: "Sentinel runid is ", kind: record.Started, stage: 4, read: readID},
	{start: "Configuring the node as $master", kind: scriptChoseMaster},
	{start: "DB loaded from ", kind: record.LoadingEnded},
	{start: "Ready to accept connections", kind: ready},
	{start: "The server is now ready to accept connections", kind: ready},
	{start: "Redis is now ready to exit", kind: record.Stopped, text: "stop"},
	{start: "Valkey is now ready to exit", kind: record.Stopped, text: "stop"},
	{start: "Sentinel is now ready to exit", kind: record.Stopped, text: "stop"},
	{start: "Crashed running the instruction", kind: record.Stopped, text: "crash"},
	{start: "=== ASSERTION FAILED", kind: record.Stopped, text: "crash"},
	{start: "Out Of Memory allocating", kind: record.Stopped, text: "crash"},

	{start: "Executing user requested FAILOVER of '", kind: forcedFailover, read: readGroup},
	{start: "Failed to resolve hostname '", kind: record.Unresolved, read: readName},
	{start: "WARNING: Sentinel was not able to save", kind: record.ConfigUnsaved},
	{start: "CONFIG REWRITE failed", kind: record.ConfigUnsaved},
	{start: "Next failover delay: I will not start a failover before ", kind: record.SentinelEvent, event: sentinel.FailoverDelayed},

	{start: "$master MODE enabled", kind: record.BecameMaster, read: readOrder},
	{start: "REPLICAOF ", kind: record.BecameReplica, read: readReplicaOf},
	{start: "SLAVE OF ", kind: record.BecameReplica, read: readReplicaOf},
	{start: "Connecting to $master ", kind: follows, read: readAddr},
	{start: "Reconnecting to $master ", kind: follows, read: readAddr},
	{start: "Connection with $master lost", kind: record.LinkDown},
	{start: "$master timeout: no data nor PING", kind: record.LinkDown, text: "repl-timeout"},
	{start: "Successful partial resynchronization with", kind: record.LinkUp, text: "partial"},
	{start: "$master <-> $replica sync: $master accepted a Partial", kind: record.LinkUp, text: "partial"},
	{start: "$master <-> $replica sync: Finished with success", kind: record.LinkUp, text: "full"},
	{start: "$master <-> $replica sync: receiving ", kind: record.FullSyncStarted},
	{start: "Error condition on socket for SYNC: ", kind: record.SyncRefused, read: readRefusal},
	{start: "Unable to connect to $master: ", kind: record.SyncRefused, text: "the name does not resolve", read: readRefusal},
	{start: "Timeout connecting to the $master", kind: record.SyncRefused, text: "connection timeout"},
	{start: "$master did not respond to ", kind: record.SyncRefused, text: "connection closed"},
	{start: "$master is currently unable to PSYNC", kind: record.SyncRefused, read: readRefusal},
	{start: "Error reply to PING from $master", kind: record.SyncRefused, read: readRefusal},
	{start: "Unexpected reply to PSYNC from $master", kind: record.SyncRefused, read: readRefusal},
	{start: "$master aborted replication with an error", kind: record.SyncRefused, read: readRefusal},
	{start: "Unable to AUTH to $master", kind: record.SyncRefused, text: "WRONGPASS"},

	{start: "$replica ", kind: serves, read: readAsker},
	{start: "Synchronization with $replica ", kind: record.ReplicaOnline, read: readAddr},
	{start: "Connection with $replica ", kind: record.ReplicaLost, read: readAddr},
	{start: "Slow script detected", kind: record.WritesRefused, text: "BUSY"},
	{start: "Lua slow script detected", kind: record.WritesRefused, text: "BUSY"},
}

var peerVoted = pattern{kind: record.SentinelEvent, event: sentinel.PeerVoted}

var eventKinds = map[string]bool{}

// byStart has the patterns by a hash of their first two bytes, so that most lines are compared with few.
var byStart = func() (table [1024][]pattern) {
	add := func(p pattern) {
		if list := &table[startHash(p.start)]; !slices.ContainsFunc(*list, func(other pattern) bool { return other.start == p.start }) {
			*list = append(*list, p)
		}
	}
	spellings := func(text, name string, words ...string) (all []string) {
		all = []string{text}
		for i := 0; i < len(all); i++ {
			for _, word := range words {
				if strings.Contains(all[i], name) {
					all = append(all, strings.Replace(all[i], name, word, 1))
				}
			}
		}
		return slices.DeleteFunc(all, func(text string) bool { return strings.Contains(text, name) })
	}
	for _, p := range patterns {
		for _, start := range spellings(p.start, "$master", "MASTER", "Master", "master", "PRIMARY", "Primary", "primary") {
			for _, p.start = range spellings(start, "$replica", "REPLICA", "Replica", "replica", "SLAVE", "Slave", "slave") {
				add(p)
			}
		}
	}
	for _, kind := range append([]sentinel.EventKind{sentinel.RoleChange, sentinel.RoleMismatch}, sentinel.EventKinds...) {
		eventKinds[string(kind)] = true
		add(pattern{start: string(kind) + " ", kind: record.SentinelEvent, event: kind})
	}
	return table
}()

func startHash(text string) int { return int(text[0]&31)<<5 | int(text[1]&31) }

func patternOf(said string) *pattern {
	if len(said) < 2 {
		return nil
	}
	list := byStart[startHash(said)]
	for i := range list {
		if strings.HasPrefix(said, list[i].start) {
			return &list[i]
		}
	}
	if _, rest, _ := strings.Cut(said, " "); strings.HasPrefix(rest, "voted for ") {
		return &peerVoted
	}
	return nil
}

// findMessage gives the first place in a line at which a message may begin, or -1.
func findMessage(line string) int {
	for i := 0; i+2 < len(line); i++ {
		if i > 0 && line[i-1] != ' ' && line[i-1] != '"' && line[i-1] != '\t' {
			continue
		}
		if c := line[i]; c == 'v' && strings.HasPrefix(line[i:], "voted for ") && i > 1 {
			return strings.LastIndexAny(line[:i-1], " \"\t") + 1
		} else if c == '+' || c == '-' {
			if word, _ := cutWrapper(firstWord(line[i:])); eventKinds[word] {
				return i
			}
		} else if c <= 'Z' && c >= 'A' {
			for _, p := range byStart[startHash(line[i:])] {
				if strings.HasPrefix(line[i:], p.start) {
					return i
				}
			}
		}
	}
	return -1
}

// parse gives the zero message for a text that only begins like the pattern.
func (p *pattern) parse(said string) message {
	m := message{kind: p.kind, stage: p.stage, text: p.text}
	if p.event != "" {
		m.readEvent(p.event, strings.Fields(said))
	} else if p.read != nil {
		p.read(&m, said[len(p.start):])
	}
	return m
}

var version = regexp.MustCompile(`^\d+\.\d+\.\d+`)

func readVersion(m *message, rest string) { m.text += version.FindString(rest) }

func readPort(m *message, rest string) {
	mode, port, _ := strings.Cut(rest, ", port=")
	if m.own.Port, _ = strconv.Atoi(strings.TrimSuffix(port, ".")); mode == "sentinel" {
		m.text = mode
	}
}

func readID(m *message, rest string) { m.id = parseID(firstWord(rest)) }

func readGroup(m *message, rest string) { m.event.Group, _, _ = strings.Cut(rest, "'") }

func readName(m *message, rest string) {
	name, _, _ := strings.Cut(rest, "'")
	m.text = hostOf(firstWord(name))
}

func readAddr(m *message, rest string) {
	if m.addr = parseAddr(firstWord(rest)); m.addr.Host == "" {
		*m = message{}
	}
}

func readAsker(m *message, rest string) {
	if readAddr(m, rest); !strings.Contains(rest, " asks for synchronization") {
		*m = message{}
	}
}

func readReplicaOf(m *message, rest string) {
	readOrder(m, rest)
	readAddr(m, rest)
}

// readOrder reads the client that gave an order. A sentinel names its connection after the start of its id.
func readOrder(m *message, rest string) {
	for word := range strings.FieldsSeq(rest) {
		switch name, value, _ := strings.Cut(word, "="); name {
		case "addr":
			m.orderer = parseAddr(value).Host
		case "laddr":
			m.own = parseAddr(value)
		case "name":
			if id, ok := strings.CutPrefix(value, "sentinel-"); ok {
				m.id = parseID(strings.TrimSuffix(id, "-cmd"))
			}
		case "cmd":
			if m.id.IsZero() && value != "exec" { // a sentinel's orders are transactions
				m.text, m.own = record.Operator, sentinel.Addr{} // who may well have come by loopback
			}
		}
	}
}

// refusals are the causes as a simulated replica notes them, by what a line says.
var refusals = [][2]string{
	{"refused", "connection refused"}, {"reset by peer", "connection reset"}, {"timed out", "connection timeout"},
	{"No route to host", record.NoRoute}, {"unreachable", record.NoRoute},
	{"NOMASTERLINK", "NOMASTERLINK"}, {"LOADING", "LOADING"}, {"NOAUTH", "NOAUTH"}, {"WRONGPASS", "WRONGPASS"},
	{"NOPERM", "NOPERM"}, {"MISCONF", "MISCONF"}, {"BUSY", "BUSY"}, {"DENIED", "DENIED"},
}

func readRefusal(m *message, rest string) {
	if i := slices.IndexFunc(refusals, func(r [2]string) bool { return strings.Contains(rest, r[0]) }); i >= 0 {
		m.text = refusals[i][1]
	}
	m.text = cmp.Or(m.text, "ERR")
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

// hostOf leaves out the login of a URL that was given in place of a host.
func hostOf(text string) string { return text[strings.LastIndexByte(text, '@')+1:] }

// parseAddr reads host:port. A masked port is 0.
func parseAddr(text string) (addr sentinel.Addr) {
	_ = addr.UnmarshalText([]byte(text))
	addr.Host = strings.Trim(hostOf(addr.Host), "[]")
	return addr
}

// parseID also takes an id that was shortened or masked.
func parseID(text string) sentinel.ID {
	digits := strings.TrimRight(text, ".")
	if id, ok := sentinel.ParseID((digits + strings.Repeat("0", 40))[:40]); ok {
		return id
	}
	return sha1.Sum([]byte(text))
}
