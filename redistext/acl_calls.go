package redistext

import (
	"slices"
	"strings"
)

// Call is a command as far as ACL rules look at it.
type Call struct {
	Command    string // in upper case
	First      string // its subcommand or first argument
	Key        string // that it writes
	ReadKey    string
	Channel    string
	Categories []string // nil for the commands in categoriesOf
}

// String is the command's name, with its subcommand if it has one.
func (c *Call) String() string {
	if slices.Contains(containers, strings.ToLower(c.Command)) {
		return c.Command + " " + c.First
	}
	return c.Command
}

// categoriesOf has the commands that sentinels, replicas and the model's clients send, as in Redis 8.
var categoriesOf = map[string]string{
	"PING": "connection fast", "INFO": "dangerous slow", "PUBLISH": "pubsub fast", "SUBSCRIBE": "pubsub slow",
	"MULTI": "transaction fast", "EXEC": "transaction slow", "SET": "write string slow", "WAIT": "connection blocking slow",
	"SLAVEOF": admin, "REPLICAOF": admin, "FAILOVER": admin, "PSYNC": admin, "SYNC": admin, "REPLCONF": admin,
	"SENTINEL": admin, "CONFIG": admin, "CLIENT": admin + " connection", "SCRIPT": "scripting slow",
}

const admin = "admin dangerous slow"

func (c *Call) categories(dialect Dialect) []string {
	switch {
	case c.Categories != nil:
		return c.Categories
	case c.Command == "WAIT" && dialect.Before7:
		return []string{"keyspace", "slow"}
	case c.Command == "CLIENT" && c.First == "SETNAME" && !dialect.Before7:
		return []string{"connection", "slow"}
	}
	return strings.Fields(categoriesOf[c.Command])
}

var (
	// categoryNames are those of any version, and of the modules that come with Redis 8.
	categoryNames = strings.Fields(`all keyspace read write set sortedset list hash string array bitmap hyperloglog geo stream
		pubsub admin fast slow blocking dangerous connection transaction scripting ratelimit
		search json timeseries bloom cuckoo cms topk tdigest`)
	// containers are the commands whose subcommands have rights of their own since Redis 7.
	containers = strings.Fields(`acl client cluster command commandlog config function hotkeys latency memory module object
		pubsub script sentinel slowlog xgroup xinfo`)
	sentinelCommands = strings.Fields(`acl auth client command hello info ping psubscribe publish punsubscribe role sentinel
		shutdown subscribe unsubscribe`)
)

// Has reports whether the server has a command, given in lower case. It takes any name with a dot for a module's.
func (d Dialect) Has(command string) bool {
	if d.Sentinel {
		return slices.Contains(sentinelCommands, command)
	}
	return IsCommand(command) && command != "sentinel" || strings.Contains(command, ".")
}
