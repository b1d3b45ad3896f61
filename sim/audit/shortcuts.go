package audit

import (
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// These are the ways in which an audit gets its answer from fewer or shorter runs. Options.thorough
// turns them all off, and a test compares the two.

// stopBy is the time by which a further run is known to be like those so far if its writes are back.
// More seeds are then needed only for the rare election that fails. It is 0 if runs must go to their end.
func (a *auditor) stopBy(o *outcome) (by time.Duration) {
	f, rs := o.failure, o.runs
	if len(rs) < wholeSeeds || !f.hitsMaster() || f.replacesPods() || f.fault == Liveness {
		return 0
	} else if len(rs) < a.Seeds && (a.thorough || a.Objectives.needsWholeRuns(f, o.Figures)) { // further seeds confirm only the outage
		return 0
	}
	for _, r := range rs[:wholeSeeds] {
		if r.retried {
			continue
		} else if r.stuck() || r.failovers != 1 || r.outageFrom > faultAt+f.in.pollEvery() {
			return 0
		}
		by = max(by, r.outageFrom+r.outage+2*f.in.pollEvery())
	}
	if f.lasts() {
		return min(by, f.over()-2*f.in.pollEvery())
	}
	return by
}

// skipsSync reports whether the runs so far have shown how a long full sync goes, so that the next need not wait for it.
func (a *auditor) skipsSync(f failure, rs runs, e effort) bool {
	sawSync := func(r run) bool { return r.redundancy > f.in.fullSync/2 && r.redundancy != Forever }
	return !a.thorough && f.in.fullSync > time.Minute && (len(rs) >= wholeSeeds || e.oneSync && slices.ContainsFunc(rs, sawSync))
}

// A cut, a loss of power and a freeze of the same nodes are twins: the others see only silence. So until
// the failure ends, one seed mostly gives the same run in all three. A client can tell them apart now
// and then, so a limit on the outage is judged by each failure's own runs.

// jobsFor gives, for each outcome, the call that measures it. One with a twin first waits for that.
func (a *auditor) jobsFor(open []*outcome, e effort) []func() (*outcome, error) {
	jobs := make([]func() (*outcome, error), len(open))
	for i, o := range open {
		f, twin := o.failure, twinAmong(open, o.failure)
		jobs[i] = sync.OnceValues(func() (*outcome, error) {
			if twin < 0 || twin == i || a.thorough || a.Objectives.MaxOutage != nil || e.seeds <= wholeSeeds {
				return a.measure(f, e, nil)
			}
			measured, err := jobs[twin]()
			if err != nil {
				return nil, err
			}
			return a.measure(f, e, measured)
		})
	}
	return jobs
}

// twinAmong finds the one of a failure's twins that is run in full, or -1. It is never a cut, which has clients of its own.
func twinAmong(all []*outcome, f failure) int {
	if f.fault != Cut && f.fault != Freeze {
		return -1
	}
	find := func(fault Fault) int {
		return slices.IndexFunc(all, func(o *outcome) bool { return o.fault == fault && o.in == f.in && slices.Equal(o.nodes, f.nodes) })
	}
	if i := find(PowerOff); i >= 0 {
		return i
	}
	return find(Freeze)
}

// standIn gives the twin's run with a seed in place of one that would be stopped early. It does so only
// if that run had nothing unusual, and all runs so far have been the twin's to the microsecond.
func (twin *outcome) standIn(soFar runs, seed uint64, stopBy time.Duration) (run, bool) {
	if twin == nil || stopBy == 0 || len(twin.runs) <= len(soFar) {
		return run{}, false
	}
	next := twin.runs[len(soFar)]
	return next, next.seed == seed && next.partial && next.duration <= stopBy && next.lost == 0 && next.broken == "" &&
		slices.EqualFunc(soFar, twin.runs[:len(soFar)], func(a, b run) bool {
			return a.retried && b.retried || a.promotedAt == b.promotedAt && a.outage == b.outage
		})
}

// podNames gives one name to the pods in the middle of a workload, so that the failure of one stands for
// that of any. Scripts fall back on the first pod, a client asks the second next, and a rollout begins with the last.
func (a *auditor) podNames(d *deployment) func(*scenarios.Node) string {
	return func(n *scenarios.Node) string {
		w := d.WorkloadOf(n)
		if ordinal := slices.IndexFunc(w.Members, func(p scenarios.PodPlan) bool { return p.Name == n.Pod }); a.thorough || ordinal < 2 || ordinal == len(w.Members)-1 {
			return n.Pod
		}
		return w.Name
	}
}

// memory has every run of an audit, so that none is made twice: the tuner comes back to settings that it
// has tried, and a remedy leaves some failures as they were.
type memory struct{ sync.Map }

// setup stands for all that decides the runs of a failure, besides their seeds.
type setup [sha256.Size]byte

// setupOf leaves out the settings that count only when a data node starts again, if none can.
func setupOf(f failure) (setup, error) {
	restarts := (f.fault == Crash || f.fault == Restart || f.fault == PowerOff || f.fault == Pair) && slices.ContainsFunc(f.nodes, isData)
	if !restarts && len(f.in.Workloads) == 0 {
		plain, err := f.in.withoutRestarts()
		if err != nil {
			return setup{}, err
		}
		habits := f.in.habits
		f.in = new(*plain)
		f.in.habits = habits
	}
	return sha256.Sum256(f.scenario(f.over()+f.in.patience, false).Marshal(nil)), nil
}

func (d *deployment) withoutRestartSettings() (*deployment, error) {
	return d.with(set(isData, "appendonly", unset), set(isSentinel, "master-reboot-down-after-period", unset))
}

// recalling is a runner that first looks in the audit's memory.
type recalling struct {
	runner
	memory *memory // nil: it recalls nothing
	setup  setup
}

func (a *auditor) runnerOf(f failure) (r *recalling, err error) {
	if r = (&recalling{runner: runner{failure: f, ctx: a.ctx}}); !a.thorough {
		r.memory = &a.memory
		r.setup, err = setupOf(f)
	}
	return r, err
}

func (r *recalling) run(seed uint64, stopBy time.Duration, skipSync bool) (run, error) {
	type question struct {
		setup
		seed     uint64
		stopBy   time.Duration
		skipSync bool
		hopeless hopeless
	}
	type answer struct {
		run
		hopeless hopeless
	}
	if r.memory == nil {
		return r.runner.run(seed, stopBy, skipSync)
	}
	asked := question{r.setup, seed, stopBy, skipSync, r.hopeless}
	if found, ok := r.memory.Load(asked); ok {
		known := found.(answer)
		r.hopeless = known.hopeless
		return known.run, nil
	}
	made, err := r.runner.run(seed, stopBy, skipSync)
	if err == nil {
		r.memory.Store(asked, answer{made, r.hopeless})
	}
	return made, err
}
