// Package tunnet is a sealed IP network on Linux. Each port is a network namespace whose only link is
// a TUN device, and this process carries the packets between them, late or not at all. TCP is the
// kernel's own. A packet for any other address is dropped, so nothing can leave.
package tunnet
