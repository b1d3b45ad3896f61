package tunnet

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Device is the file through which TUN devices are made.
const Device = "/dev/net/tun"

// Subnet holds every port's address.
var Subnet = netip.MustParsePrefix("10.0.0.0/8")

// Port is a machine's network stack: a namespace with one address.
type Port struct {
	Addr      netip.Addr
	owner     int
	namespace *os.File
	tun       *os.File
}

func openPort(owner int, addr netip.Addr) (*Port, error) {
	p := &Port{Addr: addr, owner: owner}
	err := onSpareThread(func() (err error) {
		if err = unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return fmt.Errorf("make a network namespace: %w", err)
		}
		if p.namespace, err = os.Open("/proc/thread-self/ns/net"); err != nil {
			return err
		}
		if p.tun, err = openTUN(addr); err != nil {
			return fmt.Errorf("make a TUN device: %w", errors.Join(err, p.namespace.Close()))
		}
		return nil
	})
	return p, err
}

func openTUN(addr netip.Addr) (*os.File, error) {
	control, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(control) }()
	tun, err := unix.Open(Device, unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	const name = "lab0"
	err = errors.Join(
		setFlags(tun, name, unix.TUNSETIFF, unix.IFF_TUN|unix.IFF_NO_PI),
		setAddr(control, name, unix.SIOCSIFADDR, addr.AsSlice()),
		setAddr(control, name, unix.SIOCSIFNETMASK, net.CIDRMask(Subnet.Bits(), 32)),
		setFlags(control, name, unix.SIOCSIFFLAGS, unix.IFF_UP),
		setFlags(control, "lo", unix.SIOCSIFFLAGS, unix.IFF_UP),
	)
	if err != nil {
		return nil, errors.Join(err, unix.Close(tun))
	}
	return os.NewFile(uintptr(tun), Device), nil
}

// AddLocalAddress gives a machine an address outside the Subnet, so that nothing sent from it is
// answered. Call it inside Port.Enter.
func AddLocalAddress(addr netip.Addr) error {
	control, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	return errors.Join(setAddr(control, "lo:1", unix.SIOCSIFADDR, addr.AsSlice()), unix.Close(control))
}

func setFlags(fd int, device string, call uint, flags uint16) error {
	request, err := unix.NewIfreq(device)
	if err != nil {
		return err
	}
	request.SetUint16(flags)
	return unix.IoctlIfreq(fd, call, request)
}

func setAddr(fd int, device string, call uint, addr []byte) error {
	request, err := unix.NewIfreq(device)
	if err != nil {
		return err
	}
	if err := request.SetInet4Addr(addr); err != nil {
		return err
	}
	return unix.IoctlIfreq(fd, call, request)
}

// Enter runs f inside the port's namespace, where the sockets and processes that it makes then stay.
// It has a thread to itself and may change it.
func (p *Port) Enter(f func() error) error {
	return onSpareThread(func() error {
		if err := unix.Setns(int(p.namespace.Fd()), unix.CLONE_NEWNET); err != nil {
			return fmt.Errorf("enter the network namespace of %s: %w", p.Addr, err)
		}
		return f()
	})
}

func onSpareThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		done <- f()
	}()
	return <-done
}
