package sim

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// SetTracing turns calls of Options.Trace off and on. They are on at first.
func (w *World) SetTracing(on bool) {
	w.env.Network.Tap, w.tracing = nil, on && w.options.Trace != nil
	if w.tracing || w.options.Playback {
		w.env.Network.Tap = w.tap
	}
}

func (w *World) tap(to *network.Conn, m wire.Message, sent clock.Time) {
	d := delivery{sent: sent.Duration(), at: w.Now(), from: int32(to.Remote().Node), to: int32(to.Local().Node), message: m}
	if m.Body != nil && m != wire.Pong || d.from == network.Nobody || d.to == network.Nobody {
		told := w.told(&d)
		told.From, told.To = cmp.Or(told.From, to.Remote().IP), cmp.Or(told.To, to.Local().IP)
		d.told, d.message = &told, wire.Message{}
	}
	if w.tracing {
		w.options.Trace(w.told(&d))
	}
	if w.options.Playback && (d.from != d.to || !to.Trusted) { // the page has no line from a node to itself
		w.sampler.add(d)
	}
}

// told puts a message into words.
func (w *World) told(d *delivery) record.Message {
	if d.told != nil {
		return *d.told
	}
	m := d.message
	message := record.Message{Sent: d.sent, At: d.at, Group: cmp.Or(w.groupName(int(d.from)), w.groupName(int(d.to)))}
	if d.from != network.Nobody {
		message.From = w.plan.Nodes[d.from].Name
	}
	if d.to != network.Nobody {
		message.To = w.plan.Nodes[d.to].Name
	}
	if m.Hello != nil {
		message.Group = m.Hello.Group
	} else if args := m.Args(); args != nil && args.Ask.Master.Port != 0 {
		message.Group = w.groupName(w.env.Names.Owner(args.Ask.Master))
	}
	message.Kind, message.Text = w.describe(m)
	return message
}

func (w *World) groupName(node int) string {
	if node < 0 || w.plan.Nodes[node].Group < 0 {
		return ""
	}
	return w.plan.Groups[w.plan.Nodes[node].Group].Name
}

// plainMessages are those with nothing in them worth showing.
var plainMessages = map[wire.Kind][2]string{
	wire.Greet:           {"SETNAME", "CLIENT SETNAME, after AUTH if there is a password"},
	wire.Ping:            {"PING", "PING"},
	wire.GetInfo:         {"INFO", "INFO"},
	wire.Subscribe:       {"SUBSCRIBE", "SUBSCRIBE __sentinel__:hello"},
	wire.SubscribeEvents: {"SUBSCRIBE", "SUBSCRIBE to events"},
	wire.KillScript:      {"SCRIPT", "SCRIPT KILL"},
	wire.DropClients:     {"CLIENT", "CONFIG REWRITE, CLIENT KILL, CLIENT UNPAUSE"},
	wire.ReplConf:        {"REPLCONF", "REPLCONF listening-port"},
	wire.OpenChannel:     {"PSYNC", "a step in opening the connection for a snapshot"},
	wire.OldSync:         {"PSYNC", "SYNC"},
	wire.Continue:        {"PSYNC", "+CONTINUE"},
	wire.Snapshot:        {"snapshot", "the end of the snapshot"},
	wire.Keepalive:       {"stream", "a newline, to keep the link alive"},
	wire.StreamGetAck:    {"stream", "REPLCONF GETACK"},
	wire.Call:            {"command", "a command of the application"},
	wire.Output:          {"reply", "a reply or a message for the application"},
	wire.Connected:       {"tcp", "connected"},
}

