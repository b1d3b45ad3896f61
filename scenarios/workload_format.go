package scenarios

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
)

// choices are the words that a key takes.
type choices []string

var (
	workloadKinds   = choices{StatefulSet, Deployment, PlainContainer}
	podPolicies     = choices{OrderedReady, Parallel}
	strategies      = choices{RollingUpdate, OnDelete, Recreate}
	restartPolicies = choices{RestartAlways, RestartOnFailure, RestartNever}
	storages        = choices{Claim, EmptyDir, None}
	probeChecks     = choices{CheckTCP, CheckReply, CheckPing, CheckPingOrLoading, CheckAlive, CheckSynced, None}
	preStopHooks    = choices{None, PreStopSleep, PreStopWait, PreStopFailover, PreStopPauseAndFailover, PreStopFailoverUntilReplica}
	masterSources   = choices{MasterFromConfig, MasterFromOriginal, MasterAsk, MasterAskOrExit, MasterAskAndPing}
	fallbacks       = choices{FallbackFirstPod, FallbackSelf}
	idSources       = choices{Saved, FixedID}
	peerSources     = choices{Saved, PeersListed, None}
	hookSentinels   = choices{AskOwnSentinel, AskService}
)

func (c choices) refusal() error { return errors.New("must be " + english.WordSeries(c, "or")) }

func (c choices) form() form[string] {
	return scalar(&schema{Enum: c}, func(text string) (string, error) {
		if i := slices.IndexFunc(c, func(word string) bool { return strings.EqualFold(word, strings.TrimSpace(text)) }); i >= 0 {
			return c[i], nil
		}
		return "", c.refusal()
	}, textNode)
}

func (c choices) check(path, word string) error {
	if slices.Contains(c, word) {
		return nil
	}
	return within(path, c.refusal())
}

var workloadsForm = namedList(func(w *Workload) *string { return &w.Name }, object(
	field("kind", "What manages the pods. A Container is one of a compose file.", func(w *Workload) *string { return &w.Kind }, workloadKinds.form()),
	field("chart", "A preset for all the keys below.", func(w *Workload) *string { return &w.Chart }, choices(Charts).form()),
	field("pods", "The nodes in each pod. By default, data nodes paired with sentinels.", func(w *Workload) *[][]string { return &w.Pods }, listOf(sideForm)),
	field("podManagementPolicy", "Whether a pod is created only when those before it are ready.", func(w *Workload) *string { return &w.PodManagementPolicy }, podPolicies.form()),
	field("updateStrategy", "What a rollout does.", func(w *Workload) *string { return &w.UpdateStrategy }, strategies.form()),
	field("minReadySeconds", "How long a pod must be ready before a rollout goes on.", func(w *Workload) **int { return &w.MinReadySeconds }, optional(intForm)),
	field("terminationGracePeriodSeconds", "From a pod's deletion to SIGKILL.", func(w *Workload) **int { return &w.TerminationGracePeriodSeconds }, optional(intForm)),
	field("maxUnavailable", "The disruption budget, in pods.", func(w *Workload) **int { return &w.MaxUnavailable }, optional(intForm)),
	field("publishNotReadyAddresses", "Whether a pod's name resolves while it is not ready.", func(w *Workload) **bool { return &w.PublishNotReadyAddresses }, optional(flagForm)),
	field("stableAddress", "Each pod is known by the address of a Service of its own.", func(w *Workload) **bool { return &w.StableAddress }, optional(flagForm)),
	field("spareHosts", "A pod whose host is drained or lost can go to another.", func(w *Workload) **bool { return &w.SpareHosts }, optional(flagForm)),
	field("startTime", "From a pod's creation to the start of its containers.", func(w *Workload) **time.Duration { return &w.StartTime }, optional(durationForm)),
	field("restartPolicy", "When a Container is started again.", func(w *Workload) *string { return &w.RestartPolicy }, restartPolicies.form()),
	field("redis", "The data node's container.", func(w *Workload) *Container { return &w.Redis }, containerForm),
	field("sentinel", "The sentinel's container.", func(w *Workload) *Container { return &w.Sentinel }, containerForm),
	field("scripts", "What the scripts in a pod do.", func(w *Workload) *Scripts { return &w.Scripts }, scriptsForm),
))

var containerForm = object(
	field("storage", "Where its data and its config file are kept.", func(c *Container) *string { return &c.Storage }, storages.form()),
	field("startupProbe", "Holds the other probes back until it passes.", func(c *Container) *Probe { return &c.StartupProbe }, probeForm),
	field("livenessProbe", "The container is killed when it fails.", func(c *Container) *Probe { return &c.LivenessProbe }, probeForm),
	field("readinessProbe", "The pod is ready while it passes.", func(c *Container) *Probe { return &c.ReadinessProbe }, probeForm),
	field("preStop", "What it does before SIGTERM.", func(c *Container) *string { return &c.PreStop }, preStopHooks.form()),
	field("preStopSeconds", "How long that hook sleeps, or waits at most.", func(c *Container) **int { return &c.PreStopSeconds }, optional(intForm)),
)

var probeForm = shorthand(
	object(
		field("check", "What passes.", func(p *Probe) *string { return &p.Check }, probeChecks.form()),
		field("initialDelaySeconds", "From the container's start to the first probe.", func(p *Probe) **int { return &p.InitialDelaySeconds }, optional(intForm)),
		field("periodSeconds", "Between probes.", func(p *Probe) *int { return &p.PeriodSeconds }, positiveForm),
		field("timeoutSeconds", "How long a probe waits.", func(p *Probe) *int { return &p.TimeoutSeconds }, positiveForm),
		field("successThreshold", "How many in a row must pass.", func(p *Probe) *int { return &p.SuccessThreshold }, positiveForm),
		field("failureThreshold", "How many in a row must fail.", func(p *Probe) *int { return &p.FailureThreshold }, positiveForm),
	),
	probeChecks.form(),
	func(check string) Probe { return Probe{Check: check} },
	func(p Probe) (string, bool) { return p.Check, p == Probe{Check: p.Check} },
)

var scriptsForm = object(
	field("master", "Whom a starting pod takes for master.", func(s *Scripts) *string { return &s.Master }, masterSources.form()),
	field("fallback", "Whom it takes if no sentinel answers.", func(s *Scripts) *string { return &s.Fallback }, fallbacks.form()),
	field("initContainer", "That is settled once for the pod, not at each start of a container.", func(s *Scripts) **bool { return &s.InitContainer }, optional(flagForm)),
	field("sentinelId", "Where a sentinel's id comes from.", func(s *Scripts) *string { return &s.SentinelID }, idSources.form()),
	field("peers", "Whom a starting sentinel knows.", func(s *Scripts) *string { return &s.Peers }, peerSources.form()),
	field("resetPeers", "A starting sentinel first sends SENTINEL RESET to the others.", func(s *Scripts) **bool { return &s.ResetPeers }, optional(flagForm)),
	field("preStopAsks", "The sentinel that a preStop hook talks to.", func(s *Scripts) *string { return &s.PreStopAsks }, hookSentinels.form()),
	field("splitBrainFixSeconds", "How often a sidecar checks the data node's role against the sentinels. 0: never.", func(s *Scripts) **int { return &s.SplitBrainFixSeconds }, optional(intForm)),
)
