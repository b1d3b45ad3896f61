package conf

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
)

// checkStart finds what is wrong with lines that are each right alone, so that the server exits.
func (r *reader) checkStart(c *config) {
	fail := func(name, why string) { r.fail(c.lines[name].position, "Redis would refuse to start: %s", why) }
	if c.port == 0 && c.tlsPort == 0 && c.value("unixsocket") == "" && c.value("port") == "0" {
		fail("port", "with port 0 and no tls-port, it listens nowhere")
	}
	if c.port > 0 && c.port == c.tlsPort {
		fail("tls-port", "port and tls-port are the same; for TLS alone, add port 0")
	}
	if c.is("cluster-enabled", "yes") && c.replicaOf.host != "" {
		fail("replicaof", "replicaof cannot go with cluster-enabled yes")
	}
	needsTLS := "tls-port"
	if c.tlsPort == 0 {
		needsTLS = "tls-replication"
	}
	switch {
	case c.tlsPort == 0 && !c.dialsTLS():
	case c.value("tls-cert-file") == "" || c.value("tls-key-file") == "":
		fail(needsTLS, needsTLS+" needs tls-cert-file and tls-key-file")
	case c.value("tls-ca-cert-file")+c.value("tls-ca-cert-dir") == "" && (c.dialsTLS() || !c.is("tls-auth-clients", "no")):
		fail(needsTLS, needsTLS+" needs tls-ca-cert-file or tls-ca-cert-dir")
	}
}

// sentinelCommands are the only ones that a sentinel has, and so can rename.
var sentinelCommands = strings.Fields("ACL AUTH CLIENT COMMAND HELLO INFO PING PSUBSCRIBE PUBLISH PUNSUBSCRIBE QUIT RESET ROLE SENTINEL SHUTDOWN SUBSCRIBE UNSUBSCRIBE")

// renameOwn reads the rename-command line by which a server renames a command of its own.
func (r *reader) renameOwn(c *config, at position, args []string) {
	if !r.filled(at, args[0]) {
		return
	}
	command, name := strings.ToUpper(args[0]), strings.ToUpper(r.literal(args[1]))
	exists := func(name string) bool {
		if has, changed := c.commands[name]; changed {
			return has
		}
		return redistext.IsCommand(name) && !c.isSentinel || slices.Contains(sentinelCommands, name)
	}
	switch {
	case !exists(command) && c.isSentinel:
		r.refuse(at, `a sentinel has no such command. For one that data nodes have renamed, write "sentinel rename-command NAME COMMAND NEW-NAME"`)
	case !exists(command):
		r.refuse(at, "there is no such command to rename, or an earlier line has renamed it")
	case name != command && exists(name):
		r.refuse(at, "the new name is already that of a command")
	case !redistext.IsCommand(command): // it is a new name, and so a secret
		r.unknown("rename each command once", "%v renames a command a second time, which is left out", at)
	case !c.isSentinel:
		r.rename(c.settings, args)
	case name != command && slices.Contains([]string{"AUTH", "PING", "PUBLISH", "SENTINEL", "SUBSCRIBE"}, command):
		r.unknown("remove the line", "%v renames %s, which other sentinels and clients send to a sentinel; that is not modelled", at, command)
	}
	c.commands[command] = false
	c.commands[name] = name != ""
}

// rename hides a command's new name, which serves as a password.
func (r *reader) rename(settings scenarios.Settings, args []string) {
	command := strings.ToUpper(args[0])
	pair := redistext.Join(command, r.labels.NewName(command, strings.ToUpper(r.literal(args[1]))))
	settings["rename-command"] = strings.TrimSpace(settings["rename-command"] + " " + pair)
}
