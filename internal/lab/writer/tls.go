package writer

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"slices"
	"strings"
)

// ServerName is the name in the lab's certificate.
const ServerName = "sentsim-lab"

// dialer gives a way to connect that speaks TLS to those ports that do.
func (j *Job) dialer(tcp *net.Dialer) func(ctx context.Context, network, addr string) (net.Conn, error) {
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := tcp.DialContext(ctx, network, addr)
		if err != nil || j.CertificateFile == "" {
			return conn, err
		}
		secured, err := j.secure(conn)
		if err != nil {
			_ = conn.Close()
		}
		return secured, err
	}
}

// secure leaves the handshake to the first command, whose time-out then covers it.
func (j *Job) secure(conn net.Conn) (net.Conn, error) {
	servers, err := os.ReadFile(j.TLSServersFile)
	if err != nil || !slices.Contains(strings.Fields(string(servers)), conn.RemoteAddr().String()) {
		return conn, err
	}
	certificate, err := tls.LoadX509KeyPair(j.CertificateFile, j.CertificateFile)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate.Leaf)
	return tls.Client(conn, &tls.Config{Certificates: []tls.Certificate{certificate}, RootCAs: trusted, ServerName: ServerName}), nil
}
