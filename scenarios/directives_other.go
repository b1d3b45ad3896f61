package scenarios

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
)

// Effect is what a directive means to the model.
type Effect uint8

// The effects.
const (
	Unknown    Effect = iota // no version of Redis or Valkey has it
	Modelled                 // the simulation follows it
	Inert                    // it cannot change a simulation, and a scenario may have it
	Unmodelled               // it could change the outcome, so a scenario may not have it
)

// ClassifyRedis says what a line of redis.conf means to the model and, if it is Unmodelled, why.
// It does not check a Modelled value: DataConfig.Set does.
func ClassifyRedis(name, value string) (effect Effect, why string) {
	return dataDirectives.classify(canonicalName(name), value)
}

// ClassifySentinel is ClassifyRedis for sentinel.conf. Neither the word "sentinel" nor a group's
// name is part of the name or the value.
func ClassifySentinel(name, value string) (effect Effect, why string) {
	return sentinelDirectives.classify(canonicalName(name), value)
}

// IsRedisDirective reports whether a modelled setting is one that real servers have. The others, such
// as data-size and save-time, describe the machine or the data.
func IsRedisDirective(name string) bool {
	name = canonicalName(name)
	data, monitor := dataDirectives.find(name), sentinelDirectives.find(name)
	return data != nil && !data.has(notInRedis) || monitor != nil && !monitor.has(notInRedis)
}

// otherDirectives are the real directives that the model does not follow. Those that it does not list are inert.
type otherDirectives struct {
	unmodelled []unmodelled
}

// unmodelled directives could change an outcome, unless they have a harmless value.
type unmodelled struct {
	names    string
	why      string
	harmless []string
}

func (o *otherDirectives) classify(name, value string) (Effect, string) {
	if o == nil {
		return Unknown, ""
	}
	for _, u := range o.unmodelled {
		if !slices.Contains(strings.Fields(u.names), name) {
			continue
		}
		value = strings.ToLower(oneWord(strings.TrimSpace(value)))
		if on, err := parseSwitch(value); err == nil {
			value = redistext.FormatBool(on)
		} else if bytes, err := redistext.Size(value); err == nil {
			value = redistext.FormatSize(bytes)
		}
		if slices.Contains(u.harmless, value) {
			return Inert, ""
		}
		return Unmodelled, u.why
	}
	if isInert(name) {
		return Inert, ""
	}
	return Unknown, ""
}

// isInert is for a directive that its section does not model. One that the other section models is a mistake.
func isInert(name string) bool {
	return redistext.IsDirective(name) && (name == "hz" || dataDirectives.find(name) == nil) // a sentinel draws its own hz
}

// inInertFamily covers the families that gain a directive with most releases of Redis. A scenario may have any of them.
func inInertFamily(name string) bool {
	const families = "active-defrag- array- cluster- commandlog- hash-max- lazyfree- list-max- rdma- set-max- slowlog- stream- tls- zset-max-"
	return slices.ContainsFunc(strings.Fields(families), func(family string) bool { return strings.HasPrefix(name, family) })
}

func (o *otherDirectives) names() []string {
	names := slices.DeleteFunc(redistext.DirectiveNames(), func(name string) bool { return !isInert(name) })
	for _, u := range o.unmodelled {
		names = append(names, strings.Fields(u.names)...)
	}
	return names
}

var unmodelledAnywhere = []unmodelled{
	{"aclfile", "a scenario reads no files; put its lines under user, or use sentsim import", []string{""}},
	{"include", "a scenario includes no files; put their directives here, or use sentsim import", nil},
	{"loadmodule", "modules are not modelled; remove it", nil},
}

var otherDataDirectives = otherDirectives{
	unmodelled: slices.Concat(unmodelledAnywhere, []unmodelled{
		{"maxmemory-clients", "closing the clients that use the most memory is not modelled; remove it, or set it to 0", []string{"0"}},
		{"cluster-enabled", "Redis Cluster does not use Sentinel, and is not modelled", []string{"no"}},
		{"repl-disable-tcp-nodelay", "the delay that it adds to replication is not modelled; remove it, and raise that link's latency", []string{"no"}},
		{"rdb-del-sync-files", "deleting the snapshot after a full sync is not modelled; remove it, and restart with disk: wiped", []string{"no"}},
		{"no-appendfsync-on-rewrite", "rewrites of the append-only file are not modelled; remove it, or use appendfsync no for the worst case", []string{"no"}},
		{"replica-ignore-disk-write-errors", "a replica that ignores disk errors is not modelled; remove it", []string{"no"}},
		{"shutdown-on-sigterm shutdown-on-sigint", "only the default shutdown is modelled; remove it", []string{"default"}},
		{"key-load-delay rdb-key-save-delay", "delays for each key are not modelled; use data-size, load-rate and sync-rate", []string{"0"}},
	}),
}

var otherSentinelDirectives = otherDirectives{
	unmodelled: slices.Concat(unmodelledAnywhere, []unmodelled{
		{"tcp-keepalive", "only the default, 300, is modelled on a sentinel; remove it", []string{"300"}},
		{"current-epoch config-epoch leader-epoch", "every run starts in epoch 0; remove it", []string{"0"}},
	}),
}
