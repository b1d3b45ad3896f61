package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// Snapshot is the state of some nodes at one moment.
type Snapshot struct {
	At        time.Duration
	Nodes     []record.NodeState
	Directory *record.Directory
}

// String says what each node is and believes, for a terminal.
func (s Snapshot) String() string {
	var out strings.Builder
	out.WriteString(terminal.Bold("At "+text.Seconds(s.At)) + "\n")
	var unreached []string // in order of first mention
	senders := map[string][]string{}
	width := 0
	for _, n := range s.Nodes {
		width = max(width, len(text.Safe(n.Name)))
	}
	for _, n := range s.Nodes {
		label := fmt.Sprintf("%-*s  ", width, text.Safe(n.Name))
		for _, line := range s.lines(n) {
			out.WriteString(hang(label, line) + "\n")
			label = strings.Repeat(" ", width+4)
		}
		if names := text.Names(n.CutFrom); names != "" {
			if senders[names] == nil {
				unreached = append(unreached, names)
			}
			senders[names] = append(senders[names], n.Name)
		}
	}
	for _, names := range unreached {
		out.WriteString(hang("", fmt.Sprintf("Packets from %s do not reach %s.", text.Names(senders[names]), names)) + "\n")
	}
	return out.String()
}

func (s Snapshot) lines(n record.NodeState) []string {
	var lines []string
	switch {
	case n.Data != nil:
		lines = []string{dataText(n.Data)}
	case n.Sentinel != nil:
		lines = s.sentinelLines(n)
	case n.Client != nil:
		lines = []string{clientText(n.Client)}
	default:
		lines = []string{map[record.Status]string{
			record.Down: "DOWN: its host refuses connections", record.PoweredOff: "POWERED OFF", record.Absent: "ABSENT",
		}[n.Status]}
	}
	if n.Status == record.Frozen {
		lines[0] = "PAUSED " + lines[0]
	}
	var places []string
	if n.Host != "" && n.Host != n.Name {
		places = append(places, "host "+n.Host)
	}
	if n.Zone != "" {
		places = append(places, "zone "+n.Zone)
	}
	if places != nil {
		lines[0] += " (" + strings.Join(places, ", ") + ")"
	}
	return lines
}

func dataText(d *record.DataState) string {
	var role string
	switch {
	case d.Role == sentinel.Master && len(d.Replicas) == 0:
		role = "master with no replica"
	case d.Role == sentinel.Master:
		role = "master of " + text.Names(d.Replicas)
	case d.LinkUp:
		role = "replica of " + d.Master + ", link up"
	default:
		role = "replica of " + d.Master + ", link DOWN"
	}
	role += fmt.Sprintf(", offset %d, holds %s", d.Offset, text.Count(d.Writes, "write"))
	switch d.Refusal {
	case "":
		return role + ", takes writes"
	case "READONLY":
		return role
	}
	return role + ", takes no writes (" + d.Refusal + ")"
}

func clientText(c *record.ClientState) string {
	state := "knows no master"
	if c.Connected {
		state = "connected to " + c.Master
	} else if c.Master != "" {
		state = "not connected, takes " + c.Master + " for master"
	}
	return fmt.Sprintf("client, %s, %s acknowledged, %d failed", state, text.Count(c.Acked, "write"), c.Failed)
}

// clockReader reads one sentinel's wall-clock stamps as true time.
type clockReader struct {
	Snapshot
	wall sentinel.Millis
}

func (r clockReader) when(stamp sentinel.Millis) string {
	return text.ShortSeconds(r.At + time.Duration(stamp-r.wall)*time.Millisecond)
}

func (s Snapshot) sentinelLines(n record.NodeState) []string {
	view, r := n.Sentinel, clockReader{s, n.Wall}
	lines := []string{fmt.Sprintf("sentinel, epoch %d", view.CurrentEpoch)}
	if view.Tilt {
		lines[0] += ", in TILT until " + r.when(view.TiltSince+view.Periods.Tilt)
	}
	for _, g := range view.Groups {
		lines = append(lines, r.masterLine(g))
		if line := r.electionLine(g); line != "" {
			lines = append(lines, line)
		}
		lines = append(lines, r.recordsLine("replicas", g, g.Replicas), r.recordsLine("peers", g, g.Peers))
	}
	return lines
}

