package client

import (
	"cmp"

	"github.com/sentsim/sentsim/scenarios"
)

// Prepare deploys the application again, with another login or other sentinels if the step says so.
func (c *Client) Prepare(boot *scenarios.Boot) {
	if c.edited == nil && len(boot.Set) == 0 {
		return
	}
	c.edited = new(c.m.Plan.RestartedClient(c.m.Index, *cmp.Or(c.edited, c.config), boot))
	c.link.logInAs(c.edited.User, c.edited.Password)
	for _, server := range c.proxy.servers {
		server.logInAs(c.edited.User, c.edited.Password)
	}
	c.finder.listed = c.m.Plan.SentinelsOf(c.edited)
}
