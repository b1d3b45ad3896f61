package record

import "time"

// Track is what one node was and believed over time. Each list begins at time 0.
type Track struct {
	States  []State `json:"states"`
	Watches []Watch `json:"watches"` // of a sentinel
}

// State is a node's state from a time on.
type State struct {
	At       time.Duration `json:"at"`
	Status   Status        `json:"status"`
	IsMaster bool          `json:"isMaster,omitempty"` // its last role, if it does not run
	Master   string        `json:"master,omitempty"`   // whom a replica follows, or a client takes for master
	Linked   bool          `json:"linked,omitempty"`   // it is known to be connected to that node
	Loading  bool          `json:"loading,omitempty"`
	Refusal  string        `json:"refusal,omitempty"` // why a master takes no writes
	Tilt     bool          `json:"tilt,omitempty"`
	// RoleUnknown: it may have changed its role, and the source does not show whether it did.
	RoleUnknown bool `json:"roleUnknown,omitempty"`
}

// Watch is what a sentinel believed about one group.
type Watch struct {
	Group   string   `json:"group"`
	Beliefs []Belief `json:"beliefs"`
}

// Belief is what a sentinel believes about a group from a time on.
type Belief struct {
	At         time.Duration `json:"at"`
	Master     string        `json:"master,omitempty"`  // empty while it does not watch the group
	Suspect    string        `json:"suspect,omitempty"` // the master that it marks down
	ODown      bool          `json:"odown,omitempty"`
	Failover   string        `json:"failover,omitempty"` // the state of its own attempt
	RetryAt    time.Duration `json:"retryAt,omitempty"`  // set while only the hold-off keeps it from starting an election
	Vote       string        `json:"vote,omitempty"`
	VoteEpoch  int64         `json:"voteEpoch,omitempty"`
	OthersDown string        `json:"othersDown,omitempty"` // the replicas and peers that it marks down
}

// Last is the latest state.
func (t *Track) Last() (last State) {
	if len(t.States) > 0 {
		last = t.States[len(t.States)-1]
	}
	return last
}

// Add adds a state, unless nothing has changed.
func (t *Track) Add(at time.Duration, now State) {
	last := t.Last()
	if now.At = last.At; now != last {
		now.At = at
		t.States = append(t.States, now)
	}
}

// Add adds a belief, unless nothing has changed.
func (w *Watch) Add(at time.Duration, now Belief) {
	if w.Beliefs == nil {
		w.Beliefs = []Belief{{}}
	}
	last := w.Beliefs[len(w.Beliefs)-1]
	if now.At = last.At; now != last {
		now.At = at
		w.Beliefs = append(w.Beliefs, now)
	}
}

// Traffic is a run's messages. Of a large run it holds the votes and orders, and the rest only near
// the key moments.
type Traffic struct {
	Messages   []Message          // in order of arrival
	Complete   [][2]time.Duration // the times in which none but votes and orders can be missing
	VotesUntil time.Duration      // if not 0, when there was no more room for those
}
