package sentinel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/redistext"
)

// DefaultUser is whom a connection belongs to until it logs in as another.
const DefaultUser = "default"

// Dialect is how a server with this access reads ACL rules.
func (a *Access) Dialect(version Version, isSentinel bool) redistext.Dialect {
	return redistext.Dialect{Before7: version == Redis62, Valkey: version == Valkey, Sentinel: isSentinel, AllChannels: a.PubsubAllChannels}
}

// Refusal says why a server would not start with this access. It is empty if there is no such reason.
func (a *Access) Refusal(version Version, isSentinel bool) string {
	if a.Port != 0 && a.Port == a.TLSPort {
		return "port and tls-port are the same"
	}
	for _, line := range a.Users {
		if _, err := redistext.ParseUser(line[1:], a.Dialect(version, isSentinel)); err != nil {
			return fmt.Sprintf("in the line of user %s, %v", line[0], err)
		}
	}
	return ""
}

// Reachable reports whether bind has the server listen where other hosts dial it, which is over IPv4.
func (a *Access) Reachable() bool {
	return len(a.Bind) == 0 || slices.ContainsFunc(a.Bind, func(word string) bool {
		return slices.Contains([]string{"*", "0.0.0.0", OwnAddress}, strings.TrimPrefix(word, "-"))
	})
}

// CanDial reports whether a sentinel can connect to other hosts. Up to 6.2 it takes the first word of
// bind as its source address, as it is written, so * and a leading - fail like a loopback address. No
// reply finds its way back to an OtherAddress.
func (o *Options) CanDial() bool {
	return o.Version != Redis62 || len(o.Bind) == 0 || slices.Contains([]string{"0.0.0.0", OwnAddress}, o.Bind[0])
}

// CanReplicate is CanDial for a replica. That tries again with no source address if the kernel refuses
// the first, which it does not for an OtherAddress.
func (a *Access) CanReplicate(version Version) bool {
	return version != Redis62 || len(a.Bind) == 0 || a.Bind[0] != OtherAddress
}
