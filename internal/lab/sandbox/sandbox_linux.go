package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Self is this program, even if its file has been replaced since it started.
const Self = "/proc/self/exe"

// Serve makes this program do nothing but main when it was started under that name, with main's
// input as JSON on standard input.
func Serve[Input any](name string, main func(Input) error) {
	if os.Args[0] != name {
		return
	}
	var input Input
	err := json.NewDecoder(os.Stdin).Decode(&input)
	if err == nil {
		err = main(input)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Command prepares to run the part of this program that serves a name.
func Command[Input any](ctx context.Context, name string, input Input) (*exec.Cmd, error) {
	encoded, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, Self)
	command.Args = []string{name}
	command.Stdin = bytes.NewReader(encoded)
	return command, nil
}

// ErrUnavailable is returned when the kernel refuses to make the namespaces.
var ErrUnavailable = errors.New("this machine does not allow user namespaces")

// Run runs a Command in new namespaces and returns its output. It is killed if this process ends.
func Run(command *exec.Cmd) ([]byte, error) {
	var output, complaint bytes.Buffer
	command.Stdout, command.Stderr = &output, &complaint
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		Pdeathsig:   unix.SIGKILL,
		Setpgid:     true,
	}
	done := make(chan error)
	go func() {
		// The child takes its priority from this thread and dies with it. The thread is never
		// unlocked, so no other goroutine inherits the priority.
		runtime.LockOSThread()
		SetPriority(Conductor)
		if err := command.Start(); err != nil {
			done <- fmt.Errorf("%w: %w", ErrUnavailable, err)
			return
		}
		done <- command.Wait()
	}()
	err := <-done
	if err != nil && complaint.Len() > 0 {
		err = errors.New(strings.TrimSpace(complaint.String()))
	}
	return output.Bytes(), err
}

// Priority is a real-time priority.
type Priority uint32

// All are above every ordinary process, so that a busy machine does not bend the timing.
const (
	Library   Priority = 1
	Player    Priority = 2
	Conductor Priority = 3
)

// SetPriority sets that of the calling thread and of what it starts, where the system permits.
func SetPriority(p Priority) {
	_ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_RR, Priority: uint32(p)}, 0)
}

// DropPrivileges makes the programs that the calling thread starts obey file modes, and leaves them
// no power over the namespaces.
func DropPrivileges() error {
	const noRoot = 1 // SECBIT_NOROOT: user 0 gains no capabilities at exec
	return unix.Prctl(unix.PR_SET_SECUREBITS, noRoot, 0, 0, 0)
}
