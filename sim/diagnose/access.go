package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/sim/record"
)

// refusal is an interval in which a server turned another node away.
type refusal struct {
	interval
	*record.Refusal
	server string
}

// readRefusals indexes them by server and peer.
func (r *run) readRefusals() {
	for i := range r.plan.Nodes {
		n := r.nodes[r.plan.Nodes[i].Name]
		for _, x := range n.notes[record.TurnedAway] {
			if x.Refusal != nil {
				key := [2]string{n.Name, x.Peer}
				r.refusals[key] = append(r.refusals[key], refusal{n.lasted(x, record.Stopped), x.Refusal, n.Name})
			}
		}
		for _, end := range n.notes[record.RefusalEnded] {
			all := r.refusals[[2]string{n.Name, end.Peer}]
			if i := slices.IndexFunc(all, func(x refusal) bool { return x.until > end.At && end.Refusal != nil && *x.Refusal == *end.Refusal }); i >= 0 {
				all[i].until = end.At
			}
		}
	}
}

// The commands by which the findings tell refusals apart.
const (
	askCommand = "SENTINEL IS-MASTER-DOWN-BY-ADDR"
	ackCommand = "REPLCONF ACK"
)

var (
	orderCommands  = []string{"MULTI", "SLAVEOF", "CONFIG", "CONFIG REWRITE", "CLIENT", "CLIENT KILL", "CLIENT PAUSE", "CLIENT UNPAUSE", "FAILOVER", "EXEC"}
	syncCommands   = []string{"PSYNC", "SYNC", "REPLCONF listening-port", ackCommand}
	lookupCommands = []string{"SENTINEL GET-MASTER-ADDR-BY-NAME", "SENTINEL MASTERS"}
)

// stopsAll reports whether it is the connection or the login that is refused.
func (x refusal) stopsAll() bool { return x.Command == "" || x.Command == "AUTH" }

// turnedAway says why, at some time in a window, a server refused a peer altogether or in one of these commands.
func (r *run) turnedAway(server, peer string, window interval, commands ...string) (reason, bool) {
	for _, x := range slices.Backward(r.refusals[[2]string{server, peer}]) {
		if x.within(window) >= 0 && (x.stopsAll() || slices.Contains(commands, x.Command)) {
			return r.refusalOf(x), true
		}
	}
	return reason{}, false
}

// refusesAny is turnedAway for the first of several servers of which it is true. The text names that server.
func (r *run) refusesAny(servers []*node, peer string, window interval, commands ...string) (reason, bool) {
	for _, server := range servers {
		if why, ok := r.turnedAway(server.Name, peer, window, commands...); ok {
			why.text = server.Name + " is " + why.text
			return why, true
		}
	}
	return reason{}, false
}

func (n *node) kind() string {
	switch {
	case n.Data != nil:
		return "replica"
	case n.Sentinel != nil:
		return "sentinel"
	}
	return "client"
}

