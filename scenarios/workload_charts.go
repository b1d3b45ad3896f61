package scenarios

import (
	"cmp"
	"reflect"
	"time"
)

// The charts that have a preset.
const (
	BitnamiRedis  = "bitnami-redis"
	BitnamiValkey = "bitnami-valkey"
	RedisHA       = "redis-ha"
)

// Charts lists the presets.
var Charts = []string{BitnamiRedis, BitnamiValkey, RedisHA}

// chartPreset is what a chart renders with its default values and sentinels on. docs/kubernetes.md names the versions.
func chartPreset(chart string) Workload {
	switch chart {
	case BitnamiRedis:
		return bitnami(AskOwnSentinel)
	case BitnamiValkey:
		return bitnami(AskService)
	case RedisHA:
		return redisHA()
	}
	return Workload{}
}

func probe(check string, delay, period, timeout, successes, failures int) Probe {
	return Probe{check, &delay, period, timeout, successes, failures}
}

func bitnami(preStopAsks string) Workload {
	return Workload{
		MaxUnavailable: new(1),
		Redis: Container{
			Storage: Claim, PreStop: PreStopPauseAndFailover,
			StartupProbe:   probe(CheckAlive, 10, 10, 5, 1, 22),
			LivenessProbe:  probe(CheckAlive, 20, 5, 5, 1, 5),
			ReadinessProbe: probe(CheckPing, 20, 5, 1, 1, 5),
		},
		Sentinel: Container{
			PreStop:        PreStopWait,
			StartupProbe:   probe(CheckPing, 10, 10, 5, 1, 22),
			LivenessProbe:  probe(CheckPing, 20, 10, 5, 1, 6),
			ReadinessProbe: probe(CheckPing, 20, 5, 1, 1, 6),
		},
		Scripts: Scripts{Master: MasterAsk, Fallback: FallbackSelf, SentinelID: FixedID, Peers: PeersListed, PreStopAsks: preStopAsks},
	}
}

func redisHA() Workload {
	return Workload{
		TerminationGracePeriodSeconds: new(60), StableAddress: new(true),
		Redis: Container{
			Storage: Claim, PreStop: PreStopFailoverUntilReplica, PreStopSeconds: new(30),
			StartupProbe:   probe(CheckSynced, 30, 15, 15, 1, 5),
			LivenessProbe:  probe(CheckPingOrLoading, 30, 15, 15, 1, 5),
			ReadinessProbe: probe(CheckSynced, 30, 15, 15, 1, 5),
		},
		Sentinel: Container{
			Storage:        Claim,
			StartupProbe:   probe(CheckPing, 5, 10, 15, 1, 3),
			LivenessProbe:  probe(CheckPing, 30, 15, 15, 1, 5),
			ReadinessProbe: probe(CheckPing, 30, 15, 15, 3, 5),
		},
		Scripts: Scripts{Master: MasterAskAndPing, InitContainer: new(true), SentinelID: FixedID, Peers: None, SplitBrainFixSeconds: new(60)},
	}
}

// DefaultStartTime is a round figure for scheduling a pod, mounting its volumes and giving it an address.
const DefaultStartTime = 3 * time.Second

// Filled returns the workload with its chart's settings, and then the defaults, in place of what is empty.
func (w Workload) Filled() Workload {
	fill(&w, chartPreset(w.Chart))
	grace, start, policy := 30, DefaultStartTime, OrderedReady
	if w.Kind == PlainContainer {
		grace, start = 10, time.Second
	}
	if cmp.Or(w.Kind, StatefulSet) != StatefulSet {
		policy = Parallel
	}
	fill(&w, Workload{
		Kind: StatefulSet, PodManagementPolicy: policy, UpdateStrategy: RollingUpdate, RestartPolicy: RestartAlways,
		MinReadySeconds: new(0), TerminationGracePeriodSeconds: &grace, MaxUnavailable: new(len(w.Pods)),
		PublishNotReadyAddresses: new(true), StableAddress: new(false), SpareHosts: new(true), StartTime: &start,
		Scripts: Scripts{MasterFromConfig, FallbackFirstPod, new(false), Saved, Saved, new(false), AskOwnSentinel, new(0)},
	})
	for _, c := range []*Container{&w.Redis, &w.Sentinel} {
		for _, p := range []*Probe{&c.StartupProbe, &c.LivenessProbe, &c.ReadinessProbe} {
			check := CheckPing
			if *p == (Probe{}) {
				check = None
			}
			fill(p, probe(check, 0, 10, 1, 1, 3))
		}
		// Bitnami's hooks leave 10 s of the grace period for the shutdown.
		fill(c, Container{Storage: EmptyDir, PreStop: None, PreStopSeconds: new(max(0, *w.TerminationGracePeriodSeconds-10))})
	}
	return w
}

// fill gives each empty field of a struct, and of the structs in it, the value that it has in another.
func fill[T any](target *T, from T) { fillValue(reflect.ValueOf(target).Elem(), reflect.ValueOf(from)) }

func fillValue(target, from reflect.Value) {
	if target.Kind() == reflect.Struct {
		for i := range target.NumField() {
			fillValue(target.Field(i), from.Field(i))
		}
	} else if target.IsZero() {
		target.Set(from)
	}
}
