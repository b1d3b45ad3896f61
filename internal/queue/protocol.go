package queue

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/sentsim/sentsim/sim/explore"
)

// A task waits in a JetStream work queue until a worker has done it and the job's owner has taken
// the report. Reports go straight to the owner, as requests: a task whose report is lost is done again.
const (
	protocolVersion = 1

	streamName      = "SENTSIM_TASKS"
	taskSubjects    = "sentsim.tasks"    // .VERSION.JOB.FIRST-CASE
	ownerSubjects   = "sentsim.jobs"     // .JOB.VERB
	rollCallSubject = "sentsim.rollcall" // the same in every version, so that a mismatch can be told

	verbPresent = "present" // a worker answers the roll call
	verbWanted  = "wanted"  // a worker asks if a task still needs doing: at first, and then at each heartbeat
	verbReport  = "report"  // a worker sends a part of its report

	heartbeat      = time.Second
	ackWait        = 5 * heartbeat // a task goes to another worker after this much silence
	taskLife       = time.Hour     // in the queue
	requestTimeout = 5 * time.Second
	lookTimeout    = 2 * time.Second // for the owner's look at the queue, during which workers wait for it

	envelopeSize = 1024      // room for a message's fields beside its data
	maxUnpacked  = 512 << 20 // bytes of a job or a report
)

// version must be the same for a job and its workers.
func (c *Conn) version() string { return fmt.Sprintf("model%d-queue%d", c.model, protocolVersion) }

func ownerSubject(job, verb string) string { return ownerSubjects + "." + job + "." + verb }

// party is the owner of a job in a roll call, or a worker in its answer.
type party struct {
	Name    string
	Version string
	Slots   int  // how many tasks a worker does at a time
	Over    bool `json:",omitempty"` // the job has ended, and this call needs no answer
}

// task is a range of a job's cases.
type task struct {
	JobID string
	Kind  string
	Job   []byte // packed
	Cases explore.Seeds
}

// report holds the outcomes of a task, in order. After an error there are fewer than its cases.
type report struct {
	Outcomes []json.RawMessage
	Spent    time.Duration
	Error    string
	Bug      *explore.Bug
}

// part is a piece of a packed report, small enough for one message.
type part struct {
	Task    uint64 // its first case
	Attempt string // two workers may be sending the same report
	Data    []byte
	Last    bool
}

// dataPerMessage is how many bytes fit in a message, once JSON has put them in base 64.
func (c *Conn) dataPerMessage() int { return max(int(c.nats.MaxPayload()-envelopeSize)/4*3, 1) }

// workerError is an error that a worker met.
type workerError struct {
	message string
	bug     *explore.Bug
}

func (e *workerError) Error() string { return e.message }

func (e *workerError) Unwrap() error {
	if e.bug == nil {
		return nil
	}
	return e.bug
}

func pack[T any](value T) ([]byte, error) {
	var packed bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err == nil {
		err = errors.Join(json.NewEncoder(zipper).Encode(value), zipper.Close())
	}
	return packed.Bytes(), err
}

func unpack[T any](packed []byte, value *T) error {
	unzipper, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	return json.NewDecoder(io.LimitReader(unzipper, maxUnpacked)).Decode(value)
}

// encode is for this file's messages, which always can be.
func encode[T party | task | part | uint64](message T) []byte {
	data, err := json.Marshal(message)
	if err != nil {
		panic(err)
	}
	return data
}
