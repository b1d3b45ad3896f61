package node

import (
	"slices"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/network"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

// session is a connection that a data node has accepted.
type session struct {
	data    *Data
	blocked *blockedCommands // nil unless a command of its is held back
	caller
	replica   *replica // set once it has sent PSYNC
	lastWrite int64    // the offset after it
	closed    bool
	announced sentinel.Addr // by REPLCONF
}

func (d *Data) accept(conn *network.Conn) network.Receiver {
	conn.SetKeepalive(serverKeepalive(clock.Of(d.TCPKeepalive)))
	s := &session{data: d, caller: d.listener.newCaller(conn)}
	d.sessions = append(d.sessions, s)
	return s
}

func serverKeepalive(idle clock.Time) network.Keepalive {
	return network.Keepalive{Idle: idle, Interval: max(idle/3, clock.Second), Count: 3}
}

func remove[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

func (s *session) close(why string) {
	d := s.data
	s.closed, s.blocked = true, nil
	s.conn.Close()
	d.sessions, d.blockedSessions = remove(d.sessions, s), remove(d.blockedSessions, s)
	if s.subscribed {
		d.subscribers = remove(d.subscribers, s)
	}
	if s.replica != nil {
		d.removeReplica(s.replica, why)
	}
	if s.guest != nil {
		d.Gateway.Left(s.guest)
	}
}

func (s *session) peerName() string {
	return s.data.Names.Name(sentinel.Addr{Host: s.conn.Remote().IP})
}

func (s *session) reply(status wire.Status) { s.conn.Send(wire.ReplyWith(status)) }

// Receive runs one command.
func (s *session) Receive(m wire.Message) {
	d := s.data
	if len(d.blockedSessions) > 0 {
		d.endOverdueWaits()
	}
	if (d.guarded || s.blocked != nil || m.Body != nil) && !s.admit(m) {
		return
	}
	switch m.Kind {
	case wire.Write:
		s.write(wire.WriteID(m.N))
	case wire.Ping:
		s.conn.Send(wire.Pong)
	case wire.Publish:
		d.publish(m.Hello)
		s.reply(wire.OK)
	case wire.Ack:
		d.acknowledged(s.replica, m.N)
	case wire.GetInfo:
		body := d.takeInfo()
		d.fillInfo(body.Info)
		s.conn.Send(wire.Message{Kind: wire.Reply, Body: body})
	default:
		s.receiveRare(m)
	}
}

func (s *session) receiveRare(m wire.Message) {
	d := s.data
	switch m.Kind {
	case wire.Closed:
		s.close("the connection ended")
	case wire.Keepalive:
		s.replica.lastAck = d.seconds()
	case wire.Greet, wire.ReplConf:
		status := d.listener.login(&s.caller, m.Args())
		if m.Kind == wire.ReplConf && status == wire.OK && d.listener.mayReplConf(&s.caller, m.Kind) {
			s.announced = m.Body.Addr
		}
		s.reply(status)
	case wire.Subscribe:
		s.subscribed, d.subscribers = true, append(d.subscribers, s)
		s.reply(wire.OK)
	case wire.ChangeRole:
		d.changeRole(m.Args().Target, s.peerName())
		d.rewriteAndKill(s)
	case wire.DropClients:
		d.rewriteAndKill(s)
		d.unpause()
	case wire.HandOver:
		timeout := clock.Time(m.Args().Timeout) * clock.Millisecond
		d.startHandOver(&handOver{to: m.Args().Target, until: d.Now() + timeout, orderedBy: s.peerName()})
		d.pauseClients(timeout, false)
		s.reply(wire.OK)
	case wire.KillScript:
		s.reply(wire.OK)
		d.endScript()
	case wire.OpenChannel:
		s.conn.Send(m)
	case wire.PSync, wire.OldSync:
		s.sync(m.Body.Sync, m.Kind == wire.OldSync)
	case wire.Call:
		s.serveGuest(m)
	case wire.Wait:
		s.wait(int(m.N), m.Body.Timeout)
	default:
		s.reply(wire.Err)
	}
}

// admit refuses a command, holds it back, or lets it run.
func (s *session) admit(m wire.Message) bool {
	d := s.data
	switch {
	case m.Kind == wire.Ack:
		return s.mayAcknowledge()
	case m.Kind == wire.Closed || s.replica != nil:
		return true
	case s.blocked != nil:
		s.blocked.unread = append(s.blocked.unread, m)
		return false
	case m.Kind == wire.Call: // only the gateway knows what command it is
		return true
	}
	status := d.listener.permits(&s.caller, m, d.Renames)
	if status == wire.OK {
		status = d.refusal(m.Kind)
	}
	switch {
	case d.awaitsSnapshot:
		s.block(&blockedCommands{unread: []wire.Message{m}})
	case status != wire.OK && m.Kind == wire.ChangeRole:
		d.Note(record.Entry{Kind: record.OrderRefused, Peer: s.peerName(), Text: status.String()})
		s.reply(wire.ExecAbort)
	case status != wire.OK:
		s.reply(status)
	case d.pauses(m.Kind):
		s.block(&blockedCommands{unread: []wire.Message{m}})
	default:
		return true
	}
	return false
}

// mayAcknowledge ends the link of a replica whose ACK is refused, as there is no place for a reply in
// the stream. Redis 6.2 puts one there, and so ruins it.
func (s *session) mayAcknowledge() bool {
	d := s.data
	// Only after a diskless snapshot is the first ACK a real one. Else it just marks the end of the load.
	sent := s.replica.state == streaming || d.DisklessSync && s.account.allows(takeDiskless)
	if s.replica.oldSync || !sent || d.listener.mayReplConf(&s.caller, wire.Ack) {
		return true
	}
	if d.Plan.Version == sentinel.Redis62 {
		s.reply(wire.NoPerm)
	} else {
		s.close("its ACK is refused")
	}
	return false
}

// changeRole is a sentinel's SLAVEOF. Valkey's sentinel first calls off a FAILOVER that is under way.
func (d *Data) changeRole(master sentinel.Addr, orderedBy string) {
	if d.Plan.Version == sentinel.Valkey {
		d.abortHandOver(orderedBy)
	}
	if d.handOver != nil {
		d.Note(record.Entry{Kind: record.OrderRefused, Peer: orderedBy, Text: record.FailoverInProgress})
		return
	}
	d.follow(master, orderedBy)
}

func (d *Data) closeIdle() {
	for _, s := range slices.Clone(d.sessions) {
		if d.listener.isIdle(&s.caller, s.replica != nil || s.subscribed || s.blocked != nil || d.busy || d.loading) {
			s.close("timeout")
		}
	}
}

// write replies in the same pass that feeds the replicas, and never waits for them.
func (s *session) write(id wire.WriteID) {
	d := s.data
	if d.writeRefusal == wire.OK {
		s.apply(id)
	}
	s.send(wire.ReplyWith(d.writeRefusal))
}

func (s *session) apply(id wire.WriteID) {
	d := s.data
	d.store(id)
	if d.isReplica() {
		d.Checker.ReplicaWrote(d.Index)
		return
	}
	d.propagate(wire.Message{Kind: wire.StreamWrite, N: int64(id)})
	s.lastWrite = d.offset
}

// send keeps a reply until the end of a pass that runs what was held back.
func (s *session) send(reply wire.Message) {
	if d := s.data; d.releasing {
		d.unsent = append(d.unsent, unsentReply{s, reply})
	} else {
		s.conn.Send(reply)
	}
}

func (d *Data) store(id wire.WriteID) {
	d.data.Add(id)
	writes := d.Pipelines[id.Client()]
	d.changes += writes
	if d.MaxMemory > 0 && d.outOfMemory() {
		d.refresh()
	}
	if d.changes >= d.nextSavePoint {
		d.passSavePoints(writes)
	}
}

// rewriteAndKill is the end of each transaction that Sentinel sends.
func (d *Data) rewriteAndKill(sender *session) {
	if sender.account.allows(configRewrite) {
		d.rewriteConfig()
	} else {
		d.Note(record.Entry{Kind: record.ConfigUnsaved})
	}
	if sender.account.allows(clientKill) {
		d.killClients(func(s *session) bool { return s != sender && s.replica == nil })
		d.Note(record.Entry{Kind: record.ClientsKilled, Peer: sender.peerName()})
	}
	sender.reply(wire.OK)
}

func (d *Data) killClients(chosen func(*session) bool) (killed int) {
	for _, s := range slices.Clone(d.sessions) {
		if !s.closed && chosen(s) {
			s.close("CLIENT KILL")
			killed++
		}
	}
	return killed
}
