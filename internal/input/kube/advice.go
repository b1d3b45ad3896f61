package kube

import (
	"cmp"
	"encoding/json"
	"fmt"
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
	anySentinel := m.pods[slices.IndexFunc(m.pods, func(p *pod) bool { return p.sentinel != nil })].sentinel
	for _, w := range m.workloads {
		a := advice{workload: w, Change: change, subchart: m.subchart, group: after.Groups[0].MasterName, sentinel: cmp.Or(w.pods[0].sentinel, anySentinel)}
		if labels := w.Metadata.Labels; labels["app.kubernetes.io/managed-by"] == "Helm" || labels["heritage"] == "Helm" {
			a.chart = w.chart
		}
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
	chart           string // empty unless helm has rendered it, so that values can be set
	subchart, group string
	sentinel        *server // one that a hook can ask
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
		a.at(setting.Where()+s.Source, line)
	case a.chart == "":
		a.at("in "+a.name()+", "+setting.Where()+"the config that is written for the container "+s.spec.Name, line)
	case setting.Name == "quorum" || a.chart != scenarios.RedisHA && s.Sentinel && bitnamiSentinelValues[setting.Name] != "":
		a.value("--set", "sentinel."+bitnamiSentinelValues[setting.Name], value)
	case a.chart == scenarios.RedisHA:
		a.value("--set-string", s.Kind()+".config."+setting.Name, value)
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
// A name without = gets the field's value.
var chartValues = map[string][2]string{
	audit.Replicas:                  {"replica.replicaCount", "replicas"},
	audit.Apart:                     {"replica.podAntiAffinityPreset=hard", "hardAntiAffinity=true"},
	"maxUnavailable":                {"replica.pdb.create=true replica.pdb.minAvailable= replica.pdb.maxUnavailable", "podDisruptionBudget.maxUnavailable"},
	"terminationGracePeriodSeconds": {"sentinel.terminationGracePeriodSeconds", "redis.terminationGracePeriodSeconds"},
	"redis.storage":                 {"replica.persistence.enabled=true", "persistentVolume.enabled=true"},
}

func (a advice) field(field audit.Field) {
	values, known := chartValues[field.Path]
	kind, rest, _ := strings.Cut(field.Path, ".")
	if probe, key, isProbe := strings.Cut(rest, "Probe."); isProbe && key != "check" {
		for i, section := range []string{strings.Replace(kind, "redis", "replica", 1), kind} {
			values[i], known = section+"."+probe+"Probe.enabled=true "+section+"."+rest, true
		}
	}
	switch isHA := a.chart == scenarios.RedisHA; {
	case rest == "preStopSeconds" || rest == "startupProbe.check" && a.chart != "": // the command holds the one, and a chart fixes the other
	case rest == "preStop" && a.chart != "":
		if kind += ".lifecycle"; !isHA {
			kind = strings.Replace(kind, "redis", "replica", 1) + "Hooks"
		}
		a.value("--set-json", kind+".preStop.exec.command", a.hook(field))
	case a.chart == "" || !known:
		a.manifestField(field)
	default:
		for value := range strings.FieldsSeq(values[map[bool]int{true: 1}[isHA]]) {
			name, fixed, isFixed := strings.Cut(value, "=")
			if !isFixed {
				fixed = field.Value
			}
			a.value("--set", name, fixed)
		}
	}
}

// hook gives, as JSON, the command of a preStop hook.
func (a advice) hook(field audit.Field) string {
	seconds := a.Fields[slices.IndexFunc(a.Fields, func(f audit.Field) bool { return f.Path == field.Path+"Seconds" })].Value
	script := "sleep " + seconds
	if data := a.pods[0].data; field.Value != scenarios.PreStopSleep {
		wait, _ := strconv.Atoi(seconds)
		script = fmt.Sprintf(`r() { %s "$@"; }; s() { %s "$@"; }; m() { s sentinel get-master-addr-by-name %s; }; r role | grep -q ^master || exit 0; was=$(m); `+
			`r client pause %d write; s sentinel failover %[3]s; for i in $(seq %[5]d); do [ "$(m)" = "$was" ] || break; sleep 1; done`,
			data.cli(data), data.cli(a.sentinel), shellescape.Quote(a.group), (wait+2)*1000, wait)
		a.Script = true
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode([]string{"sh", "-c", script}) // text always encodes
	return strings.TrimSpace(out.String())
}

// sharedName leads to any pod of the workload. A pod that is starting has no sentinel of its own to ask.
func (p *pod) sharedName() string {
	if len(p.names) > 2 {
		return p.names[len(p.names)-1]
	}
	return cmp.Or(p.of.Spec.ServiceName, "YOUR-SERVICE")
}

// cli is the command by which a container reaches a server. It names a variable that holds the password, if it has one.
func (s *server) cli(to *server) string {
	if to.pod == s.pod {
		return s.cliAt("", to)
	}
	return s.cliAt(to.pod.sharedName(), to)
}

func (s *server) cliAt(host string, to *server) string {
	command := "redis-cli"
	if version, _ := s.In.Version(); version == "valkey" {
		command = "valkey-cli"
	}
	if host != "" {
		command += " -h " + host
	}
	if command += " -p " + to.Port(); to.Value("tls-port") == to.Port() {
		command += " --tls --cert " + s.Value("tls-cert-file") + " --key " + s.Value("tls-key-file") + " --cacert " + s.Value("tls-ca-cert-file")
	}
	password := to.Value("requirepass")
	if password == "" {
		return command
	}
	for _, name := range slices.Sorted(maps.Keys(s.In.Env)) {
		if file, _ := s.In.Open(s.In.Env[name]); s.In.Env[name] == password {
			return `REDISCLI_AUTH="$` + name + `" ` + command
		} else if strings.TrimSpace(file.Text) == password {
			return `REDISCLI_AUTH="$(cat "$` + name + `")" ` + command
		}
	}
	return "REDISCLI_AUTH=YOUR-PASSWORD " + command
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
	case field.Path == "scripts.sentinelId":
		a.at("in the start script of "+a.name()+", add to the config file", "sentinel myid $(hostname | sha1sum | cut -c1-40)")
	case kind == "scripts":
		a.at("in the start script of "+a.name()+", take the master from this if it answers", cmp.Or(a.pods[0].data, a.pods[0].sentinel).cliAt(a.sentinel.pod.sharedName(), a.sentinel)+" sentinel get-master-addr-by-name "+shellescape.Quote(a.group))
	case s == nil:
		a.at("in "+a.name()+", under spec", field.Path+": "+field.Value)
	case rest == "storage":
		a.storage(s)
	case rest == "preStop":
		a.at("in "+a.name()+", for the container "+s.spec.Name, "lifecycle: {preStop: {exec: {command: "+a.hook(field)+"}}}")
	case isProbe && key == "check":
		a.at("in "+a.name()+", under "+probe+" of the container "+s.spec.Name, "exec: {command: [sh, -c, "+strconv.Quote(s.cli(s)+" ping | grep -q PONG")+"]}")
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
