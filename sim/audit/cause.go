package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// Kind says whether what a failure costs can be avoided. The worst comes first.
type Kind uint8

// The kinds.
const (
	Weakness Kind = iota // another layout or setting avoids it, and should
	TradeOff             // a setting or a habit avoids it, at a price
	Limit                // no setting avoids it
	Harmless
)

func (k Kind) String() string { return [...]string{"weakness", "trade-off", "limit", "harmless"}[k] }

// diagnosis is a cause with its words for one deployment.
type diagnosis struct {
	kind   Kind
	cause  diagnose.Cause
	text   string
	detail string // the run's own account of why there was no failover
	// The setting and the nodes that a finding blames, and its advice.
	setting, hint string
	blamed        []string
	ofSync        bool // it is why the replicas do not get in sync
}

func (k Kind) because(cause diagnose.Cause, format string, args ...any) *diagnosis {
	return &diagnosis{kind: k, cause: cause, text: fmt.Sprintf(format, args...)}
}

// from makes a weakness of a finding, which may be nil.
func from(f *diagnose.Finding) *diagnosis {
	if f == nil {
		return nil
	}
	found := &diagnosis{cause: f.Cause, text: strings.TrimSuffix(f.Text, "."), setting: f.Setting, hint: f.Advice, blamed: f.Nodes}
	if f.Kind != diagnose.NoFailover {
		found.text, _, _ = strings.Cut(found.text, ". ") // what follows from it, the row shows
	}
	if f.Cause == diagnose.SharedID && f.Kind == diagnose.Membership {
		found.text = strings.Join(f.Nodes, ", ") + " have the same myid, so they ignore each other"
	} else if f.Setting != "" && !strings.Contains(found.text, f.Setting) {
		found.text += "; check " + f.Setting
	}
	return found
}

// slack is how much longer than down-after-milliseconds a sound failover may keep a client waiting:
// the election, and a full sync of a small data set with the default delay before it.
const slack = 13 * time.Second

// longestRefusal is how long a master may lack replicas in a sound group: the old master is demoted, and syncs.
const longestRefusal = 20 * time.Second

// handOver is how long a failover by hand may pause writes and still be harmless.
const handOver = 3 * time.Second

// unnoticed is the longest outage that counts as none: a reconnect and the writes around it.
func (d *deployment) unnoticed() time.Duration { return time.Second/2 + 2*d.writeEvery }

// diagnoseOutcome finds what in the deployment led to the runs of a failure. Healthy is the outcome
// with no failure, unless this is it.
func diagnoseOutcome(ctx context.Context, o, healthy *outcome) (diagnosis, error) {
	e := &evidence{outcome: o, ctx: ctx, d: o.in, typical: o.runs.typical()}
	if healthy != nil {
		e.usualWait = healthy.OutageMax
	}
	if healthy != nil && healthy.kind == Weakness && !healthy.Recovers() && !o.Recovers() {
		return healthy.diagnosis, nil // it comes before what a failure adds to it
	}
	if found := e.inContainers(); found != nil {
		return *found, e.err
	}
	found := cmp.Or(e.severalMasters(), e.noWrites())
	if found != nil {
		return *found, e.err
	}
	for _, find := range []func() *diagnosis{e.emptyRestart, e.blindSentinel, e.needless, e.longOutage, e.loss, e.noRedundancy} {
		next := find()
		if next != nil && next.kind == Weakness {
			return *next, e.err
		}
		found = cmp.Or(found, next)
	}
	return *cmp.Or(found, e.usualCost(), Harmless.because(diagnose.Harmless, "writes go on")), e.err
}

func (e *evidence) severalMasters() *diagnosis {
	if len(e.d.Groups) == 1 {
		return nil
	}
	return TradeOff.because(diagnose.SharedEpoch,
		"%d masters fail at once. Their elections share one epoch, and each lost round costs twice failover-timeout", e.hits(e.d.masters))
}

// noWrites explains writes that do not come back, and a failover by hand that comes to nothing.
func (e *evidence) noWrites() *diagnosis {
	if e.WritesReturn() && 2*e.Declined < e.Runs {
		return nil
	}
	if e.fault == None {
		if found := e.standingFault(); found != nil {
			return found
		}
	}
	// Sentinels that are cut off together with the master see no need for a failover.
	blocker := e.during().Blocker
	switch blocked := blocker != nil && (blocker.Cause != diagnose.NotNeeded || e.hitsMaster()); {
	case e.refusesWrites():
		return e.tooFewReplicas()
	case blocked && e.fault != None:
		found := e.blockedBy(blocker)
		found.detail = blocker.Text
		return found
	}
	if found := cmp.Or(e.standingFault(), e.needless()); found != nil {
		return found
	} else if e.typical.outage != Forever {
		return Weakness.because(diagnose.StaleMaster, "the old master is never demoted, so there are two for good")
	}
	return e.stuckClient()
}

