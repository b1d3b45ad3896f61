package diagnose

import (
	"strings"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/record"
)

// assumeGrounds gives an event of a sparse History the numbers that follow from the sentinel's settings.
func (r *run) assumeGrounds(g *group, e *record.Event) *record.Event {
	options, known := r.optionsAt(g, e.Node, e.At), r.node(e.Node).Sentinel
	if known == nil {
		return e
	}
	why := sentinel.Reason{Quorum: options.Quorum, Voters: len(g.watchers) + known.StaleSentinels, CountedEpoch: e.Raw.Epoch}
	switch e.Kind {
	case sentinel.SDown:
		why.Cause, why.Limit = sentinel.Silent, options.DownAfter
		if _, troubled := r.trouble(e.Node, e.Subject, instant(e.At)); !troubled && e.Raw.Subject.Role == sentinel.Master && r.node(e.Subject).follows(e.At) != "" {
			why.Cause, why.Limit = sentinel.ClaimsToBeReplica, options.DownAfter+2*periods.Info
		}
		why.Waited = why.Limit
	case sentinel.ODown:
		why.Agreeing = options.Quorum
	case sentinel.TryFailover:
		why.RetryAt = e.Raw.At + 2*options.FailoverTimeout
		if g.odownOf(e.Node, e.At) == nil {
			why.Forced = true
			for _, i := range r.stepsOn(r.node(e.Node), interval{e.At - grace, e.At + grace}) {
				why.Coordinated = strings.Contains(strings.ToUpper(r.step(r.history.Steps[i]).Command), "COORDINATED")
			}
			why.Forced = !why.Coordinated
		}
	case sentinel.VoteForLeader:
		why.RetryAt = e.Raw.At + 2*options.FailoverTimeout
	case sentinel.ElectedLeader:
		if a := g.attempting[e.Node]; a != nil {
			why.Forced, why.Coordinated = grounds(a.try).Forced, grounds(a.try).Coordinated
		}
	case sentinel.AbortNotElected:
		why.Limit = min(periods.ElectionTimeout, options.FailoverTimeout)
	case sentinel.ConvertToReplica:
		why.Limit = 4 * periods.Hello
	default:
		why.Limit = options.FailoverTimeout
	}
	event, raw := *e, *e.Raw
	if event.Raw, raw.Why = &raw, &why; r.fromLogs() {
		r.entries[&raw] = r.entries[e.Raw]
		r.keepToLogs(g, e, &why)
	}
	return &event
}

// optionsAt gives a sentinel's quorum and timings after the steps that had changed them by then.
func (r *run) optionsAt(g *group, name string, at time.Duration) sentinel.GroupOptions {
	group := sentinel.GroupConfig{GroupOptions: g.options[name]}
	set := func(option, value string) {
		if option = strings.ToLower(option); option == "quorum" || option == downAfter || option == "failover-timeout" {
			_ = sentinel.FindDirective(option).Set(sentinel.Section{Config: &sentinel.Config{}, Group: &group}, []string{value}) // a refused value changes nothing
		}
	}
	for _, i := range r.stepsOn(r.node(name), interval{0, at}) {
		step := r.step(r.history.Steps[i])
		if step.Boot.WipeDisk || step.Boot.OriginalConfig {
			group.GroupOptions = g.options[name]
		}
		for option, value := range step.Boot.Set {
			set(option, value)
		}
		words := strings.Fields(step.Command)
		for i := 3; i+1 < len(words) && strings.EqualFold(words[1], "set") && words[2] == g.name; i += 2 {
			set(words[i], words[i+1])
		}
	}
	return group.GroupOptions
}

// startTime is how long after its start a sentinel may log what it read from its config file.
func (r *run) startTime() time.Duration {
	if r.sparse {
		return time.Second
	}
	return 0
}
