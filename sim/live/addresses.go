package live

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

// addressBook pairs each address inside the simulation with the one that the application is told.
type addressBook struct {
	outside map[sentinel.Addr]sentinel.Addr
	inside  map[string]sentinel.Addr
	assign  func(inside sentinel.Addr) sentinel.Addr // chooses the outside one
	wanted  map[sentinel.Addr]bool                   // the inside ones that the application is likely to dial now; its reader clears it
}

func newAddressBook() addressBook {
	names := 0
	// A library may look up a host name by itself, on the real network. So it is told none.
	withoutName := func(addr sentinel.Addr) sentinel.Addr {
		if _, err := netip.ParseAddr(addr.Host); err != nil {
			addr.Host = fmt.Sprintf("10.200.%d.%d", names/250, names%250+1)
			names++
		}
		return addr
	}
	return addressBook{map[sentinel.Addr]sentinel.Addr{}, map[string]sentinel.Addr{}, withoutName, map[sentinel.Addr]bool{}}
}

func (b *addressBook) outsideOf(inside sentinel.Addr) sentinel.Addr {
	outside, known := b.outside[inside]
	if !known {
		outside = b.assign(inside)
		b.outside[inside], b.inside[hostPort(outside)] = outside, inside
	}
	return outside
}

func (b *addressBook) want(inside sentinel.Addr) { b.wanted[inside] = true }

func hostPort(addr sentinel.Addr) string { return net.JoinHostPort(addr.Host, strconv.Itoa(addr.Port)) }

// Sentinels gives the addresses, as host:port, of the sentinels that watch the first group at time 0.
func (c *Cluster) Sentinels() (addresses []string) {
	for _, node := range c.Plan().Nodes {
		if node.Sentinel != nil && !node.Absent && len(node.Sentinel.Watches) > 0 && node.Sentinel.Watches[0].Group == 0 {
			address, _ := c.Address(node.Name)
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Address gives a data node's or sentinel's address, as host:port. It also takes current-master, of the first group.
func (c *Cluster) Address(node string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.advanced()
	return c.address(node)
}

func (c *Cluster) address(node string) (string, error) {
	if node == scenarios.CurrentMaster {
		if node = c.gateway.World().Master(0); node == "" {
			return "", errors.New("no sentinel names a master")
		}
	}
	state, known := c.gateway.World().Node(node)
	if i, _ := c.Plan().Index(node); !known || c.Plan().Nodes[i].Client != nil {
		return "", fmt.Errorf("the scenario has no data node or sentinel %.80q", node)
	}
	return hostPort(c.outsideOf(state.Addr)), nil
}