func (e *evidence) stuckClient() *diagnosis {
	found := Weakness.because(diagnose.StuckClient, "there is a new master, but the client does not move to it in time")
	if f := find(e.during(), func(f *diagnose.Finding) bool { return f.Kind == diagnose.Outage }); f != nil {
		found.detail = f.Text
		if reason, ok := clientReasons[f.Cause]; ok {
			found.text = "there is a new master, but the client " + reason
		}
	}
	if e.fault == Restart {
		found.text += "; restarting Redis only after the failover avoids that"
	}
	return found
}

var clientReasons = map[diagnose.Cause]string{
	diagnose.NoTimeout:    "keeps waiting on its connection to the old one",
	diagnose.MissedSwitch: "stays with the old one, which refuses its writes",
	diagnose.SlowToLearn:  "spends its time on the old one, or on a silent sentinel",
}

func (e *evidence) emptyRestart() *diagnosis {
	switch config := e.d.master.Data; {
	case !e.LostFromStart:
		return nil
	case config.AppendOnly:
		return cmp.Or(e.standingFault(), from(find(e.whole(), func(f *diagnose.Finding) bool { return f.Kind == diagnose.Loss })))
	case len(config.Save) == 0:
		return Weakness.because(diagnose.NoPersistence, "no persistence: the master is back, empty, before any failover; its replicas copy that")
	}
	return Weakness.because(diagnose.SnapshotsOnly, "no appendonly: the master is back with an old snapshot, and its replicas copy it")
}

// blindSentinel explains a sentinel that marks the master down for good although nothing fails.
func (e *evidence) blindSentinel() *diagnosis {
	if e.fault != None || e.runs.share(func(r run) bool { return r.restless }) < 0.5 {
		return nil
	}
	return cmp.Or(e.standingFault(), Weakness.because(diagnose.FalseAlarm, "a sentinel keeps marking the master down, although it is well"))
}

func (e *evidence) noRedundancy() *diagnosis {
	if e.Redundancy != Forever {
		return nil
	}
	found := cmp.Or(e.syncFault(), e.standingFault(),
		Weakness.because(diagnose.NotInSync, "a data node does not get back in sync with the master, so the next failure may be the last"))
	found.ofSync = true
	return found
}

// needless explains failovers from a master that was well, and several where one would do.
func (e *evidence) needless() *diagnosis {
	const byChance = 0.25 // two leaders of different epochs now and then overlap
	whole := e.runs.where(func(r run) bool { return !r.partial })
	if e.Needless == 0 && whole.share(func(r run) bool { return r.failovers > 1 }) <= byChance {
		return nil
	}
	d := e.d
	fault := e.standingFault()
	switch {
	case fault != nil && fault.cause == diagnose.SharedID:
		return fault
	case e.crowded() != nil:
		return e.crowded()
	case len(d.sentinels) == 1 && e.hits(d.sentinels) == 1:
		return Weakness.because(diagnose.FewSentinels, "a single sentinel cannot tell its own isolation from the master's failure")
	case e.heals() && e.hits(d.sentinels) >= d.quorum && d.quorum < majorityOf(len(d.sentinels)):
		return Weakness.because(diagnose.QuorumTooLow, "with quorum %d, cut-off sentinels mark a healthy master down, and can win the election after the heal", d.quorum)
	case fault != nil && e.fault != Stall:
		return fault
	}
	return Weakness.because(diagnose.FalseAlarm, "the sentinels replace a master that is well (down-after-milliseconds %d)", d.downAfter.Milliseconds())
}

// longOutage explains writes that come back, but much later than a sound failover takes.
func (e *evidence) longOutage() *diagnosis {
	d, allowed := e.d, slack+2*e.d.writeEvery
	if e.fault == Manual { // a client may stay with the old master until that is demoted
		allowed += longestRefusal - slack
	}
	slow := e.runs.where(func(r run) bool {
		return r.refused > longestRefusal || r.clientLag > allowed || r.outage-r.refused > d.shortestDownAfter+allowed && !r.retried
	})
	if len(slow) == 0 || e.fault == Stall {
		return nil
	}
	e.focusOn(slow.typical())
	switch r := e.typical; {
	case e.fault == Restart && e.hitsMaster() && r.failovers == 0 && r.refused > 0 && d.loadTime() < d.downAfter+slack:
		// It has loaded its data too soon for master-reboot-down-after-period to count.
		return TradeOff.because(diagnose.SlowResync, "writes are refused until a replica has had a full sync; restart Redis only after the failover")
	case r.failovers == 0 && e.during().Blocker != nil && e.during().Blocker.Cause == diagnose.StillLoading:
		found := Weakness.because(diagnose.StillLoading, "a master that is loading its data counts as alive, so there is no failover")
		found.hint = "Have the supervisor restart Redis only after the failover."
		return found
	case r.refused > longestRefusal && r.failovers > 0 && e.heldUp():
		return e.tooFewReplicas()
	case r.refused > longestRefusal && e.fault == Manual && !d.recipe:
		return Weakness.because(diagnose.Forced, "the other nodes run ahead of the new master and need a full sync; until then it lacks the replicas to take writes")
	case r.refused > longestRefusal:
		return e.pairIsATradeOff(Weakness.because(diagnose.SlowResync, "the master lacks the replicas to take writes until one has finished a full sync"))
	case r.clientLag > allowed || r.failovers == 0 && !e.hitsMaster():
		return e.pairIsATradeOff(e.stuckClient())
	case d.shortestDownAfter < d.downAfter && r.failovers > 0:
		return Weakness.because(diagnose.UnevenDownAfter, "down-after-milliseconds is from %d to %d, and a quorum waits for the slow sentinels", d.shortestDownAfter.Milliseconds(), d.downAfter.Milliseconds())
	}
	return e.standingFault()
}

