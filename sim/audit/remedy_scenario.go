package audit

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// Remedy is a scenario with some changes made. Whether they help is for the caller to measure.
type Remedy struct {
	Cause    diagnose.Cause
	Changes  []Change
	Scenario *scenarios.Scenario
}

// Text names the changes in one line.
func (r Remedy) Text() string { return remedy(r.Changes).String() }

// Remedies applies the audit's remedies for some causes to a scenario of one group, each by itself. The
// steps stay. It leaves out the remedies that change nothing, or that the scenario cannot take.
func Remedies(s *scenarios.Scenario, causes ...diagnose.Cause) (all []Remedy, err error) {
	d, err := newDeployment(s, habits{})
	if err != nil {
		return nil, err
	}
	d.alike, d.masterNames = []string{d.Groups[0].Name}, []string{d.Groups[0].MasterName}
	for _, cause := range causes {
		for _, r := range d.remediesOf(cause) {
			changed, err := d.changedBy(r)
			if err != nil || len(r) == 0 || slices.ContainsFunc(all, func(known Remedy) bool { return known.Text() == r.String() }) {
				continue
			}
			if changed.recipe {
				all = append(all, Remedy{cause, r, changed.withPlannedFailovers()})
			} else if !d.runsAs(changed) {
				all = append(all, Remedy{cause, r, changed.Scenario})
			}
		}
	}
	return all, nil
}

// remediesOf adds those that only the tuner turns to, and leaves out those for what the deployment does not have.
func (d *deployment) remediesOf(cause diagnose.Cause) []remedy {
	switch {
	case cause == diagnose.DetectionTime && d.downAfter > 10*time.Second:
		return []remedy{{setDownAfter(d, 5*time.Second)}}
	case cause == diagnose.DetectionTime && d.downAfter > d.leastDownAfter():
		return []remedy{{setDownAfter(d, d.leastDownAfter())}}
	case cause == diagnose.SplitVote && d.failoverTimeout > leastFailoverTimeout:
		return []remedy{{retryWithin(d, min(d.failoverTimeout, slowRetry/2))}}
	case cause == diagnose.Forced && !slices.ContainsFunc(d.Scenario.Steps, isForcedFailover),
		cause == diagnose.FewSentinels && len(d.sentinels) >= 3,
		cause == diagnose.NoMinReplicas && fence(d.master.Data) > 0,
		cause == diagnose.MinReplicasTooHigh && fence(d.master.Data) == 0:
		return nil
	}
	return remediesFor(&outcome{failure: failure{in: d}, diagnosis: diagnosis{cause: cause}})
}

// runsAs reports whether two deployments have the same nodes with the same settings in effect.
func (d *deployment) runsAs(other *deployment) bool {
	return slices.EqualFunc(d.all, other.all, func(a, b *scenarios.Node) bool {
		if a.Host != b.Host || !reflect.DeepEqual(a.Data, b.Data) {
			return false
		}
		return !isSentinel(a) || a.Sentinel.StaleSentinels == b.Sentinel.StaleSentinels && reflect.DeepEqual(a.Sentinel.Watches[0].GroupOptions, b.Sentinel.Watches[0].GroupOptions)
	})
}

func isForcedFailover(step scenarios.Step) bool {
	return strings.HasPrefix(step.Command, "SENTINEL FAILOVER") && !strings.HasSuffix(step.Command, "COORDINATED")
}

// withPlannedFailovers puts the recipe in place of the first SENTINEL FAILOVER.
func (d *deployment) withPlannedFailovers() *scenarios.Scenario {
	s := d.Scenario.Clone()
	i := slices.IndexFunc(s.Steps, isForcedFailover)
	s.Steps = slices.Replace(s.Steps, i, i+1, d.PlannedFailover(0).Steps(s.Steps[i].At)...)
	return s
}
