package audit

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// The tuner searches settings together, since one often helps only with another. It turns every knob
// as far as is safe, for each way of limiting loss. From the best of those it turns each knob back as
// far as it can without losing ground. What is left is the gentlest set: each change in it is needed.

// knob is the values that a setting may be given, the gentlest first.
type knob []remedy

// tuned are the causes that the tuner's knobs can remove. Other weaknesses are fixed before it starts.
var tuned = []diagnose.Cause{
	diagnose.NoMinReplicas, diagnose.StillLoading, diagnose.SlowResync, diagnose.StuckClient, diagnose.FalseAlarm,
	diagnose.Forced, diagnose.BufferOverflow, diagnose.ParallelSyncsTooLow, diagnose.DetectionTime,
}

const (
	tuningSeeds = 5
	// confirmingFactor is how many times the audit's seeds the result is confirmed with.
	confirmingFactor = 3
	leastConfirming  = 150
	// margin allows for runs that are worse than the few that the search sees.
	margin     = 400 * time.Millisecond
	mostRounds = 3
)

// ladder has a value at each step from the highest down to the lowest.
func ladder(highest, lowest, step time.Duration, change func(time.Duration) remedy) (k knob) {
	const mostValues = 32
	for step*mostValues < highest-lowest {
		step *= 2
	}
	for value := highest.Truncate(step); value > lowest; value -= step {
		k = append(k, change(value))
	}
	return append(k, change(lowest))
}

// knobsOf lists the knobs that every search has. Those that cost most come first, and are the first to be turned back.
func knobsOf(d *deployment, objectives Objectives) []knob {
	least, highest := d.leastDownAfter(), d.downAfter-time.Millisecond
	if objectives.MaxOutage != nil {
		highest = min(highest, *objectives.MaxOutage)
	}
	knobs := []knob{
		ladder(min(5*time.Second, highest), time.Second, time.Second, func(t time.Duration) remedy { return shorterTimeouts(d, t) }),
		ladder(min(5*time.Second, highest), time.Second, time.Second, func(t time.Duration) remedy { return shorterConnect.change(d, t) }),
	}
	if least != d.downAfter {
		knobs = append(knobs, ladder(highest, least, time.Second/2, func(t time.Duration) remedy { return remedy{setDownAfter(d, t)} }))
	}
	if d.Version != sentinel.Redis62 {
		knobs = append(knobs, ladder(highest, time.Second, time.Second, func(t time.Duration) remedy { return remedy{failOverOnReboot(d, t)} }))
	}
	for _, option := range otherOptions {
		knobs = append(knobs, knob{option.change(d, 0)})
	}
	if config := d.master.Data; config.DisklessSync && config.DisklessSyncDelay > 0 {
		knobs = append(knobs, knob{{onData("repl-diskless-sync-delay", "0", "Replicas that ask at about the same time will no longer share one snapshot.")}})
	}
	if d.parallelSyncs < len(d.replicas) {
		knobs = append(knobs, knob{{syncAll(d)}})
	}
	if !d.recipe {
		knobs = append(knobs, knob{plannedFailover(d)})
	}
	return append(knobs, knob{largerBacklog(d)}, knob{{largerBuffer(d)}})
}

// lossKnobs lists the ways to limit loss, the gentlest first: as it is, by a fence, by WAIT, and by WAIT without the fence.
func lossKnobs(d *deployment) [][]knob {
	const leastLag = 2 * time.Second // replicas acknowledge once a second, and lag is counted in whole seconds
	var fenced []knob
	if lag := d.master.Data.MinReplicasMaxLag; lag > leastLag {
		fenced = append(fenced, ladder(lag-time.Second, leastLag, time.Second, func(t time.Duration) remedy {
			return remedy{onData("min-replicas-max-lag", strconv.Itoa(int(t.Seconds())), "Writes will stop whenever all replicas stall for that long.")}
		}))
	}
	wait := []knob{{waitForReplica.change(d, max(time.Second/2, d.writeEvery))}}
	if fence(d.master.Data) > 0 {
		return [][]knob{fenced, slices.Concat(wait, fenced), slices.Concat([]knob{setFenceKnob(d, 0)}, wait)}
	}
	fenced = append(fenced, setFenceKnob(d, 1))
	return [][]knob{nil, fenced, wait, slices.Concat(wait, fenced)}
}

func setFenceKnob(d *deployment, replicas int) knob { return knob{setFence(d, replicas)} }

// setting is a position for each of some knobs, measured.
type setting struct {
	knobs     []knob
	positions []int // 0 leaves a knob alone, and n gives it its nth value
	*study
	brings   *outcome // a weakness that the deployment did not have
	distance float64
}

func (s setting) remedy() (r remedy) {
	for i, position := range s.positions {
		if position > 0 {
			r = append(r, s.knobs[i][position-1]...)
		}
	}
	return r
}