func (r *run) refusalOf(x refusal) reason {
	server, peer := r.node(x.server), r.node(x.Peer)
	why := reason{interval: x.interval, text: fmt.Sprintf("refusing the %s, since %s", peer.kind(), x.Why())}
	switch x.Reason {
	case record.ProtectedMode:
		why.cause, why.fix = ProtectedMode, fix{"protected-mode", "Give the default user a password, and the other nodes that password; or set it to no."}
	case record.NotBound:
		why.cause, why.fix = NotListening, fix{"bind", "It must include the address by which the other hosts reach the server."}
	case record.UnusableSource:
		why.cause, why.fix = NotListening, fix{"bind", "On a Redis 6.2 sentinel, put the host's own address, or 0.0.0.0, first."}
		why.text = "out of the sentinel's reach, since " + x.Why()
	case record.NoSuchPort:
		why.cause, why.fix = NotListening, fix{"port", "The port in replicaof, in the monitor line and in each announced address must be one that the server listens on."}
	case record.NeedsTLS, record.NeedsPlainText:
		why.cause, why.fix = TLSMismatch, fix{"tls-replication", "Give it the same value on all data nodes and sentinels: with yes they must dial tls-port, and with no, port."}
	case record.UserOff:
		why.cause, why.fix = UserOff, fix{"user", fmt.Sprintf("Turn user %s on, or have the %s log in as another (%s).", x.User, peer.kind(), loginOf(peer, server).user)}
	case record.CommandDenied, record.KeyDenied, record.ChannelDenied:
		why.cause, why.fix = NoPermission, fix{"user", fmt.Sprintf("Add %s to the rules of user %s.", missingRule(x.Refusal, peer), x.User)}
	case record.UnknownCommand:
		why.cause, why.fix = ErrorReplies, renameFix
	case record.UnknownUser:
		why.cause, why.fix = WrongPassword, fix{loginOf(peer, server).user, "It must name a user that the server has."}
	default:
		why.cause, why.fix = WrongPassword, loginOf(peer, server).password
	}
	why.Evidence = blameSetting(why.fix.setting)
	switch {
	case why.cause == WrongPassword && x.Reason != record.UnknownUser:
		why.Settings = []string{why.fix.setting, "requirepass", "user"}
	case why.cause == TLSMismatch || x.Reason == record.NoSuchPort:
		why.Settings = []string{"announce-port", "monitor", "port", "replica-announce-port", "tls-port", "tls-replication"}
	}
	for _, n := range []*node{server, peer} { // a step may have changed either end
		if changed := r.stepsOn(n, interval{max(1, x.from-grace), x.from}); len(changed) > 0 {
			why.merge(Evidence{Steps: changed[len(changed)-1:]})
		}
	}
	slices.Sort(why.Settings)
	return why
}

// login is the settings with which one kind of node logs in to another.
type login struct {
	user     string
	password fix
}

func loginOf(peer, server *node) login {
	switch {
	case peer.Data != nil:
		return login{"masteruser", masterAuthFix}
	case peer.Sentinel != nil && server.Sentinel != nil:
		return login{"sentinel-user", peerPasswordFix}
	case peer.Sentinel != nil:
		return login{"auth-user", authPassFix}
	case server.Sentinel != nil:
		return login{"sentinel-user", fix{"sentinel-password", "The client's must be the sentinels' requirepass, or its user's password there."}}
	}
	return login{"user", clientPasswordFix}
}

// missingRule is all that the refused request needs, so that one change is enough.
func missingRule(x *record.Refusal, peer *node) string {
	switch {
	case x.Reason == record.KeyDenied:
		return "a pattern for the client's keys, such as ~*,"
	case x.Reason == record.ChannelDenied && peer.Client != nil:
		return "&+switch-master"
	case x.Reason == record.ChannelDenied:
		return "&__sentinel__:hello"
	case slices.Contains([]string{"FAILOVER", "CLIENT PAUSE", "CLIENT UNPAUSE"}, x.Command):
		return "+failover +client|pause +client|unpause"
	case slices.Contains(orderCommands, x.Command):
		return "+multi +slaveof +config|rewrite +client|kill +exec"
	case slices.Contains(syncCommands, x.Command):
		return "+psync +replconf"
	}
	return "+" + strings.ToLower(strings.ReplaceAll(x.Command, " ", "|"))
}

