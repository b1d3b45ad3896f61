package audit

import (
	"slices"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// Report is the outcome of an audit.
type Report struct {
	Name        string
	Model       int
	Objectives  Objectives
	Runs, Seeds int
	Assumed     []string // what the audit itself takes for granted
	Sections    []*Section
	// NotTried are the kinds of failure that were left out.
	NotTried []Fault
	// Unknowns are what the audit could not learn, and could overturn its verdict. With any, it does not pass.
	Unknowns []string
}

// Section is the audit of a group, and of those that differ from it only in names. With several
// groups, a last section has the failure that takes most masters at once.
type Section struct {
	Groups   []string
	Together bool // it is that last section
	Facts    Facts
	Health   Health
	Rows     []*Row
	// Libraries are given if the deployment's clients are of no particular library.
	Libraries []Library
	Advice    []Advice
	Tuned     bool // a limit was missed, so the advice is the result of a search
	// Advised is the deployment with all recommended changes, After its rows, and Costs every figure
	// that is worse in it than now. Advised is nil if nothing is recommended.
	Advised *scenarios.Scenario
	After   []*Row
	Costs   []Comparison
}

// Facts describe a section's deployment and what was done to it. Where nodes differ, they give the largest value.
type Facts struct {
	Replicas, Sentinels, Hosts, Zones int
	Quorum                            int
	DownAfter, FailoverTimeout        time.Duration
	Clients                           []string // their kinds
	Rate                              float64  // writes a second
	Reached                           float64  // the share of that which the clients make when nothing fails
	ValueSize, DataSize               int64
	WriteEvery                        time.Duration // the clients' tick, which is the precision of outages and losses
	Hold                              time.Duration // how long a failure lasts
}

func factsOf(d *deployment) Facts {
	facts := Facts{
		Replicas: len(d.replicas), Sentinels: len(d.sentinels), Hosts: len(d.servers.hosts()), Zones: len(d.servers.zones()),
		Quorum: d.quorum, DownAfter: d.downAfter, FailoverTimeout: d.failoverTimeout,
		Rate: d.rate, Reached: 1, DataSize: d.master.Data.DataSize, WriteEvery: d.writeEvery, Hold: d.hold,
	}
	for _, client := range d.clients {
		if facts.ValueSize = max(facts.ValueSize, client.Client.ValueSize); !slices.Contains(facts.Clients, client.Client.Kind) {
			facts.Clients = append(facts.Clients, client.Client.Kind)
		}
	}
	return facts
}

// reached is below 1 only where the network slows down clients that are otherwise well.
func (s *study) reached() float64 {
	healthy := s.healthy()
	if healthy.kind == Weakness {
		return 1
	}
	var acked, expected float64
	for _, r := range healthy.runs {
		acked, expected = acked+float64(r.acked), expected+s.rate*(r.duration-s.writeEvery).Seconds()
	}
	return min(1, acked/expected)
}

// Rows lists the rows of all sections.
func (r *Report) Rows() (rows []*Row) {
	for _, section := range r.Sections {
		rows = append(rows, section.Rows...)
	}
	return rows
}

// Missed reports whether some row misses an objective.
func (r *Report) Missed() bool {
	return slices.ContainsFunc(r.Rows(), func(row *Row) bool { return len(row.Missed) > 0 })
}

// Passed reports whether every row meets the objectives, and nothing unknown could overturn that.
func (r *Report) Passed() bool { return !r.Missed() && (!r.Objectives.Any() || len(r.Unknowns) == 0) }

// Remaining lists the rows that are weaknesses or miss an objective, with all recommended changes made.
func (s *Section) Remaining() []*Row {
	rows := s.After
	if s.Advised == nil {
		rows = s.Rows
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row *Row) bool { return row.Kind != Weakness && len(row.Missed) == 0 })
}

// MarshalAdvised writes the advised deployment as a scenario file, with its load and its stalls. Its
// master is moved by the planned failover if that is advised, and otherwise crashes.
func (s *Section) MarshalAdvised() []byte {
	heading := "The deployment with the changes that an audit recommends:\n"
	for _, advice := range s.Advice {
		for _, change := range advice.Changes {
			if advice.Recommended {
				heading += "- " + change.Text + "\n"
			}
		}
	}
	return s.Advised.Marshal(map[string]string{"": heading})
}

// Weaknesses lists the distinct causes of the rows that are weaknesses.
func Weaknesses(rows []*Row) (causes []diagnose.Cause) {
	for _, row := range rows {
		if row.Kind == Weakness && !slices.Contains(causes, row.Cause) {
			causes = append(causes, row.Cause)
		}
	}
	return causes
}
