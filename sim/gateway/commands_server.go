package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/gateway/command"
	"github.com/sentsim/sentsim/sim/gateway/keyspace"
	"github.com/sentsim/sentsim/sim/gateway/resp"
)

// The releases that the model is held to.
const valkeyNumber = "9.1.0"

func versionNumber(version sentinel.Version) string {
	return [...]string{sentinel.Redis8: "8.8.0", sentinel.Redis7: "7.0.15", sentinel.Redis62: "6.2.6", sentinel.Valkey: "7.2.4"}[version]
}

// serverCommand runs the commands that are about the server, nearly all of which the model has.
func (s *session) serverCommand(protocol resp.Version, call command.Call) resp.Reply {
	g := s.gateway
	switch args := call.Words[1:]; call.Name {
	case "info":
		return protocol.Text(s.info(args))
	case "role":
		return protocol.Value(g.rewriteRole(s.guest.Command(call.Words)))
	case "config|get":
		return s.configGet(args[1:])
	case "sentinel":
		return s.sentinelCommand(call)
	case "shutdown":
		s.noteOrder(call)
		s.guest.Shutdown()
		return nil // the connection's end is the reply
	case "config|set":
		if call.Option("notify-keyspace-events", 2) > 0 {
			return resp.Unsupported("notify-keyspace-events")
		}
	}
	return protocol.Value(s.order(call))
}

// order runs a command that may change the cluster.
func (s *session) order(call command.Call) sentinel.Value {
	call.Words = s.gateway.restoreAddresses(call.Words)
	s.noteOrder(call)
	return s.guest.Command(call.Words)
}

func (s *session) noteOrder(call command.Call) {
	s.gateway.world.NoteCommand(s.machine.Node.Name, redistext.Join(call.Words...))
}

var sentinelOrders = []string{"failover", "reset", "monitor", "remove", "set", "simulate-failure", "flushconfig", "debug"}

func (s *session) sentinelCommand(call command.Call) resp.Reply {
	g, name := s.gateway, strings.ToLower(call.Words[1])
	if slices.Contains(sentinelOrders, name) || name == "config" && call.Option("set", 2) == 2 {
		return s.protocol.Value(s.order(call))
	}
	value := s.guest.Command(g.restoreAddresses(call.Words))
	if value.Kind != sentinel.Array {
		return s.protocol.Value(value)
	}
	instance := func(fields sentinel.Value) resp.Reply {
		return s.protocol.Map(s.protocol.Values(g.rewriteFields(fields.Items))...)
	}
	switch name {
	case "get-master-addr-by-name", "get-primary-addr-by-name":
		g.rewritePair(&value.Items[0].Text, &value.Items[1].Text)
	case "master", "primary", "config":
		return instance(value)
	case "masters", "primaries", "replicas", "slaves", "sentinels":
		var instances []resp.Reply
		for _, fields := range value.Items {
			instances = append(instances, instance(fields))
		}
		return resp.Array(instances...)
	}
	return s.protocol.Value(value)
}

// info has the model's sections, and of the others what libraries look at.
func (s *session) info(wanted []string) string {
	section := func(name string) string { return s.gateway.rewriteInfo(s.guest.Command([]string{"INFO", name}).Text) }
	version := s.gateway.plan.Version
	server, mode := section("server")+"redis_version:"+versionNumber(version)+"\r\n", "redis_mode"
	if version == sentinel.Valkey {
		server += "server_name:valkey\r\nvalkey_version:" + valkeyNumber + "\r\n"
		mode = "server_mode"
	}
	clients := fmt.Sprintf("# Clients\r\nconnected_clients:%d\r\nblocked_clients:%d\r\n", len(s.sessions), len(s.blocked))
	sections := []string{server, clients}
	if d := s.guest.Data; d == nil {
		sections = append(sections, section("sentinel"))
	} else {
		sections[0] += mode + ":standalone\r\n"
		sections = append(sections,
			fmt.Sprintf("# Memory\r\nused_memory:%d\r\nmaxmemory:%d\r\nmaxmemory_policy:%s\r\n", d.Held().Bulk, d.MaxMemory, s.memoryPolicy()),
			fmt.Sprintf("# Persistence\r\nloading:%d\r\naof_enabled:%d\r\n", oneIf(d.State().Loading), oneIf(d.AppendOnly)),
			section("replication"), "# Cluster\r\ncluster_enabled:0\r\n", keyspaceTitle)
	}
	sections = slices.DeleteFunc(sections, func(text string) bool {
		title, _, _ := strings.Cut(text[len("# "):], "\r")
		return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(word string) bool {
			return slices.Contains([]string{strings.ToLower(title), "default", "all", "everything"}, strings.ToLower(word))
		})
	})
	if slices.Contains(sections, keyspaceTitle) {
		sections[len(sections)-1] += s.countKeys()
	}
	return strings.Join(sections, "\r\n")
}

