package queue

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The server's codes that the client library has no name for.
const (
	codeClusterUnavailable  jetstream.ErrorCode = 10008
	codeNoReplicas          jetstream.ErrorCode = 10074 // the server is in no JetStream cluster
	codeStoreFailed         jetstream.ErrorCode = 10077 // as when the stream is full
	codeMaxBytesRequired    jetstream.ErrorCode = 10113
	codeStreamOffline       jetstream.ErrorCode = 10118
	codeConsumerUnavailable jetstream.ErrorCode = 10119
)

// The size of the stream, where an account must give one. A task is a compressed scenario, and few wait at a time.
const (
	mostStreamBytes  = 64 << 20
	leastStreamBytes = 1 << 20
)

// errUnavailable marks trouble that may pass, as it does when a cluster has elected new leaders.
var errUnavailable = errors.New("does not answer")

// setUp makes the stream of tasks and this version's consumer, unless they exist. Any party may be
// the first, and a server may come back empty.
func (c *Conn) setUp(ctx context.Context) (jetstream.Stream, jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := c.js.Stream(ctx, streamName) // an administrator's own settings stay
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = c.createStream(ctx)
	}
	if err != nil {
		return nil, nil, c.explain("set up", err)
	}
	c.placed.Store(stream.CachedInfo())
	consumer, err := stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: "workers-" + c.version(), FilterSubject: taskSubjects + "." + c.version() + ".>",
		AckWait: ackWait, MaxAckPending: -1, MaxWaiting: 1 << 16,
	})
	return stream, consumer, c.explain("set up", err)
}

// createStream asks for three replicas in a cluster, and takes one if it cannot have them.
func (c *Conn) createStream(ctx context.Context) (jetstream.Stream, error) {
	if c.nats.ConnectedClusterName() == "" {
		return c.createWith(ctx, 1)
	}
	stream, refusal := c.createWith(ctx, 3)
	if !isRefusal(refusal) {
		return stream, refusal
	}
	stream, err := c.createWith(ctx, 1)
	if err == nil && codeOf(refusal) != codeNoReplicas {
		c.notify(fmt.Sprintf("the stream %s is on one server only, and jobs will not outlive that; three were refused: %s", streamName, refusal))
	}
	return stream, err
}

// createWith gives the stream no size or, if the account needs one, the largest that it allows.
func (c *Conn) createWith(ctx context.Context, replicas int) (jetstream.Stream, error) {
	config := jetstream.StreamConfig{
		Name: streamName, Subjects: []string{taskSubjects + ".>"}, Retention: jetstream.WorkQueuePolicy,
		MaxAge: taskLife, Replicas: replicas, Discard: jetstream.DiscardNew,
	}
	stream, err := c.js.CreateStream(ctx, config)
	if codeOf(err) == codeMaxBytesRequired {
		for config.MaxBytes = mostStreamBytes; config.MaxBytes >= leastStreamBytes && isRefusal(err); config.MaxBytes /= 2 {
			stream, err = c.js.CreateStream(ctx, config)
		}
	}
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // another party was quicker
		return c.js.Stream(ctx, streamName)
	}
	return stream, err
}

func codeOf(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

// isRefusal reports whether the server would not have a stream with those settings.
func isRefusal(err error) bool {
	return codeOf(err) != 0 && codeOf(err) != jetstream.JSErrCodeStreamNameInUse && !isSilence(err)
}

func isSilence(err error) bool {
	code := codeOf(err)
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, jetstream.ErrNoStreamResponse) ||
		code == codeClusterUnavailable || code == codeStreamOffline || code == codeConsumerUnavailable
}

// explain says why something could not be done with the stream, and what would help.
func (c *Conn) explain(verb string, err error) error {
	switch last := c.nats.LastError(); {
	case err == nil:
		return nil
	case errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled):
		return fmt.Errorf("NATS at %s has no JetStream: start the server with --jetstream", c.hosts)
	case errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Errorf("your account has no JetStream at %s: ask the server's administrator to enable it", c.hosts)
	case isSilence(err) && errors.Is(last, nats.ErrPermissionViolation): // the server drops such a request
		err = fmt.Errorf("%w; docs/sweeps.md lists the permissions that sentsim needs", last)
	case isSilence(err) && c.nats.ConnectedClusterName() != "":
		return fmt.Errorf("the stream %s at %s %w. %s", streamName, c.hosts, errUnavailable, adviceFor(c.placed.Load()))
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New("JetStream does not answer")
	}
	return fmt.Errorf("cannot %s the stream %s at %s: %w", verb, streamName, c.hosts, err)
}

// adviceFor is for a stream in a cluster that is silent, given what it last said of itself, if anything.
func adviceFor(info *jetstream.StreamInfo) string {
	const replicate = "`nats stream edit " + streamName + " --replicas 3` lets jobs outlive a server"
	switch {
	case info != nil && info.Config.Replicas > 1:
		return "Its replicas elect a new leader within seconds, but only if most of the servers are up: start those that are down"
	case info == nil || info.Cluster == nil || info.Cluster.Leader == "":
		return "The server that holds it is down, or most of the cluster is: start the servers that are down. If the stream has one replica, " + replicate
	}
	return fmt.Sprintf("Its only replica is on the server %s: start that again. After that, %s", info.Cluster.Leader, replicate)
}
