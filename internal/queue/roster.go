package queue

import (
	"fmt"
	"maps"
	"time"

	"github.com/sentsim/sentsim/internal/text"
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
	idle       time.Duration // for how long work has been impossible
	reported   int           // the round of the last report
	claimed    int           // the last round in which a worker had a task of this job
	workers    map[string]attendance
	turnedAway map[string]bool
}

type attendance struct{ slots, round int }

func newRoster(conn *Conn, maxWait time.Duration) *roster {
	return &roster{conn: conn, maxWait: maxWait, claimed: -roundsToNotice, workers: map[string]attendance{}, turnedAway: map[string]bool{}}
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

func (r *roster) atWork() { r.claimed = r.round }

func (r *roster) progressed() { r.reported, r.idle = r.round, 0 }

// endRound returns an error when work has been impossible for too long: for want of workers, or for
// the trouble given. A round is longer than a heartbeat if the server let the owner wait.
func (r *roster) endRound(trouble error, length time.Duration) error {
	r.round++
	maps.DeleteFunc(r.workers, func(_ string, a attendance) bool { return r.round-a.round > roundsToNotice })
	if trouble == nil && len(r.workers) == 0 {
		trouble = fmt.Errorf("no worker of version %s answers at %s; start one with sentsim worker --nats URL", r.conn.version(), r.conn.hosts)
	}
	// A queue that is full is no trouble while the workers are busy with what is in it.
	if trouble == nil || codeOf(trouble) == codeStoreFailed && r.isClaimed() {
		r.idle = 0
		r.tellOfWait()
		return nil
	}
	const notice = roundsToNotice * heartbeat
	before := r.idle
	if r.idle += length; r.idle >= r.maxWait {
		return fmt.Errorf("gave up after %s: %w", r.maxWait, trouble)
	}
	if before < notice && r.idle >= notice {
		r.conn.notify(fmt.Sprintf("waiting up to %s: %s", r.maxWait, trouble))
	}
	return nil
}

func (r *roster) isClaimed() bool { return r.round-r.claimed < roundsToNotice }

// tellOfWait gives a sign of life when no report has come for a while, and then once a minute.
func (r *roster) tellOfWait() {
	const first, every = 5, 60 // rounds
	quiet := r.round - r.reported
	if quiet != first && (quiet == 0 || quiet%every != 0) {
		return
	}
	why := "the workers are busy with other jobs, or a task is being handed on"
	if r.isClaimed() {
		why = "the workers are in the middle of long runs"
	}
	r.conn.notify(fmt.Sprintf("no result for %s: %s", text.Duration(time.Duration(quiet)*heartbeat), why))
}
