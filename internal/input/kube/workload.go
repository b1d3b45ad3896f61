package kube

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/input/container"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// describe says how a workload's pods are run, with every field that its manifest decides.
func (m *manifests) describe(w *workload) scenarios.Workload {
	p := w.pods[0]
	d := scenarios.Workload{
		Name: w.Metadata.Name, Kind: w.Kind, Chart: w.chart, MinReadySeconds: &w.Spec.MinReadySeconds, MaxUnavailable: new(m.budget(w, len(w.pods))),
		PodManagementPolicy: w.Spec.PodManagementPolicy, UpdateStrategy: cmp.Or(w.Spec.UpdateStrategy.Type, w.Spec.Strategy.Type),
		TerminationGracePeriodSeconds: cmp.Or(w.Spec.Template.Spec.TerminationGracePeriodSeconds, new(30)),
		StableAddress:                 new(p.ownService && (w.chart == scenarios.RedisHA || len(w.pods) == 1)),
	}
	if service := m.find(w.object, "Service", w.Spec.ServiceName); service != nil && !*d.StableAddress {
		d.PublishNotReadyAddresses = new(service.Spec.PublishNotReadyAddresses)
	}
	if p.data != nil {
		d.Redis = p.data.describe()
	}
	if p.sentinel != nil {
		d.Sentinel = p.sentinel.describe()
	}
	if w.chart == "" {
		d.Scripts = m.scriptsOf(w)
	} else if w.chart == scenarios.RedisHA {
		d.Scripts.SplitBrainFixSeconds = new(numberIn(p.scripts, splitBrainPause))
	} else if strings.Contains(withoutComments(p.scripts), "sentinel reset") {
		d.Scripts.ResetPeers = new(true)
	}
	return d
}

func (m *manifests) budgetOf(name string, pods int) int {
	return m.budget(m.workloads[slices.IndexFunc(m.workloads, func(w *workload) bool { return w.Metadata.Name == name })], pods)
}

// budget is how many of all its pods may be evicted at a time.
func (m *manifests) budget(w *workload, all int) int {
	count := func(value string) int {
		n, _ := strconv.Atoi(strings.TrimSuffix(value, "%"))
		if strings.HasSuffix(value, "%") { // rounded up
			n = (min(n, 100)*all + 99) / 100
		}
		return max(0, min(n, all))
	}
	for _, o := range m.near(w.object, "PodDisruptionBudget") {
		if !o.selector.selects(w.pods[0].labels) {
			continue
		} else if o.Spec.MaxUnavailable != "" {
			return count(o.Spec.MaxUnavailable)
		}
		return all - count(o.Spec.MinAvailable)
	}
	return all
}

func (s *server) describe() scenarios.Container {
	c := scenarios.Container{
		Storage: scenarios.None, StartupProbe: s.probe(s.spec.StartupProbe), LivenessProbe: s.probe(s.spec.LivenessProbe), ReadinessProbe: s.probe(s.spec.ReadinessProbe),
	}
	if mount := s.DataMount(); mount != nil && !mount.ReadOnly {
		c.Storage = mount.Storage
	} else if mount == nil && !s.Sentinel && s.pod.of.chart != "" {
		c.Storage = scenarios.EmptyDir
	}
	if s.Sentinel && s.Rebuilt && s.pod.of.chart == "" && c.Storage == scenarios.Claim { // what the volume keeps is overwritten
		c.Storage = scenarios.EmptyDir
	}
	c.PreStop, c.PreStopSeconds = s.preStop()
	return c
}

var (
	comments        = regexp.MustCompile(`(?m)^\s*(#|echo |info |debug ).*$`)
	scriptPath      = regexp.MustCompile(`[\w./-]+\.sh\b`)
	splitBrainPause = regexp.MustCompile(`while true; do\s+sleep (\d+)`)
	sendsFailover   = regexp.MustCompile(`(?i)(sentinel|_command)"? +failover\b`)
	pauses          = regexp.MustCompile(`(?i)client +pause\b`)
	sleeps          = regexp.MustCompile(`\bsleep +(\d+)`)
	waitsAtMost     = regexp.MustCompile(`retry_while +"[^"]*" +"?(\d+)|timeout=(\d+)|\bseq +(?:1 +)?(\d+)`)
	asksSentinel    = regexp.MustCompile(`(?i)get-(master|primary)-addr-by-name|master_host`)
)

func withoutComments(script string) string { return comments.ReplaceAllString(script, "") }

func numberIn(script string, pattern *regexp.Regexp) int {
	n, _ := strconv.Atoi(cmp.Or(append(pattern.FindStringSubmatch(script), "", "")[1:]...))
	return n
}

// textOf gives a command with the scripts that it names, and reports whether all were found.
func (s *server) textOf(command []string) (all string, whole bool) {
	all, whole = strings.Join(command, " "), true
	for _, name := range scriptPath.FindAllString(all, 8) {
		file, found := s.In.Open(name)
		all, whole = all+"\n"+withoutComments(file.Text), whole && found
	}
	return all, whole
}