// noWorseThan allows for the luck of the seeds in figures that miss a limit on both sides.
func (s setting) noWorseThan(other setting) bool {
	if (s.brings == nil) != (other.brings == nil) {
		return s.brings == nil
	}
	const luck = 0.2
	return s.distance < other.distance-luck || s.distance <= other.distance+luck && s.harm() <= other.harm()
}

type tuner struct {
	*auditor
	from   *study
	effort effort
	known  map[string]*study // by remedy
	vetoes []string          // the failures that have ruled out a setting, in order
}

func (t *tuner) measure(knobs []knob, positions []int, e effort) (setting, error) {
	s := setting{knobs: knobs, positions: positions}
	r := s.remedy()
	if s.study = t.known[r.String()]; s.study == nil {
		d, err := t.from.changedBy(r)
		if err != nil {
			return s, err
		}
		if s.study, err = t.study(d, e, "tuning"); err != nil {
			return s, err
		}
		t.known[r.String()] = s.study
	}
	return t.judged(s), nil
}

// judged goes by the failures that have been measured. More of them can only make it worse.
func (t *tuner) judged(s setting) setting {
	s.brings = brought(t.from, s.study)
	for _, o := range s.outcomes {
		s.distance += t.distanceOf(o)
	}
	return s
}

func (t *tuner) distanceOf(o *outcome) float64 {
	if o == nil || !o.measured() {
		return 0
	}
	return t.Objectives.distance(o.failure, o.usual(), margin)
}

// against is an effort that ends once a setting is sure to be worse than a standard. It begins with the
// failures that make up the standard's distance, and then takes those that are likeliest to add to it.
func (t *tuner) against(standard setting) effort {
	e := t.effort
	if t.thorough {
		return e
	}
	e.urgency = func(f failure) int {
		if t.distanceOf(standard.byKey[f.key()]) > 0 {
			return len(t.vetoes) + 2
		} else if i := slices.Index(t.vetoes, f.key()); i >= 0 {
			return i + 2
		}
		was := t.from.byKey[f.key()]
		return oneIf(t.distanceOf(was) > 0 || was != nil && was.harm() > 0)
	}
	e.settled = func(soFar *study, last *outcome) bool {
		if t.judged(setting{study: soFar}).noWorseThan(standard) {
			return false
		}
		t.vetoes = append(slices.DeleteFunc(t.vetoes, func(key string) bool { return key == last.key() }), last.key())
		return true
	}
	return e
}

// tune finds the gentlest settings that meet the limits, or else the nearest. It returns them and the
// ways that it gave up, and the study with them.
func (a *auditor) tune(from *study) ([]Advice, *study, error) {
	t := &tuner{auditor: a, from: from, effort: a.trialEffort(from, tuningSeeds), known: map[string]*study{"": from}}
	t.effort.oneSync = true // the runs that confirm the result do wait
	var best setting
	var starts []setting
	var confirmed *study
	for round := range mostRounds {
		found, from, err := t.search()
		if err != nil {
			return nil, nil, err
		} else if round > 0 && (found.study == t.from || found.remedy().String() == best.remedy().String()) {
			break // the seeds that it learned of lead to nothing better
		}
		checked, err := a.confirm(found.deployment)
		if err != nil {
			return nil, nil, err
		}
		if best, starts, confirmed = found, from, checked; !t.learnFrom(found.study, checked) {
			break
		}
	}
	changes := best.remedy()
	if retry := a.quickerRetry(confirmed); retry != nil {
		d, err := confirmed.changedBy(retry)
		if err != nil {
			return nil, nil, err
		}
		quicker, err := a.confirm(d)
		if err != nil {
			return nil, nil, err
		} else if brought(confirmed, quicker) == nil && a.newlyMissed(confirmed, quicker) == nil {
			changes, confirmed = append(changes, retry...), quicker
		}
	}
	return t.adviceOn(changes, confirmed, best, starts), confirmed, nil
}

// learnFrom reports whether the seeds that confirm a setting show what the search's few did not. The
// next search then has those seeds too.
func (t *tuner) learnFrom(searched, confirmed *study) (surprised bool) {
	for key, o := range confirmed.byKey {
		seen := searched.byKey[key]
		was, now := seen.usual(), o.usual()
		missed := len(t.Objectives.missedLimits(o.failure, now)) > len(t.Objectives.missedLimits(seen.failure, was))
		if !missed && o.harm() <= seen.harm() {
			continue
		}
		surprised = true
		t.effort.rare[key] = append(t.effort.rare[key], o.oddSeeds(margin, false)...)
	}
	t.known = map[string]*study{"": t.from}
	return surprised
}