const keyspaceTitle = "# Keyspace\r\n"

func (s *session) countKeys() (lines string) {
	for db := range keyspace.Databases {
		if keys, expiring := s.keyspace(s.guest.Data.Held()).Count(db, s.now()); keys > 0 {
			lines += fmt.Sprintf("db%d:keys=%d,expires=%d,avg_ttl=0\r\n", db, keys, expiring)
		}
	}
	return lines
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (s *session) memoryPolicy() string { return cmp.Or(s.guest.Data.MaxMemoryPolicy, "noeviction") }

// configGet has the settings that libraries and health checks ask for.
func (s *session) configGet(patterns []string) resp.Reply {
	d := s.guest.Data
	yesNo := func(on bool) string { return [...]string{"no", "yes"}[oneIf(on)] }
	var found []string
	for _, setting := range [][2]string{
		{"databases", strconv.Itoa(keyspace.Databases)}, {"cluster-enabled", "no"}, {"notify-keyspace-events", ""},
		{"maxclients", strconv.Itoa(MaxClients)}, {"maxmemory", fmt.Sprint(d.MaxMemory)}, {"maxmemory-policy", s.memoryPolicy()},
		{"appendonly", yesNo(d.AppendOnly)}, {"save", savePoints(d.Save)}, {"timeout", fmt.Sprint(d.IdleTimeout.Seconds())},
		{"min-replicas-to-write", strconv.Itoa(d.MinReplicasToWrite)}, {"min-replicas-max-lag", fmt.Sprint(d.MinReplicasMaxLag.Seconds())},
		{"replica-priority", strconv.Itoa(d.ReplicaPriority)}, {"replica-serve-stale-data", yesNo(d.ServeStaleData)},
		{"replica-read-only", yesNo(d.ReplicaReadOnly)}, {"slave-read-only", yesNo(d.ReplicaReadOnly)},
	} {
		if slices.ContainsFunc(patterns, func(pattern string) bool { return redistext.Match(strings.ToLower(pattern), setting[0]) }) {
			found = append(found, setting[:]...)
		}
	}
	return s.protocol.Map(resp.Each(found, resp.Bulk)...)
}

func savePoints(points []scenarios.SavePoint) string {
	var words []string
	for _, point := range points {
		words = append(words, fmt.Sprint(point.After.Seconds(), point.Changes))
	}
	return strings.Join(words, " ")
}

// describeCommands is COMMAND, with no tips, key specifications or documentation.
func (s *session) describeCommands(call command.Call) resp.Reply {
	describe := func(name string) resp.Reply {
		spec := command.Named(name)
		if spec == nil || !spec.In(s.gateway.plan.Version) {
			return s.protocol.Null()
		}
		category := func(name string) resp.Reply { return resp.Simple("@" + name) }
		fields := []resp.Reply{
			resp.Bulk(spec.Name), resp.Int(spec.Arity), s.protocol.Set(resp.Each(spec.Flags, resp.Simple)...),
			resp.Int(spec.First), resp.Int(spec.Last), resp.Int(spec.Step), s.protocol.Set(resp.Each(spec.Categories, category)...),
		}
		if s.gateway.plan.Version != sentinel.Redis62 {
			fields = append(fields, s.protocol.Set(), s.protocol.Set(), s.protocol.Set())
		}
		return resp.Array(fields...)
	}
	var names []string
	for _, spec := range command.All() {
		if spec.In(s.gateway.plan.Version) && !strings.Contains(spec.Name, "|") && spec.Name != "sentinel" {
			names = append(names, spec.Name)
		}
	}
	switch {
	case call.Name == "command|count":
		return resp.Int(len(names))
	case call.Name == "command|docs":
		return resp.Unsupported("COMMAND DOCS") // on which redis-cli turns to its own
	case len(call.Words) > 2:
		names = call.Words[2:]
	}
	return resp.Array(resp.Each(names, describe)...)
}