func (r clockReader) masterLine(g sentinel.GroupView) string {
	line := fmt.Sprintf("%s: names %s, config epoch %d", g.Name, r.Directory.Name(g.Announced), g.ConfigEpoch)
	if g.Announced != g.Master.Addr {
		line += ", but still watches " + r.Directory.Name(g.Master.Addr)
	}
	switch {
	case g.ODown:
		line += fmt.Sprintf("; SDOWN since %s, ODOWN since %s", r.when(g.Master.SDownSince), r.when(g.ODownSince))
	case g.Master.SDown:
		line += fmt.Sprintf("; SDOWN since %s, short of the quorum of %d", r.when(g.Master.SDownSince), g.Quorum)
	case g.Master.WaitingSince != 0 && r.wall-g.Master.WaitingSince > overdue:
		line += fmt.Sprintf("; PING unanswered since %s, so SDOWN is due at %s", r.when(g.Master.WaitingSince), r.when(g.Master.WaitingSince+g.DownAfter))
	}
	return line
}

// overdue is the wait from which a PING is worth a mention.
const overdue = 200

func (r clockReader) electionLine(g sentinel.GroupView) string {
	var parts []string
	if g.Failover != sentinel.NoFailover {
		parts = append(parts, fmt.Sprintf("its attempt of epoch %d is in %s since %s", g.AttemptEpoch, g.Failover, r.when(g.FailoverSince)))
	}
	if !g.Vote.IsZero() {
		parts = append(parts, r.vote(g.Vote, g.VoteEpoch))
	}
	if g.Failover == sentinel.NoFailover && g.RetryAt > r.wall {
		parts = append(parts, "may not start an election before "+r.when(g.RetryAt))
	}
	return strings.Join(parts, "; ")
}

func (r clockReader) vote(candidate sentinel.ID, epoch int64) string {
	return fmt.Sprintf("voted for %s in epoch %d", r.Directory.Owner(candidate), epoch)
}

func (r clockReader) recordsLine(label string, g sentinel.GroupView, records []sentinel.InstanceView) string {
	if len(records) == 0 {
		return label + ": none known"
	}
	texts := make([]string, len(records))
	for i, record := range records {
		texts[i] = r.Directory.Name(record.Addr)
		if marks := r.marks(g, record); len(marks) > 0 {
			texts[i] += " (" + strings.Join(marks, ", ") + ")"
		}
	}
	slices.SortFunc(texts, func(a, b string) int { return text.CompareNames(strings.Fields(a)[0], strings.Fields(b)[0]) })
	return label + ": " + strings.Join(texts, ", ")
}

// marks are what is out of the ordinary about a replica or peer.
func (r clockReader) marks(g sentinel.GroupView, v sentinel.InstanceView) []string {
	var marks []string
	mark := func(holds bool, text string) {
		if holds {
			marks = append(marks, text)
		}
	}
	mark(v.SDown, "SDOWN")
	mark(v.Disconnected, "disconnected")
	if v.Role == sentinel.Peer {
		mark(v.SaysDown && g.Master.SDown, "says down")
		mark(!v.Vote.IsZero() && g.Failover != sentinel.NoFailover, r.vote(v.Vote, v.VoteEpoch))
		return marks
	}
	heard := v.LastInfo != 0 && v.ReportedRole == sentinel.Replica
	mark(v.Promoted, "chosen")
	mark(v.ReportedRole == sentinel.Master, "reports master since "+r.when(v.RoleSince))
	mark(heard && v.Follows != g.Master.Addr, "follows "+r.Directory.Name(v.Follows))
	mark(heard && !v.LinkUp, "link down")
	mark(heard && v.Priority != 100, fmt.Sprintf("priority %d", v.Priority))
	mark(heard, fmt.Sprintf("offset %d", v.Offset))
	mark(v.Reconf.Sent || v.Reconf.InProgress, "being moved")
	return marks
}
