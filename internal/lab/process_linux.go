package lab

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sentsim/sentsim/internal/lab/ownsentinel"
	"github.com/sentsim/sentsim/internal/lab/sandbox"
	"github.com/sentsim/sentsim/internal/lab/writer"
	"github.com/sentsim/sentsim/sim/record"
)

// process is one start of a node's program.
type process struct {
	*os.Process
	ended    chan struct{}
	client   bool
	reported bool // a client has said that it is ready
	pausedTo time.Duration
	master   bool // by its last log line
}

func (p *process) signal(signal syscall.Signal) {
	if p.client {
		_ = syscall.Kill(-p.Pid, signal) // with the program that it runs
	} else {
		_ = p.Signal(signal) // it may just have ended
	}
}

// spawn starts a program on a node's machine. Each line of its output is handed to read, with the
// time at which it came, which unlike the log's own time stamps no clock jump can move.
func (c *cluster) spawn(m *member, command *exec.Cmd, read func(at time.Duration, line string), ended func()) *process {
	output, input, err := os.Pipe()
	if err != nil {
		c.must(err)
		return nil
	}
	command.Dir, command.Env = m.dataDir(), append(command.Env, baseEnvironment()...)
	command.Stdout, command.Stderr = input, input
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err = m.port.Enter(func() error {
		sandbox.SetPriority(m.priority())
		if err := sandbox.DropPrivileges(); err != nil {
			return err
		}
		return command.Start()
	})
	if err := errors.Join(err, input.Close()); err != nil {
		c.must(fmt.Errorf("start %s: %w", m.Name, err))
		return nil
	}
	p := &process{Process: command.Process, client: m.Client != nil, ended: make(chan struct{})}
	go func() {
		_ = command.Wait() // most are killed
		close(p.ended)
	}()
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			at, line := c.now(), lines.Text()
			c.work <- func() {
				if c.KeepLog {
					c.run.Log = append(c.run.Log, LogLine{at, m.Name, line})
				}
				read(at, line)
			}
		}
		_ = output.Close()
		c.work <- ended
	}()
	return p
}

// start runs a node's program from the files that it has.
func (c *cluster) start(m *member) {
	c.powerOn(m)
	command, err := c.commandFor(m)
	if c.must(err); c.failure != nil {
		return
	}
	var p *process
	var last string
	var misconfigured bool
	p = c.spawn(m, command, func(at time.Duration, line string) {
		last, misconfigured = line, misconfigured || strings.Contains(line, "FATAL CONFIG FILE ERROR")
		// These two are the scenario's doing, and the model has them too.
		if strings.Contains(line, "Duplicate hostname and port") || strings.Contains(line, "Can't resolve instance hostname") {
			misconfigured = false
		}
		c.read(m, p, at, line)
	}, func() {
		if m.process != p {
			return
		}
		c.forget(m)
		if misconfigured || c.now() < 0 || m.Client != nil {
			c.must(fmt.Errorf("%s ended by itself: %s", m.Name, last))
		}
	})
	m.process = p
}

func (c *cluster) commandFor(m *member) (command *exec.Cmd, err error) {
	switch ctx := context.Background(); {
	case m.Client != nil:
		command, err = sandbox.Command(ctx, clientPart, c.clientJob(m))
	case slices.Contains(c.OwnSentinels, m.Name):
		job := ownsentinel.Job{ConfigFile: m.configFile(), Version: c.plan.Version, IP: c.names.IP(m.index)}
		if c.Scenario.ColdStart {
			job.NotBefore = c.zero
		}
		command, err = sandbox.Command(ctx, sentinelPart, job)
	default:
		return c.serverCommand(m), c.completeConfig(m)
	}
	if err == nil {
		command.Env = []string{"GOMAXPROCS=1"}
	}
	return command, err
}

func (c *cluster) serverCommand(m *member) *exec.Cmd {
	command := exec.CommandContext(context.Background(), c.Server.Path, m.configFile())
	command.Args[0] = "redis-server" // one file is several programs, and goes by this name
	if m.Sentinel != nil {
		command.Args = append(command.Args, "--sentinel")
	}
	// A master is ready first, so that nobody finds its port closed.
	if c.Scenario.ColdStart && (m.Sentinel != nil || c.plan.Groups[m.Group].Master != m.index) {
		command.Args = append(command.Args, "--include", gate)
	}
	if mayJump(c.plan, m.index) {
		command.Env = []string{
			"LD_PRELOAD=" + c.FakeTime, "FAKETIME_TIMESTAMP_FILE=" + m.clockFile(), "FAKETIME_NO_CACHE=1", "FAKETIME_DONT_FAKE_MONOTONIC=1",
		}
	}
	return command
}

func (c *cluster) clientJob(m *member) writer.Job {
	group := &c.plan.Groups[m.Group]
	m.ledger.expect(max(c.now(), 0) + rand.N(m.Client.WriteEvery))
	job := writer.Job{
		ClientConfig: m.client, Number: m.index, Group: group.MasterName,
		FirstTick: c.zero.Add(m.ledger.due), Set: slices.Collect(maps.Keys(m.Settings)), Folder: c.Libraries,
	}
	if c.now() < 0 && !c.Scenario.ColdStart {
		job.RehearseAt = c.zero.Add(-allStarted - c.slowStart() + time.Second/2)
		job.ConnectsAnew = c.firstConnectionMatters()
	}
	for _, i := range append([]int{group.Master}, group.Replicas...) {
		job.DataAddrs = append(job.DataAddrs, c.names.Addr(i).String())
	}
	if usesTLS(c.plan) {
		job.CertificateFile, job.TLSServersFile = certificateFile, tlsServersFile
	}
	if i, ok := c.names.Index(m.Client.PinnedTo); ok {
		job.PinnedFile = c.members[i].addressFile()
	}
	for _, i := range c.plan.SentinelsOf(&m.client) {
		job.SentinelAddrs = append(job.SentinelAddrs, c.names.Addr(i).String())
	}
	return job
}

// kill returns once the kernel has closed the process's sockets.
func (c *cluster) kill(m *member) {
	if p := m.process; p != nil {
		_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // with any child that is saving
		<-p.ended
		c.forget(m)
	}
}

func (c *cluster) forget(m *member) {
	c.countMasters(m.Group, c.now())
	m.process = nil
	m.ledger.stopWaiting(c.now())
}

func (c *cluster) invite(guest Guest) {
	i, _ := c.names.Index(guest.Node)
	result := c.run.Result
	index := len(result.Replies)
	result.Replies = append(result.Replies, record.Reply{At: c.now(), Node: guest.Node, Command: strings.Join(guest.Args, " ")})
	c.spawn(c.members[i], exec.CommandContext(context.Background(), guest.Args[0], guest.Args[1:]...), func(_ time.Duration, line string) {
		result.Replies[index].Lines = append(result.Replies[index].Lines, line)
	}, func() {})
}
