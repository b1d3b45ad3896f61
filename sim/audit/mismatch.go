package audit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/internal/layout"
)

// mismatch is a pair of settings that keeps one node from reaching or commanding another.
type mismatch struct {
	what string
	fix  remedy
}

// sentinelCommands are those that a sentinel sends to data nodes.
var sentinelCommands = []string{"CLIENT", "CONFIG", "EXEC", "INFO", "MULTI", "PING", "PUBLISH", "SLAVEOF", "SUBSCRIBE"}

// mismatches lists at most one of each kind.
func mismatches(d *deployment) []mismatch {
	var found []mismatch
	for _, find := range []func(*deployment) (string, remedy){dataPasswords, peerPasswords, renamedCommands, announcedAddresses} {
		if what, fix := find(d); what != "" {
			found = append(found, mismatch{what, fix})
		}
	}
	return found
}

func dataPasswords(d *deployment) (string, remedy) {
	return d.DataPasswordMismatch(), remedy{
		text: "use one password for requirepass and masterauth on every data node, and for auth-pass on every sentinel",
		apply: func(l *layout.Layout) {
			const password = "shared"
			setData(l, "requirepass", password)
			setData(l, "masterauth", password)
			setWatch(l, "auth-pass", password)
			for _, client := range l.WithRole(layout.Client) {
				delete(client.Settings, "password")
			}
		},
	}
}

func peerPasswords(d *deployment) (string, remedy) {
	return d.PeerPasswordMismatch(), remedy{
		text: "use one requirepass on every sentinel, and no other sentinel-pass",
		apply: func(l *layout.Layout) {
			for _, sentinel := range l.WithRole(layout.Sentinel) {
				sentinel.Settings["requirepass"] = "shared-by-sentinels"
				delete(sentinel.Settings, "sentinel-pass")
			}
		},
	}
}

func renamedCommands(d *deployment) (string, remedy) {
	for _, node := range d.WithRole(layout.Master, layout.Replica) {
		for _, sentinel := range d.sentinels {
			sent, taken := d.planned[sentinel.Name].Sentinel.Watches[0].Renames, d.data(node).Renames
			for _, command := range sentinelCommands {
				if strings.EqualFold(sent.Name(command), taken.Name(command)) {
					continue
				}
				return fmt.Sprintf("%s does not have %s under the name that %s uses", shortNames(node)[0], command, sentinel.Name), remedy{
					text:   "rename none of the commands that Sentinel sends (" + command + " here), and limit them by ACL",
					caveat: "A matching `sentinel rename-command` on every sentinel does the same.",
					apply: func(l *layout.Layout) {
						for _, node := range l.Nodes {
							delete(node.Settings, "rename-command")
							for _, watch := range node.Watches {
								delete(watch, "rename-command")
							}
						}
					},
				}
			}
		}
	}
	return "", remedy{}
}

func announcedAddresses(d *deployment) (string, remedy) {
	for _, node := range servers(d.Layout) {
		for _, name := range slices.Sorted(maps.Keys(node.Settings)) {
			if value := node.Settings[name]; strings.HasSuffix(name, "announce-ip") && value != node.Name && value != "" {
				return fmt.Sprintf("%s's %s, %s, does not lead to it", shortNames(node)[0], name, strconv.Quote(value)), remedy{
					text: "have each node announce its own address",
					apply: func(l *layout.Layout) {
						for _, node := range l.Nodes {
							maps.DeleteFunc(node.Settings, func(name, _ string) bool { return strings.HasSuffix(name, "announce-ip") })
						}
					},
				}
			}
		}
	}
	return "", remedy{}
}