// effect says what a refusal means for the cluster.
func (r *run) effect(x refusal) string {
	server, peer := r.node(x.server), r.node(x.Peer)
	switch {
	case peer.Client != nil && x.Command == "SUBSCRIBE":
		return "A client that cannot subscribe does not hear of a switch."
	case peer.Client != nil:
		return ""
	case peer.Data != nil && x.Command == "PSYNC" && x.Reason == record.CommandDenied:
		return "A replica then tries the old SYNC, with which it never resumes or acknowledges."
	case x.Command == "REPLCONF listening-port":
		return "The master then lists the replica with port 0, where no sentinel finds it."
	case x.Command == ackCommand:
		return "The link breaks at each ACK."
	case peer.Data != nil:
		return "A replica that is refused cannot sync, and its master does not list it."
	case server.Sentinel != nil && x.Command == "PUBLISH":
		return "Hellos then pass only through the data nodes."
	case server.Sentinel != nil:
		return "A sentinel gets no agreement and no vote from a peer that refuses it."
	case x.stopsAll() || x.Command == "PING":
		return "A sentinel marks such a node down, although it is well, and cannot promote it."
	case x.Command == "INFO":
		return "Without INFO a sentinel finds no replica, and can promote none."
	case x.Command == "PUBLISH" || x.Command == "SUBSCRIBE":
		return "Sentinels find each other only by their hellos on the data nodes."
	case slices.Contains(orderCommands, x.Command):
		return "A sentinel's order to change roles is one transaction, and if one command is refused none runs."
	}
	return ""
}

// tellTurnedAway tells of like refusals together: a setting is mostly the same on all nodes of a kind.
func (r *run) tellTurnedAway() {
	type likeness struct {
		group, peerKind, why string
	}
	type told struct {
		refusal
		servers, peers []string
	}
	var all []*told
	index := map[likeness]*told{}
	for i := range r.plan.Nodes {
		server := r.nodes[r.plan.Nodes[i].Name]
		for _, note := range server.notes[record.TurnedAway] {
			for _, x := range r.refusals[[2]string{server.Name, note.Peer}] {
				if x.Refusal != note.Refusal {
					continue
				}
				key := likeness{r.groupOf(server), r.node(x.Peer).kind(), x.Why()}
				if index[key] == nil {
					index[key] = &told{refusal: x}
					all = append(all, index[key])
				}
				t := index[key]
				t.servers, t.peers = appendNew(t.servers, x.server), appendNew(t.peers, x.Peer)
				t.from, t.until = min(t.from, x.from), max(t.until, x.until)
			}
		}
	}
	for _, t := range all {
		slices.Sort(t.peers)
		f := Finding{At: t.from, Until: t.until, Group: r.groupOf(r.node(t.server))}
		f.Kind = map[string]Kind{"replica": Sync, "sentinel": Membership, "client": Refusal}[r.node(t.Peer).kind()]
		subject, since := fmt.Sprintf("%s %s away", act(t.servers, "turn"), list(t.peers)), ", since "
		if t.Reason == record.UnusableSource {
			subject = fmt.Sprintf("%s cannot connect to %s", list(t.peers), list(t.servers))
		} else if len(t.servers) > 1 {
			since = ", each since "
		}
		if t.until != never && r.node(t.server).running(t.until) && r.node(t.Peer).running(t.until) {
			subject += " " + r.untilText(t.until)
		}
		f.Nodes, f.Text = slices.Concat(t.servers, t.peers), strings.TrimSpace(subject+since+t.Why()+". "+r.effect(t.refusal))
		f.because(r.refusalOf(t.refusal))
		r.add(f)
	}
}

// groupOf is empty for a sentinel.
func (r *run) groupOf(n *node) string {
	if n.Group < 0 {
		return ""
	}
	return r.plan.Groups[n.Group].Name
}

// turnsAway reports whether a cause is a server's refusing a node that can reach its host.
func (c Cause) turnsAway() bool { return slices.Contains(refusalCauses, c) }

var refusalCauses = []Cause{WrongPassword, ProtectedMode, NotListening, TLSMismatch, UserOff, NoPermission}

// hellosRefused says why a peer's hellos did not reach a sentinel through the group's first master.
func (r *run) hellosRefused(g *group, from, to string, at time.Duration) (reason, bool) {
	sending, unsent := r.refusesAny(g.data[:1], from, interval{0, at}, "PUBLISH")
	hearing, unheard := r.refusesAny(g.data[:1], to, interval{0, at}, "SUBSCRIBE")
	if !unsent {
		sending = hearing
	}
	return sending, unsent || unheard
}
