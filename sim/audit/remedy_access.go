package audit

import (
	"slices"
	"strconv"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// accessRemedies lists the remedies for a setting that a finding blames for keeping two nodes apart.
// None lets in anyone who is kept out by a password, so protected-mode no is not among them.
func accessRemedies(d *deployment, found diagnosis) []remedy {
	blamesSentinel := len(found.blamed) > 0 && d.sentinels.has(found.blamed[0])
	if found.cause == diagnose.Exited && blamesSentinel && !d.sentinels[0].Sentinel.ResolveHostnames || found.setting == "resolve-hostnames" {
		return []remedy{resolveNames(d)}
	}
	switch found.setting {
	case "masterauth", "masteruser", "auth-pass", "auth-user", "sentinel-pass", "sentinel-user", "password", "sentinel-password", "user":
		return loginRemedies(d, found.setting, blamesSentinel)
	case "protected-mode":
		return []remedy{onePassword(d, blamesSentinel)}
	case "bind":
		return []remedy{bindOwnAddress(d)}
	case "tls-replication":
		if !slices.ContainsFunc(d.servers, func(n *scenarios.Node) bool { return n.Access().TLSPort > 0 }) {
			return []remedy{sameTransport(d, false)}
		}
		return []remedy{sameTransport(d, true), sameTransport(d, false)}
	case "known-replica":
		return []remedy{{{
			Text:   "stop each sentinel, delete its known-replica lines, and start it again",
			Caveat: "If the master has become a replica of itself, send it REPLICAOF NO ONE.", edits: []edit{set(isSentinel, "known-replica", unset)},
		}}}
	case "SENTINEL MONITOR", "replicaof", "port":
		return []remedy{nameTheMaster(d), announceOwnPort(d)}
	case "announce-ip", "replica-announce-ip":
		return []remedy{announceOwnAddress(d, found.setting)}
	case "announce-port", "replica-announce-port":
		return []remedy{announceOwnPort(d)}
	case "rename-command":
		return []remedy{matchRenames(d, found.text)}
	}
	return nil
}

func resolveNames(d *deployment) remedy {
	c := Change{Text: "set resolve-hostnames yes in every sentinel's file, above its monitor line", edits: []edit{set(isSentinel, "resolve-hostnames", "yes")}}
	return remedy{d.inFiles(c, d.sentinels, func(*scenarios.Node) []string { return []string{"sentinel resolve-hostnames yes"} })}
}

const itsAddress = "ITS-ADDRESS"

func bindOwnAddress(d *deployment) remedy {
	wrong := d.servers.where(func(n *scenarios.Node) bool {
		options := sentinel.Options{Access: *n.Access(), Version: d.Version}
		return !options.Reachable() || isSentinel(n) && !options.CanDial() || isData(n) && !options.CanReplicate(d.Version)
	})
	c := Change{Text: "put its own address first in the bind line of " + d.named(wrong)}
	for _, n := range wrong {
		c.edits = append(c.edits, setFor(nodes{n}, "bind", sentinel.OwnAddress+" 127.0.0.1"))
		if d.Admits(n, sentinel.Credentials{}) {
			c.Caveat = "It has no password, so anyone who can reach that address may then use it."
		}
	}
	return single(d.inFiles(c, wrong, func(n *scenarios.Node) []string { return []string{"bind " + d.addressOf(n, itsAddress) + " 127.0.0.1"} }))
}

// fileDirective is a setting as it is written in a server's file.
func fileDirective(n *scenarios.Node, setting string) string {
	if isSentinel(n) {
		return "sentinel " + setting
	}
	return "replica-" + setting
}

func announced(n *scenarios.Node) (host string, port int) {
	if isSentinel(n) {
		return n.Sentinel.AnnounceIP, n.Sentinel.AnnouncePort
	}
	return n.Data.AnnounceIP, n.Data.AnnouncePort
}

func announceOwnAddress(d *deployment, setting string) remedy {
	kind := isData
	if setting == "announce-ip" {
		kind = isSentinel
	}
	wrong := d.servers.where(func(n *scenarios.Node) bool {
		host, _ := announced(n)
		return kind(n) && host != "" && host != n.Name
	})
	if len(wrong) == 0 {
		return nil
	}
	c := Change{Text: "have " + d.named(wrong) + " announce its own address (" + setting + ")", edits: []edit{set(kind, setting, unset)}}
	return remedy{d.inFiles(c, wrong, func(n *scenarios.Node) []string {
		return []string{fileDirective(n, "announce-ip") + " " + d.addressOf(n, itsAddress)}
	})}
}

func announceOwnPort(d *deployment) remedy {
	wrong := d.servers.where(func(n *scenarios.Node) bool {
		_, port := announced(n)
		return port > 0 && port != n.Access().PortFor(n.Access().TLSReplication)
	})
	if len(wrong) == 0 {
		return nil
	}
	c := Change{
		Text:  "have " + d.named(wrong) + " announce the port that it listens on",
		edits: []edit{set(isData, "replica-announce-port", unset), set(isSentinel, "announce-port", unset)},
	}
	return remedy{d.inFiles(c, wrong, func(n *scenarios.Node) []string { return []string{fileDirective(n, "announce-port") + " 0"} })}
}

// dialled is where a server's monitor or replicaof line leads. The master has no such line.
func (d *deployment) dialled(n *scenarios.Node) (host string, port int) {
	if isSentinel(n) {
		host, port = n.Sentinel.Watches[0].Monitor.Host, n.Sentinel.Watches[0].Monitor.Port
	} else {
		host, port = n.Data.ReplicaOf, n.Data.ReplicaOfPort
	}
	if host == "" || n == d.master && host == scenarios.NoOne {
		host = d.master.Name
	}
	if port == 0 {
		port = d.master.Access().PortFor(n.Access().TLSReplication)
	}
	return host, port
}

// masterLines are those by which a server finds the master at a port.
func (d *deployment) masterLines(n *scenarios.Node, port int) (lines []string) {
	address, number := d.addressOf(d.master, "MASTER-ADDRESS"), strconv.Itoa(port)
	if d.master.Settings["port"] == "" && d.master.Data.TLSPort == 0 || len(d.alike) > 1 { // an import keeps no such number
		number = "MASTER-PORT"
	}
	if n == d.master {
		return []string{"replicaof no one"}
	} else if isData(n) {
		return []string{"replicaof " + address + " " + number}
	}
	for _, group := range d.masterNames {
		lines = append(lines, redistext.Join("sentinel", "monitor", group, address, number, strconv.Itoa(n.Sentinel.Watches[0].Quorum)))
	}
	return lines
}

var followMaster = []edit{set(isSentinel, "monitor", unset), set(isData, "replicaof", unset)}

func nameTheMaster(d *deployment) remedy {
	portFor := func(n *scenarios.Node) int { return d.master.Access().PortFor(n.Access().TLSReplication) }
	wrong := d.servers.where(func(n *scenarios.Node) bool {
		host, port := d.dialled(n)
		return host != d.master.Name || port != portFor(n)
	})
	if len(wrong) == 0 {
		return nil
	}
	c := Change{Text: "give " + d.named(wrong) + " the master's own address and port", edits: followMaster}
	if len(wrong.where(isSentinel)) > 0 {
		c.Caveat, c.edits = "Delete that sentinel's known-replica lines too.", append(slices.Clone(c.edits), set(isSentinel, "known-replica", unset))
	}
	return remedy{d.inFiles(c, wrong, func(n *scenarios.Node) []string { return d.masterLines(n, portFor(n)) })}
}

// sameTransport has every server dial with TLS or without, and listen for that. One that has only the
// other kind of port turns that into this kind, so its number stays.
func sameTransport(d *deployment, tls bool) remedy {
	value, wanted, other := redistext.FormatBool(tls), "port", "tls-port"
	c := Change{sets: "tls-replication", Caveat: "What the servers send each other is then not encrypted."}
	if tls {
		wanted, other, c.Caveat = other, wanted, "Each needs a tls-ca-cert-file that vouches for the others."
	}
	lines, masterPort := map[*scenarios.Node][]string{}, d.master.Access().PortFor(tls)
	var swapped, redirected nodes
	for _, n := range d.servers {
		access := n.Access()
		if tls && access.TLSPort == 0 || !tls && access.Port == 0 {
			number := strconv.Itoa(access.Port + access.TLSPort)
			c.edits = append(c.edits, func(_ *deployment, s *scenarios.Scenario) {
				setOwn(s, n.Name, scenarios.Settings{wanted: number, other: "0"})
			})
			swapped, lines[n] = append(swapped, n), []string{other + " 0", wanted + " ITS-PORT"}
			if tls && !access.TLSReplication {
				lines[n] = append(lines[n], "tls-cert-file YOUR-CERT-FILE", "tls-key-file YOUR-KEY-FILE", "tls-ca-cert-file YOUR-CA-FILE")
			}
		}
		if access.TLSReplication != tls {
			lines[n] = append(lines[n], "tls-replication "+value)
		}
		if host, port := d.dialled(n); n != d.master && (host != d.master.Name || port != masterPort) {
			redirected, lines[n] = append(redirected, n), append(lines[n], d.masterLines(n, masterPort)...)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	if swapped != nil {
		c.Caveat += " ITS-PORT is the port that it has now, where applications must then change to match."
	}
	if len(redirected.where(isSentinel)) > 0 {
		c.Caveat += " Delete the known-replica and known-sentinel lines, which have the old ports."
	}
	changed := d.servers.where(func(n *scenarios.Node) bool { return lines[n] != nil })
	c.Text = "set tls-replication " + value + " and a " + wanted + " on " + d.named(changed)
	c.edits = slices.Concat(c.edits, []edit{set(isData, "tls-replication", value), set(isSentinel, "tls-replication", value)}, followMaster)
	return remedy{d.inFiles(c, changed, func(n *scenarios.Node) []string { return lines[n] })}
}
