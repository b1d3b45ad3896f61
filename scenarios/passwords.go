package scenarios

import (
	"cmp"
	"fmt"
)

// DataPasswordMismatch names the first sentinel or data node that cannot log in to a data node of
// its group, now or after a failover. It is empty if all can.
func (p *Plan) DataPasswordMismatch() string {
	for _, from := range p.Nodes {
		if from.Sentinel == nil {
			continue
		}
		for _, watch := range from.Sentinel.Watches {
			for _, to := range p.dataNodes(watch.Group) {
				// A sentinel ignores the error to a password that was not asked for. A replica does not.
				if asked := to.Data.RequirePass; asked != "" && watch.Auth.Password != asked {
					return passwordsDiffer(from.Name, "auth-pass", watch.Auth.Password, to.Name, asked)
				}
			}
		}
	}
	for group := range p.Groups {
		for _, to := range p.dataNodes(group) {
			for _, from := range p.dataNodes(group) {
				if from.Name != to.Name && from.Data.MasterAuth != to.Data.RequirePass {
					return passwordsDiffer(from.Name, "masterauth", from.Data.MasterAuth, to.Name, to.Data.RequirePass)
				}
			}
		}
	}
	return ""
}

func (p *Plan) dataNodes(group int) []Node {
	return p.Nodes[p.Groups[group].Master:][:1+len(p.Groups[group].Replicas)]
}

// PeerPasswordMismatch names the first sentinel that cannot log in to another. It is empty if all can.
func (p *Plan) PeerPasswordMismatch() string {
	for _, from := range p.Nodes {
		for i := 0; i < len(p.Nodes) && from.Sentinel != nil; i++ {
			to, offered := &p.Nodes[i], cmp.Or(from.Sentinel.PeerAuth.Password, from.Sentinel.RequirePass)
			if to.Sentinel != nil && to.Name != from.Name && to.Sentinel.RequirePass != "" && to.Sentinel.RequirePass != offered {
				return passwordsDiffer(from.Name, "sentinel-pass or requirepass", offered, to.Name, to.Sentinel.RequirePass)
			}
		}
	}
	return ""
}

func passwordsDiffer(from, setting, offered, to, asked string) string {
	switch {
	case offered == "":
		return fmt.Sprintf("%s has no %s, and %s has a requirepass", from, setting, to)
	case asked == "":
		return fmt.Sprintf("%s has a %s, and %s has no requirepass", from, setting, to)
	}
	return fmt.Sprintf("%s's %s is not %s's requirepass", from, setting, to)
}
