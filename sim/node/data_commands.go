package node

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/clock"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/wire"
)

var (
	replyOK = sentinel.Value{Kind: sentinel.Simple, Text: "OK"}

	// refusedAs gives the request that Redis refuses in the same states as a command.
	refusedAs = map[string]wire.Kind{
		"PING": wire.Ping, "REPLICAOF": wire.HandOver, "SLAVEOF": wire.HandOver, "SAVE": wire.HandOver,
		"BGSAVE": wire.HandOver, "FAILOVER": wire.HandOver, "SCRIPT": wire.KillScript,
	}
)

func replyError(text string) sentinel.Value { return sentinel.Value{Kind: sentinel.Error, Text: text} }

// Command runs an operator's command. The operator knows the password and what commands are renamed to.
func (d *Data) Command(words []string) sentinel.Value {
	verb := strings.ToUpper(words[0])
	if status := d.refusal(refusedAs[verb]); status != wire.OK {
		return replyError(status.Text())
	}
	if len(words) > 1 && (verb == "CONFIG" || verb == "CLIENT" || verb == "SCRIPT" || verb == "ACL") {
		verb, words = verb+" "+strings.ToUpper(words[1]), words[1:]
	}
	return d.run(verb, words[1:])
}

func (d *Data) run(verb string, args []string) sentinel.Value {
	switch {
	case verb == "PING":
		return sentinel.Value{Kind: sentinel.Simple, Text: "PONG"}
	case verb == "INFO":
		return d.info(args)
	case verb == "ROLE":
		return d.role()
	case (verb == "REPLICAOF" || verb == "SLAVEOF") && len(args) == 2:
		return d.replicaOf(args[0], args[1])
	case verb == "FAILOVER":
		return d.failoverCommand(args)
	case verb == "CONFIG SET" && len(args) > 0 && len(args)%2 == 0:
		return d.configSet(args)
	case verb == "ACL SETUSER" && len(args) > 0:
		return d.setUser(args[0], args[1:])
	case verb == "CONFIG REWRITE":
		return okOr(d.rewriteConfig(), "ERR Rewriting config file: the file cannot be written")
	case verb == "CLIENT PAUSE" && len(args) > 0:
		return d.clientPause(args)
	case verb == "CLIENT UNPAUSE":
		d.unpause()
	case verb == "CLIENT KILL" && len(args) == 2:
		return sentinel.Value{Kind: sentinel.Integer, Text: strconv.Itoa(d.clientKill(strings.ToLower(args[1]), nil))}
	case (verb == "SAVE" || verb == "BGSAVE") && d.child.snapshot != nil:
		return replyError("ERR Background save already in progress")
	case verb == "SAVE":
		defer d.blockSoon(d.timeFor(d.data, d.SyncRate), "")
		return okOr(d.saveNow(), "ERR")
	case verb == "BGSAVE":
		d.fork(child{toDisk: true})
		return sentinel.Value{Kind: sentinel.Simple, Text: "Background saving started"}
	case verb == "SCRIPT KILL":
		defer d.endScript()
		return okOr(d.busy, "NOTBUSY No scripts in execution right now.")
	default:
		return replyError("ERR unknown command, or wrong number of arguments")
	}
	return replyOK
}

func okOr(ok bool, failure string) sentinel.Value {
	if ok {
		return replyOK
	}
	return replyError(failure)
}

func (d *Data) replicaOf(host, port string) sentinel.Value {
	var master sentinel.Addr
	if !strings.EqualFold(host+" "+port, "no one") {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return replyError("ERR Invalid master port")
		}
		master = sentinel.Addr{Host: host, Port: int(number)}
	}
	switch {
	case d.handOver != nil:
		return replyError("ERR REPLICAOF not allowed while failing over.")
	case d.isReplica() && master == d.master:
		return sentinel.Value{Kind: sentinel.Simple, Text: "OK Already connected to specified master"}
	}
	d.follow(master, record.Operator)
	return replyOK
}

