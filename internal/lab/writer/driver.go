package writer

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// driver is a program that writes through a library. It answers each line of its input with one
// line: "ok", or else the error. The first line holds driverSettings. Each further one is either
// "KEY VALUE", which it writes after connecting if need be, or "close".
type driver struct {
	input  io.Writer
	output *bufio.Reader
}

// driverSettings are those that the scenario sets. The rest are left out, and keep the library's own
// defaults. Times are in milliseconds, and a time-out of 0 is none.
type driverSettings struct {
	Kind             string   `json:"kind"`
	Sentinels        []string `json:"sentinels"`
	Group            string   `json:"group"`
	User             string   `json:"username,omitzero"`
	Password         string   `json:"password,omitzero"`
	SentinelUser     string   `json:"sentinelUsername,omitzero"`
	SentinelPassword string   `json:"sentinelPassword,omitzero"`

	Timeout         *int64 `json:"timeout,omitzero"`
	SentinelTimeout *int64 `json:"sentinelTimeout,omitzero"`
	ConnectTimeout  *int64 `json:"connectTimeout,omitzero"`
	Backoff         *int64 `json:"backoff,omitzero"`
	MaxBackoff      *int64 `json:"maxBackoff,omitzero"`
	AskEvery        *int64 `json:"askEvery,omitzero"`
	Retries         *int   `json:"retries,omitzero"`
	SentinelRetries *int   `json:"sentinelRetries,omitzero"`
	WaitReplicas    int    `json:"waitReplicas,omitzero"`
	WaitTimeout     int64  `json:"waitTimeout"`

	CloseOnTimeout      *bool `json:"closeOnTimeout,omitzero"`
	ReconnectOnReadOnly *bool `json:"reconnectOnReadonly,omitzero"`
	Subscribe           *bool `json:"subscribe,omitzero"`
	LearnSentinels      *bool `json:"learnSentinels,omitzero"`
	CheckRole           *bool `json:"checkRole,omitzero"`
}

// ifSet is the value if the scenario sets any of the settings.
func ifSet[T any](job *Job, value T, settings ...string) *T {
	if slices.ContainsFunc(settings, func(name string) bool { return slices.Contains(job.Set, name) }) {
		return &value
	}
	return nil
}

func settingsOf(job *Job) driverSettings {
	millis := func(d time.Duration, settings ...string) *int64 {
		return ifSet(job, int64((d%scenarios.MaxWait+time.Millisecond-1)/time.Millisecond), settings...)
	}
	return driverSettings{
		Kind: job.Kind, Sentinels: job.SentinelAddrs, Group: job.Group,
		User: job.User, Password: job.Password, SentinelUser: job.SentinelUser, SentinelPassword: job.SentinelPassword,
		Timeout: millis(job.Timeout, "timeout"), SentinelTimeout: millis(job.SentinelTimeout, "sentinel-timeout"),
		ConnectTimeout: millis(job.ConnectTimeout, "connect-timeout"), AskEvery: millis(job.Lookup.Every, "ask-every"),
		Backoff: millis(job.Backoff.Base, "backoff", "max-backoff"), MaxBackoff: millis(job.Backoff.Max, "backoff", "max-backoff"),
		Retries: ifSet(job, job.Retries, "retries"), SentinelRetries: ifSet(job, job.Lookup.Retries, "sentinel-retries"),
		WaitReplicas: job.WaitReplicas, WaitTimeout: job.WaitTimeout.Milliseconds(),
		CloseOnTimeout: ifSet(job, !job.KeepOnTimeout, "close-on-timeout"), ReconnectOnReadOnly: ifSet(job, !job.KeepOnReadOnly, "on-readonly"),
		Subscribe:      ifSet(job, job.Subscription.To != scenarios.NoSentinel, "subscribe"),
		LearnSentinels: ifSet(job, job.Lookup.Learns, "learn-sentinels"), CheckRole: ifSet(job, job.CheckRole, "check-role"),
	}
}

func (l *language) open(job *Job) (library, error) {
	words := strings.Fields(l.run)
	command := exec.CommandContext(context.Background(), words[0], words[1:]...)
	command.Dir, command.Stderr = l.folder(job.Folder), os.Stderr
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	settings, settingsErr := json.Marshal(settingsOf(job))
	if err := errors.Join(inputErr, outputErr, settingsErr, command.Start()); err != nil {
		return nil, err
	}
	d := driver{input, bufio.NewReader(output)}
	if err := d.ask(string(settings)); err != nil {
		return nil, fmt.Errorf("%w; to see why, run `%s` in %s", err, l.run, command.Dir)
	}
	if !job.RehearseAt.IsZero() {
		d.rehearse(job)
	}
	return func(key, value string) (string, error) { return "", d.ask(key + " " + value) }, nil
}

// rehearse has the library load and compile its code, which would otherwise count as an outage.
func (d driver) rehearse(job *Job) {
	time.Sleep(time.Until(job.RehearseAt))
	for range 3 {
		err := d.ask("rehearsal x")
		if job.ConnectsAnew {
			err = errors.Join(err, d.ask("close"))
		}
		if err != nil {
			log.Print(err) // if the cause lasts, the run will show it
		}
	}
}

var errEnded = errors.New("the library's program ended")

func (d driver) ask(line string) error {
	_, writeErr := fmt.Fprintln(d.input, line)
	reply, readErr := d.output.ReadString('\n')
	switch reply = strings.TrimSpace(reply); {
	case writeErr != nil || readErr != nil:
		return errEnded
	case reply != "ok":
		return errors.New(reply)
	}
	return nil
}