func (w *World) describe(m wire.Message) (kind, text string) {
	name := w.env.Names.Name
	switch m.Kind {
	case wire.Reply:
		return w.describeReply(m)
	case wire.Publish, wire.HelloHeard, wire.StreamHello:
		h := m.Hello
		return "hello", "hello from " + name(h.From) + ": master " + name(h.Master) +
			", config epoch " + digits(h.ConfigEpoch) + ", current epoch " + digits(h.CurrentEpoch)
	case wire.AskPeer:
		if ask := m.Args().Ask; !ask.Candidate.IsZero() {
			return "vote-request", "is " + name(ask.Master) + " down? Vote for " + w.ownerOf(ask.Candidate) + " in epoch " + digits(ask.Epoch)
		}
		return "ask", "is " + name(m.Args().Ask.Master) + " down?"
	case wire.ChangeRole:
		if target := m.Args().Target; target.Port != 0 {
			return "SLAVEOF", "SLAVEOF " + name(target) + ", CONFIG REWRITE, CLIENT KILL"
		}
		return "SLAVEOF", "SLAVEOF NO ONE, CONFIG REWRITE, CLIENT KILL"
	case wire.HandOver:
		return "FAILOVER", "CLIENT PAUSE WRITE, FAILOVER TO " + name(m.Args().Target)
	case wire.Write:
		return "SET", "SET, write " + digits(wire.WriteID(m.N).Number())
	case wire.StreamWrite:
		if id := wire.WriteID(m.N); w.env.WriteSizes[id.Client()] == 0 {
			return "stream", fmt.Sprint("replicated write ", id.Number(), " of the application")
		}
		return "stream", "replicated SET, write " + digits(wire.WriteID(m.N).Number())
	case wire.StreamFiller:
		return "stream", fmt.Sprintf("%d bytes that change no data", m.N)
	case wire.Wait:
		return "WAIT", fmt.Sprint("WAIT ", m.N)
	case wire.WaitReply:
		return "WAIT", fmt.Sprintf("%d replicas have the write", m.N)
	case wire.FindMaster:
		return "lookup", "who is the master of " + m.Body.Group + "?"
	case wire.EventHeard:
		return "event", string(m.Body.Event.Kind) + " " + m.Body.Event.Text()
	case wire.PSync:
		if m.Body.Sync.ID.IsZero() {
			return "PSYNC", "PSYNC ? -1"
		}
		return "PSYNC", fmt.Sprintf("PSYNC %.8s %d", m.Body.Sync.ID, m.Body.Sync.Offset+1)
	case wire.FullResync:
		return "PSYNC", fmt.Sprintf("+FULLRESYNC %.8s %d", m.Body.Sync.ID, m.Body.Sync.Offset)
	case wire.Ack:
		return "ACK", "REPLCONF ACK " + digits(m.N)
	case wire.Closed:
		return "tcp", "connection " + wire.Ending(m.N).String()
	}
	plain := plainMessages[m.Kind]
	return plain[0], plain[1]
}

// digits is for the commonest messages, of which a page puts so many into words that fmt would be felt.
func digits[T ~int | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

func (w *World) describeReply(m wire.Message) (kind, text string) {
	name := w.env.Names.Name
	switch body := m.Body; {
	case m == wire.Pong:
		return "PONG", "PONG"
	case wire.Status(m.N) != wire.OK:
		return "error", "-" + wire.Status(m.N).String()
	case body == nil:
		return "OK", "OK"
	case body.Info != nil && body.Info.Role == sentinel.Master:
		return "INFO", "role:master, " + digits(len(body.Info.Replicas)) + " replicas"
	case body.Info != nil:
		link := "down"
		if body.Info.LinkUp {
			link = "up"
		}
		return "INFO", "role:slave of " + name(body.Info.Master) + ", link " + link + ", offset " + digits(body.Info.Offset)
	case body.Answer != nil:
		master, verdict := name(body.Args.Ask.Master), " is not down"
		if body.Answer.Down {
			verdict = " is down"
		}
		if body.Answer.Vote.IsZero() {
			return "answer", master + verdict
		}
		return "vote", master + verdict + "; my vote is for " + w.ownerOf(body.Answer.Vote) + " in epoch " + digits(body.Answer.VoteEpoch)
	case body.Found != nil:
		return "lookup", "the master is " + name(body.Found.Announced)
	}
	return "lookup", "no such master"
}

func (w *World) ownerOf(id sentinel.ID) string {
	return (&record.Directory{IDs: w.owners}).Owner(id)
}
