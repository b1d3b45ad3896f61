package sentinel

import (
	"net/netip"
	"slices"
)

// Refusal says why Redis would not start from this config, though a sentinel may have written it
// itself. It is empty if there is no such reason. A host asks before New.
func (c *Config) Refusal() string {
	if why := c.Access.Refusal(c.Version, true); why != "" {
		return why
	}
	for i := range c.Groups {
		g := &c.Groups[i]
		if !c.ResolveHostnames && g.usesNames() {
			return "it holds a host name, and resolve-hostnames is off"
		}
		for j, addr := range g.Replicas {
			if slices.Contains(g.Replicas[:j], addr) {
				return "it lists a replica twice"
			}
		}
		for j, peer := range g.Peers {
			if slices.ContainsFunc(g.Peers[:j], func(other Instance) bool { return other.ID == peer.ID }) {
				return "it lists a sentinel's id twice"
			}
		}
	}
	return ""
}

func (g *GroupConfig) usesNames() bool {
	isName := func(addr Addr) bool {
		_, err := netip.ParseAddr(addr.Host)
		return err != nil
	}
	return isName(g.Master) || slices.ContainsFunc(g.Replicas, isName) ||
		slices.ContainsFunc(g.Peers, func(peer Instance) bool { return isName(peer.Addr) })
}
