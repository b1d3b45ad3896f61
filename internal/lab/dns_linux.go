package lab

import (
	"context"
	"net"
	"strings"
	"time"

	"github.com/miekg/dns"
)

// resolverFiles send each node's look-ups to its own machine, where only the lab can answer.
var resolverFiles = map[string]string{
	"/etc/resolv.conf":   "nameserver 127.0.0.1\nsearch .\noptions timeout:30 attempts:1\n",
	"/etc/nsswitch.conf": "hosts: dns\n",
}

// serveDNS answers look-ups in the calling thread's network namespace.
func (c *cluster) serveDNS() error {
	socket, err := new(net.ListenConfig).ListenPacket(context.Background(), "udp4", "127.0.0.1:53")
	if err != nil {
		return err
	}
	go func() { _ = dns.ActivateAndServe(nil, socket, dns.HandlerFunc(c.answerLookup)) }()
	return nil
}

func (c *cluster) answerLookup(w dns.ResponseWriter, query *dns.Msg) {
	question, reply := query.Question[0], new(dns.Msg).SetReply(query)
	reply.Authoritative, reply.RecursionAvailable = true, true
	took := make(chan time.Duration, 1)
	c.work <- func() {
		ip, found, wait := c.names.Resolve(strings.TrimSuffix(question.Name, "."))
		if !found {
			reply.Rcode = dns.RcodeNameError
		} else if question.Qtype == dns.TypeA {
			reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.ParseIP(ip)}}
		}
		took <- wait.Duration()
	}
	select {
	case wait := <-took:
		time.Sleep(wait)
	case <-c.finished: // a server that is asked for its keys must not hang in a look-up
		reply = new(dns.Msg).SetRcode(query, dns.RcodeNameError)
	}
	_ = w.WriteMsg(reply) // whoever asked may be gone
}
