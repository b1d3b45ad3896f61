package audit

import (
	"cmp"
	"slices"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// inContainers explains what comes of how containers are run. It gives nil for what would be the same without them.
func (e *evidence) inContainers() *diagnosis {
	d := e.d
	w := d.WorkloadOf(d.master)
	switch {
	case w == nil || e.fault == None:
		return nil
	case e.fault == PowerOff && d.isOneMachine():
		return Limit.because(diagnose.OneMachine, "one machine runs every container, so nothing is left to take over")
	case e.slowLookups && e.OutageP50 > d.downAfter+slack:
		return Weakness.because(diagnose.SlowLookups, "the name goes with the container. If a look-up then takes %s to fail, sentinels stay in TILT", text.Duration(slowLookup))
	case e.typical.probeKills > 1 && loadLimit(&w.Redis) < d.fullSync+slack:
		found := Weakness.because(diagnose.ProbeKillsLoading, "a probe kills a data node after %s, again and again, before it has loaded its data", text.Duration(loadLimit(&w.Redis)))
		found.ofSync = true
		return found
	case e.fault == Drain && *w.MaxUnavailable == 0 && e.hits(d.all.where(isData)) > 0:
		return TradeOff.because(diagnose.NoBudget, "the disruption budget lets no pod be evicted, so the drain never ends")
	case e.LostFromStart && (w.Redis.Storage == scenarios.None || w.Redis.Storage == scenarios.EmptyDir && e.replacesPods()):
		return Weakness.because(diagnose.NoClaim, "no persistent volume: the master is back, empty, and its replicas copy that")
	case e.replacesPods():
		return e.replacedPods(w)
	}
	return nil
}

// replacedPods explains a deletion, a drain or a rollout.
func (e *evidence) replacedPods(w *scenarios.WorkloadPlan) *diagnosis {
	d := e.d
	slow := !e.WritesReturn() || e.OutageP50 > d.downAfter+slack
	evictsSeveral := e.fault == Drain && len(e.nodes.where(isData)) > 1 && *w.MaxUnavailable > 1
	lossy := e.LostTime > 2*d.writeEvery
	// A master that is back before the failover has ended loses writes whether it asks the sentinels or not.
	lacksHook := lossy && e.hitsMaster() && e.fault != AllPods && w.Redis.PreStop != scenarios.PreStopPauseAndFailover
	switch {
	case evictsSeveral && (slow || lossy):
		return e.noBudget(Weakness)
	case (!e.Recovers() || lossy && !lacksHook) && !w.Scripts.Asks() && e.TwoMasters > 0:
		return Weakness.because(diagnose.FixedMaster, "a new pod does not ask who the master is, so the first one comes back as a second master")
	case !e.Recovers():
		return e.neverWhole()
	case e.LostFromStart:
		return e.emptyRestart()
	case lossy && slices.Contains([]string{scenarios.PreStopFailover, scenarios.PreStopFailoverUntilReplica}, w.Redis.PreStop) && e.fault != AllPods:
		return Weakness.because(diagnose.HookLosesWrites, "the preStop hook fails over, but the old master goes on taking writes")
	case lacksHook:
		return Weakness.because(diagnose.NoPreStop, "no preStop hook hands over, so the pod is back as a master while the sentinels replace it")
	case lossy:
		return e.loss()
	case e.fault == AllPods:
		return Limit.because(diagnose.Resync, "writes wait for the first pods to start and to become ready")
	case e.OutageP50 <= handOver+d.unnoticed():
		return Harmless.because(diagnose.Harmless, "writes go on")
	case evictsSeveral:
		return e.noBudget(TradeOff)
	case e.hitsMaster() && (w.Redis.PreStop == scenarios.None || w.Redis.PreStop == scenarios.PreStopSleep):
		return TradeOff.because(diagnose.NoPreStop, "no preStop hook hands over, so writes wait for a failover or for the new pod")
	case e.hitsMaster() && w.Sentinel.PreStop == scenarios.None && d.WorkloadOf(d.sentinels[0]) == w:
		return TradeOff.because(diagnose.NoPreStop, "the pod's sentinel has no preStop hook, and stops before its failover is done")
	case e.typical.refused > handOver:
		return TradeOff.because(diagnose.Resync, "the master lacks the replicas to take writes until one has synced again")
	}
	return TradeOff.because(diagnose.SlowToLearn, "writes wait while the preStop hook hands over, until the client has moved")
}

func (e *evidence) noBudget(kind Kind) *diagnosis {
	return kind.because(diagnose.NoBudget, "no disruption budget: the drain evicts %d pods at once", len(e.nodes.pods()))
}

// neverWhole explains pods that have been replaced, and a group that does not recover.
func (e *evidence) neverWhole() *diagnosis {
	blocker := e.during().Blocker
	switch {
	case blocker != nil && blocker.Cause == diagnose.StaleSentinels:
		return Weakness.because(diagnose.StaleSentinels, "each new sentinel has a new id, and the old ones still count as voters")
	case e.WritesReturn():
		return cmp.Or(from(find(e.during(), func(f *diagnose.Finding) bool { return f.Cause == diagnose.Moved && f.Kind == diagnose.Sync })), e.noRedundancy())
	case e.refusesWrites():
		return e.tooFewReplicas()
	case blocker != nil && blocker.Cause != diagnose.NotNeeded:
		return cmp.Or(e.standingFault(), from(blocker))
	}
	return cmp.Or(e.standingFault(), from(find(e.during(), func(f *diagnose.Finding) bool { return f.Kind == diagnose.Masters })), e.stuckClient())
}
