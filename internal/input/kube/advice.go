package kube

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/sentsim/sentsim/internal/input/container"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
)

// reword writes a change as values of a known chart, or else as fields of the manifest.
func (m *manifests) reword(change *audit.Change, before, after *scenarios.Plan) {
	settings, plain := container.ChangedSettings(before, after)
	if !plain || len(settings)+len(change.Fields) == 0 {
		return
	}
	change.Lines, change.InFiles = nil, true
	for _, w := range m.workloads {
		a := advice{workload: w, Change: change, subchart: m.subchart, group: after.Groups[0].Name}
		for _, field := range change.Fields {
			if field.Workload == w.Metadata.Name {
				a.field(field)
			}
		}
		for _, setting := range settings {
			for _, s := range w.pods[0].servers() {
				if s.Sentinel == setting.Sentinel {
					a.setting(s, setting)
				}
			}
		}
	}
}

// advice is a change as it concerns one workload.
type advice struct {
	*workload
	*audit.Change
	subchart, group string
}

// value adds the option for helm that sets one of the chart's values.
func (a advice) value(option, name, value string) {
	if a.subchart != "" {
		name = a.subchart + "." + name
	}
	a.Lines = slices.DeleteFunc(a.Lines, func(line string) bool { return strings.Contains(line, name+"=") })
	a.Lines = append(a.Lines, option+" "+shellescape.Quote(name+"="+value))
}

func (a advice) at(place string, lines ...string) {
	if place = "# " + place; !slices.Contains(a.Lines, place) {
		a.Lines = append(a.Lines, place)
	}
	a.Lines = append(a.Lines, lines...)
}

func (a advice) name() string { return a.Kind + " " + a.Metadata.Name }

var bitnamiSentinelValues = map[string]string{
	"quorum": "quorum", "down-after-milliseconds": "downAfterMilliseconds", "failover-timeout": "failoverTimeout", "parallel-syncs": "parallelSyncs",
}

func (a advice) setting(s *server, setting container.Setting) {
	line := setting.Line()
	value := strings.TrimPrefix(line[strings.Index(line, setting.Name)+len(setting.Name)+1:], setting.Group+" ")
	switch {
	case a.chart == "" && setting.Name == "quorum":
		a.at("in "+a.name()+", as the last word of the sentinel monitor line", value)
	case a.chart == "" && (s.Config == "" || slices.Contains(s.Flags, setting.Name)):
		a.at("in "+a.name()+", at the end of the server's flags in the container "+s.spec.Name, "--"+line)
	case a.chart == "" && s.Source != "":
		a.at("at the end of "+s.Source, line)
	case a.chart == "":
		a.at("in "+a.name()+", at the end of the config that is written for the container "+s.spec.Name, line)
	case setting.Name == "quorum" || a.chart != scenarios.RedisHA && s.Sentinel && bitnamiSentinelValues[setting.Name] != "":
		a.value("--set", "sentinel."+bitnamiSentinelValues[setting.Name], value)
	case a.chart == scenarios.RedisHA:
		a.value("--set-string", map[bool]string{false: "redis", true: "sentinel"}[s.Sentinel]+".config."+setting.Name, value)
	case s.Sentinel:
		a.value("--set", "sentinel.configuration", line)
		a.Caveat = strings.TrimSpace(a.Caveat + " If sentinel.configuration is set already, add the line to it.")
	default: // flags come last, so they win over both of the chart's config files
		a.flags = append(slices.DeleteFunc(a.flags, func(flag string) bool { return strings.HasPrefix(flag, "--"+setting.Name+" ") }), "--"+line)
		a.value("--set", "replica.extraFlags", "{"+strings.Join(a.flags, ",")+"}")
	}
}

// extraFlags gives the flags that follow those of Bitnami's own script.
func extraFlags(s *server) (flags []string) {
	for i, name := range slices.Backward(s.Flags) {
		if name == "include" {
			break
		}
		line := s.Lines[len(s.Lines)-len(s.Flags)+i].Text
		if scenarios.IsSecret(name) || name == "user" || name == "rename-command" || name == "loadmodule" || strings.Contains(name, "pass") {
			line = name + " AS-YOU-HAVE-IT"
		}
		flags = append([]string{"--" + line}, flags...)
	}
	return flags
}

// chartValues gives, for a field of a workload, the value in Bitnami's charts and that in redis-ha.
// One that ends in a dot is followed by the rest of the field's path, and one without = by its value.
var chartValues = map[string][2]string{
	audit.Replicas:                  {"replica.replicaCount", "replicas"},
	audit.Apart:                     {"replica.podAntiAffinityPreset=hard", "hardAntiAffinity=true"},
	"maxUnavailable":                {"replica.pdb.create=true replica.pdb.minAvailable= replica.pdb.maxUnavailable", "podDisruptionBudget.maxUnavailable"},
	"podManagementPolicy":           {"replica.podManagementPolicy", "podManagementPolicy"},
	"minReadySeconds":               {"replica.minReadySeconds", "minReadySeconds"},
	"terminationGracePeriodSeconds": {"sentinel.terminationGracePeriodSeconds", "redis.terminationGracePeriodSeconds"},
	"redis.storage":                 {"replica.persistence.enabled=true", "persistentVolume.enabled=true"},
	"sentinel.storage":              {"sentinel.persistence.enabled=true", "persistentVolume.enabled=true"},
}