func (t *tuner) adviceOn(changes remedy, confirmed *study, best setting, starts []setting) (all []Advice) {
	if len(changes) > 0 {
		advice := Advice{Changes: changes, Recommended: true}
		advice.Helps, advice.Costs = t.compare(t.from, confirmed)
		all = append(all, advice)
	}
	// Another way is worth knowing of if it meets a limit that the best does not.
	for _, other := range starts {
		if len(other.remedy()) > 0 && slices.ContainsFunc(t.missed(best.study), func(o Objective) bool { return !slices.Contains(t.missed(other.study), o) }) {
			advice := Advice{Changes: other.remedy()}
			if advice.Helps, advice.Costs = t.compare(confirmed, other.study); other.brings != nil {
				advice.Brings = other.brings.text
			}
			return append(all, advice)
		}
	}
	return all
}

func (t *tuner) missed(s *study) (missed []Objective) {
	for _, o := range s.outcomes {
		missed = append(missed, t.Objectives.missedLimits(o.failure, o.usual())...)
	}
	return missed
}

// search returns the best setting, and those that it started from.
func (t *tuner) search() (best setting, starts []setting, err error) {
	if best, err = t.measure(nil, nil, t.effort); err != nil {
		return best, nil, err
	}
	for _, way := range lossKnobs(t.from.deployment) {
		start, err := t.turnAll(slices.Concat(way, knobsOf(t.from.deployment, t.Objectives)))
		if err != nil {
			return best, nil, err
		}
		if starts = append(starts, start); start.brings == nil && !best.noWorseThan(start) {
			best = start
		}
		if best.distance == 0 && best.harm() == 0 {
			break
		}
	}
	best, err = t.relax(best)
	return best, starts, err
}

// turnAll turns every knob as far as it goes. If that needs another replica, or one elsewhere, it adds that.
func (t *tuner) turnAll(knobs []knob) (setting, error) {
	var positions []int
	for i := range knobs {
		knobs[i] = slices.DeleteFunc(slices.Clone(knobs[i]), func(r remedy) bool { return len(r) == 0 })
		positions = append(positions, len(knobs[i]))
	}
	s, err := t.measure(knobs, positions, t.effort)
	if err != nil || s.brings == nil || s.brings.cause != diagnose.MinReplicasTooHigh {
		return s, err
	}
	more := moveReplicas(s.deployment)
	if more == nil {
		more = addReplica(s.deployment)
	}
	return t.measure(append(knobs, knob{more}), append(positions, 1), t.effort)
}

// relax first leaves out each knob that is not needed, and then turns back those that are.
func (t *tuner) relax(best setting) (setting, error) {
	standard := best
	try := func(knob, position int) (bool, error) {
		positions := slices.Clone(best.positions)
		positions[knob] = position
		s, err := t.measure(best.knobs, positions, t.against(standard))
		if errors.Is(err, errSettled) {
			return false, nil
		} else if err != nil || !s.noWorseThan(standard) {
			return false, err
		}
		if best = s; s.distance < standard.distance || s.harm() < standard.harm() {
			standard = s
		}
		return true, nil
	}
	for i := range best.knobs {
		if best.positions[i] == 0 {
			continue
		} else if _, err := try(i, 0); err != nil {
			return best, err
		}
	}
	for i := range best.knobs {
		for tooGentle := 0; best.positions[i] > tooGentle+1; {
			middle := (tooGentle + best.positions[i]) / 2
			if ok, err := try(i, middle); err != nil {
				return best, err
			} else if !ok {
				tooGentle = middle
			}
		}
	}
	return best, nil
}

// confirm measures a deployment with more seeds than the audit, so that what it claims holds for others too.
func (a *auditor) confirm(d *deployment) (*study, error) {
	return a.study(d, effort{seeds: max(confirmingFactor*a.Seeds, leastConfirming)}, "confirming the advice")
}

// quickerRetry is the failover-timeout with which a split vote stays within the limit on outages. If
// none does, it is the shortest, but only if split votes are so common that they miss the limit.
func (a *auditor) quickerRetry(s *study) remedy {
	const election = 2 * time.Second
	if a.Objectives.MaxOutage == nil {
		return nil
	}
	most, room, missed := *a.Objectives.MaxOutage, Forever, false
	for _, o := range s.outcomes {
		if a.Objectives.gates(o.fault) && slices.ContainsFunc(o.runs, func(r run) bool { return r.hadSplitVote() && r.outage > most }) {
			room, missed = min(room, most-min(o.usual().OutageP99, most)-election), missed || o.OutageP99 > max(most, o.usual().OutageP99)
		}
	}
	if room == Forever || room < 2*leastFailoverTimeout && !missed || max(room/2, leastFailoverTimeout) >= s.failoverTimeout {
		return nil
	}
	return remedy{retryWithin(s.deployment, room)}
}
