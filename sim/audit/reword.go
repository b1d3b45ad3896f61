package audit

// Field is a value for one key of a workload.
type Field struct {
	Workload string
	Path     string // as in a scenario, or one of those below
	Value    string
}

// The paths of a Field that a scenario says otherwise.
const (
	Replicas  = "replicas"  // the number of pods
	Apart     = "apart"     // no two of them share a host
	Addresses = "addresses" // of all workloads: they have fixed IP addresses, and no names
)

// reword lets the reader of the input write each recommended change in that input's terms.
func (a *auditor) reword(d *deployment, all []Advice) {
	for _, advice := range all {
		for i := 0; i < len(advice.Changes) && advice.Recommended && a.Reword != nil; i++ {
			next, err := d.changedBy(advice.Changes[i : i+1])
			if err != nil { // it was measured, so this does not happen
				return
			}
			a.Reword(&advice.Changes[i], d.Plan, next.Plan)
			if c := &advice.Changes[i]; c.InFiles && c.sets == "appendonly" {
				c.Caveat = "First run CONFIG SET appendonly yes on each: a node that is only restarted with it comes back empty."
			}
			d = next
		}
	}
}
