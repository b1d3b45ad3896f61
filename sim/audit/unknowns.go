package audit

import (
	"fmt"
	"slices"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
)

// loadUnknowns lists what nobody said of the load, where the runs show that it decides the verdict.
func (a *auditor) loadUnknowns(plan *scenarios.Plan, report *Report, studies []*study) (unknowns []string, err error) {
	clients := allNodes(plan).where(isClient)
	noClient := len(clients) == 0 && len(plan.Scenario.Client) == 0
	if a.Load.Client == "" && len(clients) > 0 && !slices.ContainsFunc(clients, func(n *scenarios.Node) bool { return !n.Client.Pinned }) ||
		a.Load.Client == "" && len(clients) == 0 && plan.Scenario.Client["kind"] == pinned {
		unknowns = append(unknowns, "the clients are pinned, so they follow no failover, and the audit has tried one that does (say which with --client)")
	}
	if missing := report.LibrariesThatMiss(); missing != nil && a.Load.Client == "" && (a.ClientAssumed || noClient) {
		unknowns = append(unknowns, "the client is not known, and "+text.Names(missing)+" would miss a limit (say which with --client)")
	}
	losesWrites := slices.ContainsFunc(report.Rows(), func(row *Row) bool { return row.Lost > 0 && row.WritesReturn() })
	if a.Objectives.MaxLostWrites != nil && losesWrites && a.Load.Rate == 0 && (a.RateAssumed || noClient) {
		unknowns = append(unknowns, "the rate of writes is not known, and the number lost grows with it (give --rate, or use --max-lost)")
	}
	for _, section := range report.Sections {
		if f := section.Facts; f.Reached < EnoughOfTheRate && f.DataSize > 0 {
			return append(unknowns, fmt.Sprintf("on this network the clients reach only %.0f%% of the rate, so full syncs were tried under too little load (raise --rate to match)", 100*f.Reached)), nil
		}
	}
	if !a.DataSizeAssumed || a.Load.DataSize > 0 || !a.Objectives.limited() || report.Missed() {
		return unknowns, nil
	}
	for _, s := range studies {
		if failure, err := a.missedWithMoreData(s); err != nil || failure != "" {
			return append(unknowns, "the size of the data is not known, and with "+largeData+" a limit is missed in: "+failure+" (give --data-size)"), err
		}
	}
	return unknowns, nil
}

// EnoughOfTheRate is the share of the rate that counts as reaching it.
const EnoughOfTheRate = 0.95

const largeData = "10gb"

// missedWithMoreData names a failure of the master that would miss a limit with a large data set, if one would.
func (a *auditor) missedWithMoreData(s *study) (string, error) {
	d, err := s.with(set(isData, "data-size", largeData))
	if err != nil {
		return "", err
	}
	for _, f := range failuresOf(d, a.Faults) {
		if o := s.byKey[f.key()]; o == nil || o.key() != f.key() || !a.Objectives.gates(f.fault) || !f.hitsMaster() && f.fault != Manual {
			continue
		}
		o, err := a.measure(f, effort{seeds: 2}, nil)
		if err != nil || a.Objectives.missedLimits(f, o.usual()) != nil {
			return f.String(), err
		}
	}
	return "", nil
}

// LibrariesThatMiss names those that would miss a limit which the plain client meets.
func (r *Report) LibrariesThatMiss() (names []string) {
	for _, section := range r.Sections {
		for _, library := range section.Libraries {
			if len(library.Missed) > 0 && !slices.Contains(names, library.Name) {
				names = append(names, library.Name)
			}
		}
	}
	return names
}
