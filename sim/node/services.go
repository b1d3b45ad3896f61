package node

import "github.com/sentsim/sentsim/sentinel"

// AddService puts a name in front of some nodes. pick gives the IP address for each new connection to it.
func (n *Names) AddService(name string, nodes []int, pick func() string) {
	if len(nodes) == 0 {
		return
	}
	if n.services == nil {
		n.services = map[string]func() string{}
	}
	n.services[name] = pick
	for _, i := range nodes {
		n.nodes[i].service = name
	}
}

// Front is how a client that was told no better refers to a node: by its Service, if it is behind one.
func (n *Names) Front(node int) sentinel.Addr {
	addr := n.Addr(node)
	if service := n.nodes[node].service; service != "" {
		addr.Host = service
	}
	return addr
}

// Publish says whether a present node's name resolves, and whether its address takes new connections from others.
func (n *Names) Publish(node int, resolves, connects bool) {
	n.nodes[node].unnamed, n.nodes[node].closed = !resolves, !connects
}
