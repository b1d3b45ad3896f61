package compose

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/input/conf"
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
	if slices.ContainsFunc(change.Fields, func(f audit.Field) bool { return f.Path == audit.Addresses }) {
		settings = nil // those about host names do no harm
	} else if !plain {
		return
	}
	var all edits
	for i, s := range p.servers {
		for _, setting := range settings {
			if slices.Contains(setting.Nodes, s.node) {
				where, line := p.whereToSet(s, setting)
				all.add(s.service.Name, where, line)
			}
		}
		for _, field := range change.Fields {
			switch w := workloadOf(before, s.node); {
			case field.Path == audit.Addresses:
				p.fixAddress(&all, i)
			case w == nil || w.Name != field.Workload:
			case field.Path != audit.Replicas:
				where, line := storageFor(s)
				all.add(s.service.Name, where, line)
			case !slices.ContainsFunc(p.servers[i+1:], func(later server) bool { return workloadOf(before, later.node) == w }):
				total, _ := strconv.Atoi(field.Value)
				all.scale(s, s.service.GetScale()+total-len(workloadOf(p.plan, s.node).Pods))
			}
		}
	}
	if len(all) == 0 {
		return
	}
	change.Lines, change.InFiles = nil, true
	for _, e := range all {
		if change.Lines = append(change.Lines, "# "+strings.Replace(e.where, "%s", text.Names(e.services), 1)); e.line != "" {
			change.Lines = append(change.Lines, e.line)
		}
	}
	if slices.ContainsFunc(settings, func(s container.Setting) bool { return s.Sentinel }) && slices.ContainsFunc(p.servers, func(s server) bool { return s.Sentinel && s.Bitnami != "" }) {
		change.Caveat = strings.TrimSpace(change.Caveat + " Then recreate the sentinels without their volumes, or they keep their old files.")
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
		return setting.Where() + s.Source + ", for %s", line
	}
	return setting.Where() + "the config that the command of %s writes", line
}

func workloadOf(plan *scenarios.Plan, node string) *scenarios.WorkloadPlan {
	if at := plan.Members[node]; len(at) > 0 {
		return plan.WorkloadOf(&plan.Nodes[at[0]])
	}
	return nil
}

// scale adds containers to a service, unless it has something that only one can have.
func (all *edits) scale(s server, count int) {
	if s.service.ContainerName == "" && len(s.service.Ports)+len(s.service.Volumes) == 0 && s.Address == conf.Unassigned(s.number) && (s.Sentinel || s.Follows()) {
		all.add(s.service.Name, "in %s", "deploy: {replicas: "+strconv.Itoa(count)+"}")
		return
	}
	like := "copy the service %s, with a name, ports, an address and files of its own"
	if !s.Sentinel && !s.Follows() {
		all.add(s.service.Name, like+", and add the flag", "--replicaof "+s.service.Name+" "+s.Port())
	} else {
		all.add(s.service.Name, like, "")
	}
}

func storageFor(s server) (where, line string) {
	if s.Sentinel {
		return "in %s, keep sentinel.conf in a folder that it can write to, and create the file only if it is not there", ""
	}
	return "in %s, in the place of the tmpfs; declare the volume too", "volumes: [" + s.service.Name + "-data:" + s.DataMount().Target + "]"
}

// fixAddress gives a data node an address of its own, and makes a sentinel monitor the master's.
func (p *project) fixAddress(all *edits, i int) {
	s := p.servers[i]
	address := func(s server) string {
		if s.Address != conf.Unassigned(s.number) {
			return s.Address
		}
		return "172.30.0." + strconv.Itoa(100+s.number%150)
	}
	network := cmp.Or(append(slices.Sorted(maps.Keys(s.service.Networks)), "default")...)
	if master := slices.IndexFunc(p.servers, func(s server) bool { return s.node == p.plan.Nodes[0].Name }); s.Sentinel && master >= 0 {
		all.add(s.service.Name, "as the master's host for %s, with no host name announced", address(p.servers[master]))
	} else if !s.Sentinel && address(s) != s.Address && !s.Follows() {
		all.add("", "at the top", "networks: {"+network+": {ipam: {config: [{subnet: 172.30.0.0/24}]}}}")
		all.add(s.service.Name, "in %s", "networks: {"+network+": {ipv4_address: "+address(s)+"}}")
	}
}