func (s *server) probe(spec *probeSpec) scenarios.Probe {
	if spec == nil {
		return scenarios.Probe{Check: scenarios.None}
	}
	p := scenarios.Probe{
		InitialDelaySeconds: &spec.InitialDelaySeconds, PeriodSeconds: cmp.Or(spec.PeriodSeconds, 10), TimeoutSeconds: cmp.Or(spec.TimeoutSeconds, 1),
		SuccessThreshold: cmp.Or(spec.SuccessThreshold, 1), FailureThreshold: cmp.Or(spec.FailureThreshold, 3),
	}
	script, whole := s.textOf(spec.Exec.Command)
	switch has := func(word string) bool { return strings.Contains(script, word) }; {
	case spec.TCPSocket != nil:
		p.Check = scenarios.CheckTCP
	case has("LOADING") && has("MASTERDOWN"):
		p.Check = scenarios.CheckAlive
	case has("LOADING"):
		p.Check = scenarios.CheckPingOrLoading
	case !s.Sentinel && (has("master_link_status") || has("master_sync_in_progress") || has(`"connected"`)):
		p.Check = scenarios.CheckSynced
	case has("PONG") || has("-cli") && has(" -e "):
		p.Check = scenarios.CheckPing
	case has("-cli") && whole:
		p.Check = scenarios.CheckReply
	default:
		p.Check, s.pod.of.unread = scenarios.CheckPing, append(s.pod.of.unread, "a probe of the container "+s.spec.Name+" passes if PING gets PONG")
	}
	return p
}

func (s *server) preStop() (hook string, seconds *int) {
	given := s.spec.Lifecycle.PreStop
	script, whole := s.textOf(given.Exec.Command)
	if n := numberIn(script, waitsAtMost); n > 0 {
		seconds = &n
	}
	switch asks := asksSentinel.MatchString(script); {
	case sendsFailover.MatchString(script) && pauses.MatchString(script):
		return scenarios.PreStopPauseAndFailover, seconds
	case sendsFailover.MatchString(script) && asks:
		return scenarios.PreStopFailover, seconds
	case sendsFailover.MatchString(script) && seconds != nil:
		return scenarios.PreStopFailoverUntilReplica, seconds
	case sendsFailover.MatchString(script):
		return scenarios.PreStopFailover, new(numberIn(script, sleeps))
	case asks:
		return scenarios.PreStopWait, seconds
	case given.Sleep.Seconds > 0 || sleeps.MatchString(script):
		return scenarios.PreStopSleep, new(cmp.Or(given.Sleep.Seconds, numberIn(script, sleeps)))
	case !whole || script != "":
		s.pod.of.unread = append(s.pod.of.unread, "the preStop hook of the container "+s.spec.Name+" does nothing that matters")
	}
	return scenarios.None, nil
}

// fixesID reports whether each pod gives its sentinel an id of its own.
func (m *manifests) fixesID(w *workload) bool {
	first, last := w.pods[0].sentinel, w.pods[len(w.pods)-1].sentinel
	if first == nil || last == nil || w.Kind != scenarios.StatefulSet {
		return false
	}
	id := first.Value("sentinel myid")
	return id != "" && (first == last || id != last.Value("sentinel myid") || strings.Contains(id, container.Unknown))
}

// scriptsOf guesses what scripts that are not a known chart's do.
func (m *manifests) scriptsOf(w *workload) (scripts scenarios.Scripts) {
	p := w.pods[0]
	if w.fixedID = m.fixesID(w); w.fixedID {
		scripts.SentinelID = scenarios.FixedID
	}
	switch first := p.servers()[0]; {
	case asksSentinel.MatchString(withoutComments(p.scripts)):
		scripts.Master = scenarios.MasterAsk
	case first.Config == "" || first.Rebuilt || slices.Contains(first.Flags, "replicaof") || first.In.MountOf(first.Config) == nil || first.In.MountOf(first.Config).ReadOnly:
		scripts.Master = scenarios.MasterFromOriginal
	}
	if scripts.Master == scenarios.MasterAsk && asksSentinel.MatchString(p.initScripts) || scripts.Master == scenarios.MasterFromOriginal && p.servers()[0].Rebuilt && p.initScripts != "" {
		scripts.InitContainer = new(true)
	}
	return scripts
}

// explain says what was assumed of a workload, and leaves out of it what its chart's preset says anyway.
func (m *manifests) explain(w *workload, d *scenarios.Workload) {
	path := "--set workloads." + d.Name
	if w.chart == "" {
		filled := d.Filled()
		m.assume("the scripts of " + d.Name + " are no known chart's; a starting pod " + map[string]string{
			scenarios.MasterAsk: "asks a sentinel for the master, and else takes the first pod", scenarios.MasterFromOriginal: "takes the first pod for the master",
			scenarios.MasterFromConfig: "goes by its config file as it was last rewritten",
		}[filled.Scripts.Master] + " (" + path + ".scripts.master=config|original|ask|ask-and-ping)")
	}
	for _, guess := range w.unread {
		m.assume(guess + " (" + path + " says otherwise)")
	}
	if w.unmonitored {
		m.imported.Unknown("no sentinel monitor line was found for "+d.Name+", which is taken to have quorum 2 and Redis's default timings", "audit the running cluster: sentsim audit redis://HOST:26379")
	}
	if w.lacks != nil {
		m.imported.Unknown(d.Name+" uses the "+text.Names(w.lacks)+", which was not given", "give it too")
	}
	for _, s := range w.pods[0].servers() {
		if mount := s.In.MountOf(s.Config); s.Sentinel && mount != nil && mount.ReadOnly {
			m.imported.Unknown(s.Source+" is mounted read-only, and a sentinel exits if it cannot write its file; it is taken to run", "copy the file to a volume in an init container")
		}
	}
	shorten(d, reflect.ValueOf(d).Elem())
}

// shorten empties each field without which the workload, filled in, stays the same.
func shorten(w *scenarios.Workload, field reflect.Value) {
	whole, was := w.Filled(), reflect.ValueOf(field.Interface())
	if field.SetZero(); reflect.DeepEqual(w.Filled(), whole) {
		return
	}
	field.Set(was)
	for i := 0; field.Kind() == reflect.Struct && i < field.NumField(); i++ {
		shorten(w, field.Field(i))
	}
}
