package tunnet

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The calls here never block, and bypass Go's scheduler. An ordinary system call wakes the runtime's
// monitor thread, which costs more than carrying a packet does.

// readEach hands over each packet that a non-blocking file yields, until the file is closed.
func readEach(file *os.File, use func([]byte)) {
	const largestPacket = 1500
	raw, err := file.SyscallConn()
	if err != nil {
		return
	}
	buffer := make([]byte, largestPacket)
	_ = raw.Read(func(fd uintptr) (done bool) {
		for {
			size, _, errno := unix.RawSyscall(unix.SYS_READ, fd, uintptr(unsafe.Pointer(&buffer[0])), largestPacket)
			if errno != 0 {
				return errno != unix.EAGAIN
			}
			use(buffer[:size])
		}
	})
}

// write sends a packet. One that the kernel refuses is lost, as on a wire.
func write(file *os.File, data []byte) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_, _, _ = unix.RawSyscall(unix.SYS_WRITE, fd, uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)))
		})
	}
}

func armTimer(timer int, wait time.Duration) {
	spec := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(wait))}
	_, _, _ = unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, uintptr(timer), 0, uintptr(unsafe.Pointer(&spec)), 0, 0, 0)
}
