package compose

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/input/container"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
)

// sentinelVariables are those of Bitnami's sentinel image, after REDIS_ or VALKEY_.
var sentinelVariables = map[string]string{
	"quorum": "SENTINEL_QUORUM", "down-after-milliseconds": "SENTINEL_DOWN_AFTER_MILLISECONDS", "failover-timeout": "SENTINEL_FAILOVER_TIMEOUT",
	"master-reboot-down-after-period": "SENTINEL_MASTER_REBOOT_DOWN_AFTER_PERIOD", "auth-pass": "MASTER_PASSWORD", "requirepass": "SENTINEL_PASSWORD",
	"resolve-hostnames": "SENTINEL_RESOLVE_HOSTNAMES",
}

// edit is a line for one key of some services.
type edit struct {
	where, line string // where has %s for the services
	services    []string
}

type edits []edit

func (all *edits) add(service, where, line string) {
	i := slices.IndexFunc(*all, func(e edit) bool { return e.where == where && e.line == line })
	if i < 0 {
		i, *all = len(*all), append(*all, edit{where: where, line: line})
	}
	if e := &(*all)[i]; !slices.Contains(e.services, service) {
		e.services = append(e.services, service)
	}
}

// reword names the key of each service in which a change is made.
func (p *project) reword(change *audit.Change, before, after *scenarios.Plan) {
	settings, plain := container.ChangedSettings(before, after)
	if !plain {
		return
	}
	var all edits
	for _, s := range p.servers {
		for _, setting := range settings {
			if slices.Contains(setting.Nodes, s.node) {
				where, line := p.whereToSet(s, setting)
				all.add(s.service.Name, where, line)
			}
		}
		for _, field := range change.Fields {
			if w := before.WorkloadOf(&before.Nodes[before.Members[s.node][0]]); w != nil && w.Name == field.Workload {
				where, line := keyFor(s, field)
				all.add(s.service.Name, where, line)
			}
		}
	}
	if len(all) == 0 {
		return
	}
	change.Lines, change.InFiles = nil, true
	for _, e := range all {
		change.Lines = append(change.Lines, "# "+strings.Replace(e.where, "%s", text.Names(e.services), 1), e.line)
	}
	if slices.ContainsFunc(settings, func(s container.Setting) bool { return s.Sentinel }) {
		change.Caveat = strings.TrimSpace(change.Caveat + " A sentinel that has kept its file in a volume goes on with that file.")
	}
}

func (p *project) whereToSet(s server, setting container.Setting) (where, line string) {
	line = setting.Line()
	name, _, _ := strings.Cut(line, " ")
	if name == "sentinel" {
		name += " " + setting.Name
	}
	switch variable := sentinelVariables[setting.Name]; {
	case s.Bitnami != "" && s.Sentinel && variable != "":
		if s.Bitnami == "VALKEY_" {
			variable = strings.ReplaceAll(variable, "MASTER", "PRIMARY")
		}
		return "in the environment of %s", s.Bitnami + variable + ": " + strconv.Quote(line[strings.LastIndex(line, " ")+1:])
	case s.Bitnami != "" && s.Sentinel:
		return "as the command of %s", "/opt/bitnami/scripts/" + strings.ToLower(strings.TrimSuffix(s.Bitnami, "_")) + "-sentinel/run.sh --" + line
	case s.Bitnami != "":
		return "at the end of " + s.Bitnami + "EXTRA_FLAGS, in the environment of %s", "--" + line
	case setting.Name == "quorum":
		return "as the last word of the sentinel monitor line of %s", setting.Value
	case s.Config == "" && len(s.Args)+len(s.Entrypoint) == 0:
		return "as the command of %s, or at its end", "--" + line
	case s.Config == "" || slices.Contains(s.Flags, name):
		return "at the end of the server's flags, in the command of %s", "--" + line
	case s.Source != "":
		return "at the end of " + s.Source + ", for %s", line
	}
	return "at the end of the config that the command of %s writes", line
}

func keyFor(s server, field audit.Field) (where, line string) {
	switch field.Path {
	case audit.Replicas:
		return "more services like %s, each with files and ports of its own; or else", "deploy: {replicas: " + field.Value + "}"
	case "restartPolicy":
		return "in %s", "restart: " + strconv.Quote(field.Value)
	case "redis.storage":
		return "in %s, in the place of the tmpfs; declare the volume too", "volumes: [" + s.service.Name + "-data:" + s.DataMount().Target + "]"
	case "sentinel.storage":
		return "in %s", "keep sentinel.conf in a folder that it can write to, and create the file only if it is not there"
	}
	return "in %s", field.Path + ": " + field.Value
}
