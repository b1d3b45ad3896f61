package layout

import (
	"cmp"
	"fmt"
)

// DataPasswordMismatch names the first sentinel or data node that cannot log in to a data node of
// its group, now or after a failover. It is empty if all can.
func (l *Layout) DataPasswordMismatch() string {
	sentinels, members := l.WithRole(Sentinel), map[string][]*Node{}
	for _, node := range l.WithRole(Master, Replica) {
		members[node.Group] = append(members[node.Group], node)
	}
	for _, node := range l.WithRole(Master, Replica) {
		asked := node.Settings["requirepass"]
		for _, sentinel := range sentinels {
			// A sentinel ignores the error to a password that was not asked for. A replica does not.
			if watch, ok := sentinel.Watches[node.Group]; ok && asked != "" && watch["auth-pass"] != asked {
				return differs(sentinel, "auth-pass", watch["auth-pass"], node)
			}
		}
		for _, other := range members[node.Group] {
			if offered := other.Settings["masterauth"]; other != node && offered != asked {
				return differs(other, "masterauth", offered, node)
			}
		}
	}
	return ""
}

// PeerPasswordMismatch names the first sentinel that cannot log in to another. It is empty if all can.
func (l *Layout) PeerPasswordMismatch() string {
	sentinels := l.WithRole(Sentinel)
	for _, from := range sentinels {
		offered := cmp.Or(from.Settings["sentinel-pass"], from.Settings["requirepass"])
		for _, to := range sentinels {
			if asked := to.Settings["requirepass"]; from != to && asked != "" && asked != offered {
				return differs(from, "sentinel-pass or requirepass", offered, to)
			}
		}
	}
	return ""
}

func differs(from *Node, setting, offered string, to *Node) string {
	switch {
	case offered == "":
		return fmt.Sprintf("%s has no %s, and %s has a requirepass", from.Name, setting, to.Name)
	case to.Settings["requirepass"] == "":
		return fmt.Sprintf("%s has a %s, and %s has no requirepass", from.Name, setting, to.Name)
	}
	return fmt.Sprintf("%s's %s is not %s's requirepass", from.Name, setting, to.Name)
}