func (a advice) field(field audit.Field) {
	values, known := chartValues[field.Path]
	kind, rest, _ := strings.Cut(field.Path, ".")
	if probe, key, isProbe := strings.Cut(rest, "Probe."); isProbe && key != "check" {
		for i, section := range []string{strings.Replace(kind, "redis", "replica", 1), kind} {
			values[i], known = section+"."+probe+"Probe.enabled=true "+section+"."+rest, true
		}
	}
	if rest == "preStop" && field.Value == scenarios.None {
		values, known = [2]string{"sentinel.redisShutdownWaitFailover=false", "redis.lifecycle.preStop=null"}, true
	}
	switch {
	case a.chart == "" || !known && rest != "preStop":
		a.manifestField(field)
	case !known:
		section := map[bool]string{false: "replica.lifecycleHooks", true: "redis.lifecycle"}[a.chart == scenarios.RedisHA]
		a.value("--set-json", section+".preStop.exec.command", a.hook())
	default:
		for value := range strings.FieldsSeq(values[map[bool]int{true: 1}[a.chart == scenarios.RedisHA]]) {
			name, fixed, isFixed := strings.Cut(value, "=")
			if !isFixed {
				fixed = field.Value
			}
			a.value("--set", name, fixed)
		}
	}
}

// hook is a preStop command that stops the master's writes, hands over, and waits for that.
func (a advice) hook() string {
	return `["sh", "-c", "true"]`
}

func (a advice) manifestField(field audit.Field) {
	kind, rest, _ := strings.Cut(field.Path, ".")
	s := map[string]*server{"redis": a.pods[0].data, "sentinel": a.pods[0].sentinel}[kind]
	labels := "{matchLabels: " + flowMap(a.selector.MatchLabels) + "}"
	switch probe, key, isProbe := strings.Cut(rest, "."); {
	case field.Path == audit.Apart:
		a.at("in "+a.name()+", under spec.template.spec", "affinity:", "  podAntiAffinity:", "    requiredDuringSchedulingIgnoredDuringExecution:",
			"      - {topologyKey: "+hostnameKey+", labelSelector: "+labels+"}")
	case field.Path == "maxUnavailable":
		a.at("as the budget of "+a.name(), "apiVersion: policy/v1", "kind: PodDisruptionBudget", "metadata: {name: "+a.Metadata.Name+"}",
			"spec: {maxUnavailable: "+field.Value+", selector: "+labels+"}")
	case field.Path == "terminationGracePeriodSeconds":
		a.at("in "+a.name()+", under spec.template.spec", field.Path+": "+field.Value)
	case field.Path == "publishNotReadyAddresses":
		a.at("in Service "+a.Spec.ServiceName+", under spec", field.Path+": "+field.Value)
	case kind == "scripts":
		a.at("in the start script of "+a.name(), "# "+a.Text)
	case s == nil:
		a.at("in "+a.name()+", under spec", field.Path+": "+field.Value)
	case rest == "storage":
		a.storage(s)
	case rest == "preStop" && field.Value == scenarios.None:
		a.at("in "+a.name()+", for the container "+s.spec.Name, "lifecycle: {}")
	case rest == "preStop":
		a.at("in "+a.name()+", for the container "+s.spec.Name, "lifecycle: {preStop: {exec: {command: "+a.hook()+"}}}")
	case isProbe && key == "check":
		a.at("in "+a.name()+", under "+probe+" of the container "+s.spec.Name, `exec: {command: [sh, -c, "redis-cli -p `+s.Port()+` ping | grep -q PONG"]}`)
		a.Caveat = strings.TrimSpace(a.Caveat + " With a password, set REDISCLI_AUTH in the container.")
	case isProbe:
		a.at("in "+a.name()+", under "+probe+" of the container "+s.spec.Name, key+": "+field.Value)
	}
}

func (a advice) storage(s *server) {
	volume := "data"
	if mount := s.DataMount(); mount != nil && !mount.ReadOnly {
		volume, _, _ = strings.Cut(mount.Volume, "/")
	} else {
		a.at("in "+a.name()+", under volumeMounts of the container "+s.spec.Name, "- {name: "+volume+", mountPath: "+s.In.Abs(s.Value("dir"))+"}")
	}
	a.at("in "+a.name()+", under spec, in the place of any volume of that name", "volumeClaimTemplates:",
		"  - {metadata: {name: "+volume+"}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 8Gi}}}}")
}

func flowMap(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+": "+strconv.Quote(labels[key]))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}
