package memory

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func ulimits() (found []ulimit) {
	var all, data, other uint64 // pages; Go reserves more than a gigabyte as it starts
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &all, &other, &other, &other, &other, &data) // without /proc, none count as taken
	add := func(flag string, resource int, pages uint64) {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur != unix.RLIM_INFINITY {
			found = append(found, ulimit{flag, limit.Cur - min(limit.Cur, pages*uint64(os.Getpagesize()))})
		}
	}
	add("-v", unix.RLIMIT_AS, all)
	add("-d", unix.RLIMIT_DATA, data)
	return found
}
