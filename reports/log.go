package reports

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// WriteLog writes what the named nodes, or all, would have logged at Redis's default level. Unless
// one node is named, each line begins with its node's name.
func WriteLog(w io.Writer, r *record.History, nodes []string) error {
	if r.Server != "" {
		return errors.New("a real run's history does not hold its logs: they were the servers' own")
	}
	plan := r.Plan
	const firstPID = 1001
	pids, width := map[string]int{}, 0
	for i, node := range plan.Nodes {
		if node.Client == nil && (len(nodes) == 0 || slices.Contains(nodes, node.Name)) {
			pids[node.Name], width = firstPID+i, max(width, len(node.Name))
		}
	}
	out, addrs := bufio.NewWriter(w), firstAddrs(r.Directory)
	for _, entry := range r.Journal {
		if entry.Kind == record.Started {
			addrs[entry.Node] = entry.Addr
		}
		entry.Addr = cmp.Or(entry.Addr, addrs[entry.Peer])
		if _, shown := pids[entry.Node]; !shown {
			continue
		}
		if entry.Kind == record.Started {
			pids[entry.Node] += len(plan.Nodes)
		}
		var prefix string
		if len(nodes) != 1 {
			prefix = fmt.Sprintf("%-*s | ", width, entry.Node)
		}
		for _, message := range logMessages(entry, plan.Version) {
			line := prefix + redistext.LogLine{
				PID: pids[entry.Node], Role: roleMarks[entry.Role], Time: time.UnixMilli(int64(entry.Wall)).UTC(), Level: message[0], Text: message[2:],
			}.String()
			if _, err := out.WriteString(text.Safe(line) + "\n"); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// firstAddrs gives an address for each node; of several, always the same one.
func firstAddrs(directory *record.Directory) map[string]sentinel.Addr {
	addrs := map[string]sentinel.Addr{}
	for addr, name := range directory.Addrs {
		if known, ok := addrs[name]; !ok || addr.String() < known.String() {
			addrs[name] = addr
		}
	}
	return addrs
}

var roleMarks = map[sentinel.Role]byte{sentinel.Master: 'M', sentinel.Replica: 'S', sentinel.Peer: 'X'}

var valkeyWords = strings.NewReplacer("MASTER", "PRIMARY", "master", "primary", "Master", "Primary", "Redis", "Valkey")

// logMessages gives an entry's lines, each after the mark of its level. Redis logs nothing of some
// entries: a killed or stopped process cannot.
func logMessages(e record.Entry, version sentinel.Version) []string {
	if e.Kind == record.SentinelEvent {
		if level := e.Event.Kind.Level(); level != sentinel.Verbose {
			return []string{string(level) + " " + e.Event.Line()}
		}
		return nil
	}
	patterns := dataMessages(e)
	if e.Role == sentinel.Peer {
		patterns = sentinelMessages(e)
	}
	messages := make([]string, len(patterns))
	for i, pattern := range patterns {
		if version == sentinel.Valkey {
			pattern = valkeyWords.Replace(pattern)
		}
		messages[i] = strings.NewReplacer("<addr>", e.Addr.String(), "<text>", e.Text).Replace(pattern)
	}
	return messages
}

func sentinelMessages(e record.Entry) []string {
	switch {
	case e.Kind == record.Started:
		return []string{"* Running mode=sentinel, port=26379."}
	case e.Kind == record.Stopped && e.Text == string(scenarios.Stop):
		return []string{"* User requested shutdown...", "# Sentinel is now ready to exit, bye bye..."}
	case e.Kind == record.ConfigSaved:
		return []string{"* Sentinel new configuration saved on disk"}
	case e.Kind == record.ConfigUnsaved:
		return []string{"# WARNING: Sentinel was not able to save the new configuration on disk!!!"}
	}
	return nil
}

var plainDataMessages = map[record.EntryKind][]string{
	record.Started:         {"* Server initialized"},
	record.ConfigUnsaved:   {"# CONFIG REWRITE failed"},
	record.BecameMaster:    {"* MASTER MODE enabled (user request from '<text>')"},
	record.BecameReplica:   {"* Connecting to MASTER <addr>", "* REPLICAOF <addr> enabled (user request from '<text>')"},
	record.FullSyncStarted: {"* MASTER <-> REPLICA sync: receiving streamed RDB from master"},
	record.ReplicaOnline:   {"* Synchronization with replica <addr> succeeded"},
	record.ReplicaLost:     {"* Connection with replica <addr> lost."},
	record.LinkDown:        {"* Connection with master lost."},
}

const cannotSyncYet = "* Master is currently unable to PSYNC but should be in the future: -<text>"

var syncRefusals = map[string]string{
	"connection refused":        "# Error condition on socket for SYNC: Connection refused",
	"connection reset":          "# Error condition on socket for SYNC: Connection reset by peer",
	"connection timeout":        "# Error condition on socket for SYNC: Connection timed out",
	"connection closed":         "# Master did not respond to command during SYNC handshake",
	"the name does not resolve": "# Unable to connect to MASTER: Invalid argument",
	"NOMASTERLINK":              cannotSyncYet,
	"LOADING":                   cannotSyncYet,
	"WRONGPASS":                 "# Unable to AUTH to MASTER: -<text>",
	"NOAUTH":                    "# Unexpected reply to PSYNC from master: -<text>",
}

func dataMessages(e record.Entry) []string {
	switch {
	case e.Kind == record.Stopped && e.Text == string(scenarios.Stop):
		return []string{"* User requested shutdown...", "# Redis is now ready to exit, bye bye..."}
	case e.Kind == record.SyncRefused:
		return []string{cmp.Or(syncRefusals[e.Text], "# Error reply to PING from master: '-<text>'")}
	case e.Kind == record.LinkDown && e.Text == "repl-timeout":
		return []string{"# MASTER timeout: no data nor PING received...", "* Connection with master lost."}
	case e.Kind == record.LinkUp && e.Text == "partial":
		return []string{"* MASTER <-> REPLICA sync: Master accepted a Partial Resynchronization."}
	case e.Kind == record.LinkUp:
		return []string{"* MASTER <-> REPLICA sync: Finished with success"}
	case e.Kind == record.DataDiscarded && e.Text == "full sync":
		return []string{"* MASTER <-> REPLICA sync: Flushing old data"}
	}
	return plainDataMessages[e.Kind]
}