// pairIsATradeOff is for what it takes a second failure to bring about.
func (e *evidence) pairIsATradeOff(found *diagnosis) *diagnosis {
	if e.fault == Pair {
		found.kind = TradeOff
	}
	return found
}

// loss explains the lost writes of a failure that the group recovers from.
func (e *evidence) loss() *diagnosis {
	config := e.d.master.Data
	needed := fence(config)
	switch {
	case e.Lost == 0:
		return nil
	case e.LossGrows && needed == 0:
		return Weakness.because(diagnose.NoMinReplicas, "no min-replicas-to-write: all that the master takes while it is cut off is lost")
	case e.LossGrows && e.hits(e.d.replicas) >= needed:
		return Weakness.because(diagnose.MinReplicasTooLow, "the master is cut off together with enough replicas for min-replicas-to-write %d, so it goes on taking writes", needed)
	case e.fault == Cut && e.hitsMaster() && !config.ReplicaReadOnly:
		return Weakness.because(diagnose.StrayMaster, "with replica-read-only no, a client that stays with the demoted master loses all that it writes")
	case e.fault == Cut && e.hitsMaster() && needed > 0:
		return TradeOff.because(diagnose.LagWindow, "a cut-off master takes writes for min-replicas-max-lag (%s); only WAIT loses none", text.Duration(config.MinReplicasMaxLag))
	case e.fault == Manual && !e.d.recipe:
		return TradeOff.because(diagnose.Forced, "the command does not tell the old master, which takes writes until it is demoted")
	case e.LostTime <= 2*e.d.writeEvery: // the writes in flight, which the outage's cause outweighs
		return nil
	case e.runs.count(func(r run) bool { return r.failovers > 0 }) == 0:
		return TradeOff.because(diagnose.ReplicaLag, "what the master had neither saved nor passed on is lost")
	case e.LostTime > 2*slack:
		return e.pairIsATradeOff(Weakness.because(diagnose.StuckClient, "there is a new master, but the client goes on writing to the old one"))
	}
	return TradeOff.because(diagnose.StaleMaster, "the old master is back and takes writes until it is demoted, and the client has not moved")
}

// usualCost explains an outage that is no longer than a sound deployment has.
func (e *evidence) usualCost() *diagnosis {
	switch {
	case e.fault == Manual && !e.d.recipe && e.OutageP50 > handOver+e.d.unnoticed():
		return TradeOff.because(diagnose.Forced, "the command does not tell the old master, so writes wait until that is demoted")
	case e.fault == Manual && e.typical.refused > handOver:
		return TradeOff.because(diagnose.Resync, "the new master lacks the replicas to take writes until they have synced")
	case e.fault == Manual:
		return Harmless.because(diagnose.Harmless, "writes pause for the hand-over")
	case e.fault == Restart && e.typical.failovers > 0:
		return Limit.because(diagnose.DetectionTime, "a sentinel sees a restart only in its next INFO, up to 10s later; restart Redis only after the failover")
	case slices.ContainsFunc(e.runs, func(r run) bool { return r.failovers > 0 }):
		return Limit.because(diagnose.DetectionTime, "a failover waits for down-after-milliseconds, and a split vote for twice failover-timeout")
	case e.fault == Stall:
		return Harmless.because(diagnose.Harmless, "there is no failover")
	case e.fault == None || e.OutageP50-e.d.unnoticed() <= e.usualWait:
		return nil
	case e.typical.refused > 0:
		return TradeOff.because(diagnose.Resync, "the master lacks the replicas to take writes until one has synced again")
	}
	return TradeOff.because(diagnose.Resync, "writes wait for a node to start or to load its data")
}
