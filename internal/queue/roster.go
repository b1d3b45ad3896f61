package queue

import (
	"fmt"
	"maps"
	"time"
)

const (
	roundsToNotice = 3    // a worker that misses this many roll calls is gone, and the user is told of trouble
	mostSlots      = 4096 // of one worker
)

// roster keeps track of the workers by their answers to a roll call, one for each heartbeat. It counts
// rounds and not time, so that a job whose output was not being read does not blame the workers.
type roster struct {
	conn       *Conn
	maxWait    time.Duration
	round      int
	idleRounds int
	workers    map[string]attendance
	turnedAway map[string]bool
}

type attendance struct{ slots, round int }

func newRoster(conn *Conn, maxWait time.Duration) *roster {
	return &roster{conn: conn, maxWait: maxWait, workers: map[string]attendance{}, turnedAway: map[string]bool{}}
}

func (r *roster) present(worker party) {
	if worker.Version == r.conn.version() {
		r.workers[worker.Name] = attendance{min(max(worker.Slots, 1), mostSlots), r.round}
	} else if !r.turnedAway[worker.Name] {
		r.turnedAway[worker.Name] = true
		r.conn.notify(fmt.Sprintf("turned away worker %s: it has %s, and this sentsim has %s", worker.Name, worker.Version, r.conn.version()))
	}
}

// slots is how many tasks the workers can do at a time.
func (r *roster) slots() int {
	slots := 0
	for _, worker := range r.workers {
		slots += worker.slots
	}
	return max(slots, 1)
}

// endRound returns an error when work has been impossible for too long: for want of workers, or for
// the trouble given.
func (r *roster) endRound(trouble error) error {
	r.round++
	maps.DeleteFunc(r.workers, func(_ string, a attendance) bool { return r.round-a.round > roundsToNotice })
	if trouble == nil && len(r.workers) == 0 {
		trouble = fmt.Errorf("no worker with %s answers at %s; start one with sentsim worker --nats URL", r.conn.version(), r.conn.hosts)
	}
	if trouble == nil {
		r.idleRounds = 0
		return nil
	}
	r.idleRounds++
	if time.Duration(r.idleRounds)*heartbeat >= r.maxWait {
		return fmt.Errorf("gave up after %s: %w", r.maxWait, trouble)
	}
	if r.idleRounds == roundsToNotice {
		r.conn.notify(fmt.Sprintf("waiting up to %s: %s", r.maxWait, trouble))
	}
	return nil
}