func (d *Data) configSet(pairs []string) sentinel.Value {
	config := d.DataConfig
	for pair := range slices.Chunk(pairs, 2) {
		if err := config.Set(pair[0], pair[1]); err != nil {
			return replyError(fmt.Sprintf("ERR CONFIG SET failed (possibly related to argument '%s')", pair[0]))
		}
	}
	startsAOF := config.AppendOnly && !d.AppendOnly
	if config.RequirePass != d.RequirePass {
		config.Users = withDefaultPassword(config.Users, config.RequirePass)
	}
	d.DataConfig, d.nextSavePoint = config, 0
	d.listener.configure(&d.Access, d.RequirePass)
	if startsAOF {
		d.syncAOF()
	}
	d.countGoodReplicas(d.seconds())
	d.refresh()
	return replyOK
}

// setUser adds rules to a user's line, all or none. Those who are logged in stay so.
func (d *Data) setUser(name string, rules []string) sentinel.Value {
	line := (&scenarios.Node{Data: &d.DataConfig}).UserLine(name)
	if line == nil {
		line = []string{name}
	}
	line = slices.Concat(line, rules)
	if _, err := redistext.ParseUser(line[1:], d.Dialect(d.Plan.Version, false)); err != nil {
		return replyError("ERR Error in ACL SETUSER modifier")
	}
	d.Users = append(slices.DeleteFunc(slices.Clone(d.Users), func(other []string) bool { return other[0] == name }), line)
	d.listener.configure(&d.Access, d.RequirePass)
	d.refresh()
	return replyOK
}

// withDefaultPassword is what CONFIG SET requirepass does to a default user who has a line.
func withDefaultPassword(users [][]string, password string) [][]string {
	users, rules := slices.Clone(users), []string{"resetpass", ">" + password}
	if password == "" {
		rules = []string{"nopass"}
	}
	for i, line := range users {
		if line[0] == sentinel.DefaultUser {
			users[i] = slices.Concat(line, rules)
		}
	}
	return users
}

func (d *Data) clientPause(args []string) sentinel.Value {
	millis, err := strconv.ParseUint(args[0], 10, 40)
	if err != nil {
		return replyError("ERR timeout is not an integer or out of range")
	}
	d.pauseClients(clock.Time(millis)*clock.Millisecond, len(args) < 2 || !strings.EqualFold(args[1], "write"))
	return replyOK
}

func (d *Data) clientKill(class string, spared *session) int {
	if class == "master" && d.upstream.state == linked {
		d.upstream.broke(wire.EndOfStream)
		return 1
	}
	return d.killClients(func(s *session) bool {
		switch {
		case s == spared:
			return false
		case s.replica != nil:
			return class == "replica" || class == "slave"
		case s.subscribed:
			return class == "pubsub"
		}
		return class == "normal"
	})
}

// info has the sections of INFO that the model holds something of.
func (d *Data) info(sections []string) sentinel.Value {
	var info sentinel.Info
	d.fillInfo(&info)
	more := fmt.Sprintf("connected_slaves:%d\r\n", len(d.replicas))
	for i, r := range d.replicas {
		state := [...]string{"wait_bgsave", "wait_bgsave", "send_bulk", "online", "online"}[r.state]
		more += fmt.Sprintf("slave%d:ip=%s,port=%d,state=%s,offset=%d\r\n", i, r.announced.Host, r.announced.Port, state, r.acked)
	}
	return info.Reply(sections, more+fmt.Sprintf("master_replid:%s\r\nmaster_repl_offset:%d\r\n", d.streamID, d.offset))
}

func (d *Data) role() sentinel.Value {
	bulk := func(text string) sentinel.Value { return sentinel.Value{Kind: sentinel.Bulk, Text: text} }
	integer := func(n int64) sentinel.Value {
		return sentinel.Value{Kind: sentinel.Integer, Text: strconv.FormatInt(n, 10)}
	}
	array := func(items ...sentinel.Value) sentinel.Value {
		return sentinel.Value{Kind: sentinel.Array, Items: items}
	}
	if d.isReplica() {
		state := [...]string{"connect", "connecting", "handshake", "handshake", "handshake", "handshake", "sync", "sync", "connected"}[d.upstream.state]
		return array(bulk("slave"), bulk(d.master.Host), integer(int64(d.master.Port)), bulk(state), integer(d.offset))
	}
	var replicas []sentinel.Value
	for _, r := range d.replicas {
		if r.online() {
			replicas = append(replicas, array(bulk(r.announced.Host), bulk(strconv.Itoa(r.announced.Port)), bulk(strconv.FormatInt(r.acked, 10))))
		}
	}
	return array(bulk("master"), integer(d.offset), array(replicas...))
}
