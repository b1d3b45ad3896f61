package gateway

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/sentsim/sentsim/sentinel"
)

// rewritePair applies Options.Rewrite to a host and a port that are text.
func (g *Gateway) rewritePair(host, port *string) {
	if number, _ := strconv.Atoi(*port); number > 0 {
		addr := sentinel.Addr{Host: *host, Port: number}
		if g.options.Told != nil {
			g.options.Told(addr)
		}
		shown := g.options.Rewrite(addr)
		*host, *port = shown.Host, strconv.Itoa(shown.Port)
	}
}

// rewriteFields is for what a sentinel says of one instance: names and values in turn.
func (g *Gateway) rewriteFields(fields []sentinel.Value) []sentinel.Value {
	for i := 0; i+3 < len(fields); i += 2 {
		if name := fields[i].Text; name == "ip" || name == "master-host" {
			host, port := &fields[i+1].Text, &fields[i+3].Text
			namedByAddress := name == "ip" && fields[1].Text == *host+":"+*port
			if g.rewritePair(host, port); namedByAddress {
				fields[1].Text = *host + ":" + *port
			}
		}
	}
	return fields
}

func (g *Gateway) rewriteRole(role sentinel.Value) sentinel.Value {
	switch items := role.Items; len(items) {
	case 5: // a replica's
		g.rewritePair(&items[1].Text, &items[2].Text)
	case 3: // a master's
		for _, replica := range items[2].Items {
			g.rewritePair(&replica.Items[0].Text, &replica.Items[1].Text)
		}
	}
	return role
}

var addressInInfo = regexp.MustCompile(`(master_host:|:ip=|,address=)([^\s,]+)(\r\nmaster_port:|,port=|:)(\d+)`)

func (g *Gateway) rewriteInfo(text string) string {
	return addressInInfo.ReplaceAllStringFunc(text, func(found string) string {
		parts := addressInInfo.FindStringSubmatch(found)
		g.rewritePair(&parts[2], &parts[4])
		return parts[1] + parts[2] + parts[3] + parts[4]
	})
}

// restoreAddresses undoes Options.Rewrite in a command such as REPLICAOF, where a port follows a host.
func (g *Gateway) restoreAddresses(words []string) []string {
	words = slices.Clone(words)
	for i := 2; i < min(len(words), 5); i++ {
		port, _ := strconv.Atoi(words[i])
		for n := 0; port > 0 && n < len(g.plan.Nodes); n++ {
			if addr := g.env.Names.Addr(n); g.plan.Nodes[n].Client == nil && g.options.Rewrite(addr) == (sentinel.Addr{Host: words[i-1], Port: port}) {
				words[i-1], words[i] = addr.Host, strconv.Itoa(addr.Port)
				break
			}
		}
	}
	return words
}
