package lab

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/sentsim/sentsim/internal/lab/sandbox"
	"github.com/sentsim/sentsim/internal/lab/tunnet"
	"github.com/sentsim/sentsim/internal/lab/writer"
	"github.com/sentsim/sentsim/sentinel"
)

const (
	// operator is the ACL user as whom the lab sends commands. It comes by a Unix socket, so that
	// nothing in a scenario can lock it out.
	operator = "sentsim-operator"

	certificateFile = sandbox.Scratch + "/tls.pem"
	tlsServersFile  = sandbox.Scratch + "/tls-servers"
)

// otherAddress is a second address of every machine, to which no other has a route.
var otherAddress = netip.MustParseAddr("192.168.0.1")

// completeConfig adds the lab's own lines to a real server's config file, which the server may have
// rewritten since its last start, and puts today's addresses in its bind line.
func (c *cluster) completeConfig(m *member) error {
	own := []string{"unixsocket " + m.socketFile(), "user " + operator + " on nopass ~* &* +@all"}
	if usesTLS(c.plan) {
		own = append(own, "tls-cert-file "+certificateFile, "tls-key-file "+certificateFile, "tls-ca-cert-file "+certificateFile)
	}
	file, err := os.ReadFile(m.configFile())
	if err != nil {
		return err
	}
	var lines []string
	for line := range strings.Lines(string(file)) {
		switch directive, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case directive == "bind":
			lines = append(lines, "bind "+c.bindAddresses(m, rest))
		case directive == "unixsocket", strings.HasPrefix(directive, "tls-") && strings.HasSuffix(directive, "-file"):
		case directive == "user" && strings.HasPrefix(rest, operator+" "):
		default:
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return os.WriteFile(m.configFile(), []byte(strings.Join(append(lines, own...), "\n")+"\n"), 0o600)
}

// bindAddresses puts the lab's addresses in a value of bind. As in a scenario, one that is nothing
// special stands for the node's own.
func (c *cluster) bindAddresses(m *member, value string) string {
	words := strings.Fields(value)
	for i, word := range words {
		host := strings.Trim(word, `"-`)
		switch ip, _ := netip.ParseAddr(host); {
		case host == sentinel.OtherAddress || ip == otherAddress:
			words[i] = otherAddress.String()
		case !strings.HasSuffix(host, "*") && !ip.IsLoopback() && !ip.IsUnspecified():
			words[i] = c.names.IP(m.index)
		}
	}
	return strings.Join(slices.Compact(words), " ")
}

func addOtherAddress() error { return tunnet.AddLocalAddress(otherAddress) }

// writeCertificate makes the one certificate that every node shows, and trusts.
func writeCertificate() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		DNSNames: []string{writer.ServerName}, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Unix(0, 0), NotAfter: time.Now().AddDate(100, 0, 0), // whatever a clock jump does
	}
	template.Subject.CommonName = writer.ServerName
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	private, encodeErr := x509.MarshalPKCS8PrivateKey(key)
	file := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	return errors.Join(signErr, encodeErr, os.WriteFile(certificateFile, file, 0o600))
}

// publishTLSServers tells the clients, which speak whatever a port speaks.
func (c *cluster) publishTLSServers() error {
	var addresses []string
	for _, m := range c.members {
		if access := m.Access(); access != nil && access.TLSPort > 0 {
			addresses = append(addresses, sentinel.Addr{Host: c.names.IP(m.index), Port: access.TLSPort}.String())
		}
	}
	return atomic.WriteFile(tlsServersFile, strings.NewReader(strings.Join(addresses, "\n")))
}
