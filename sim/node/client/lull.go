package client

// writeInLull is a shortcut for a write that is acknowledged before anything else happens.
func (c *Client) writeInLull() bool {
	l := &c.link
	if !l.ready || l.retired || l.unwanted > 0 || l.timer.Armed() || c.wait.N > 0 || c.watcher.interferes() {
		return false
	}
	answered, ok := c.m.WriteInLull(l.conn, c.writeID(), within(c.m, c.timeout))
	if ok {
		c.acknowledged(answered)
	}
	return ok
}
