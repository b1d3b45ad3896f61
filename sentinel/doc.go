// Package sentinel is Redis Sentinel as a state machine, with no I/O, clock or randomness of its own.
// The simulator is one host for it, and real sockets are another.
//
// A host makes a Sentinel with New and then, from one goroutine and each time with its wall clock:
//
//   - calls Tick 1 ms after the start, and again TickInterval after each tick has ended;
//   - reports what happens on each connection that it was asked to dial to that connection's Conn:
//     Reply, Hello and Broken;
//   - passes on what others send to the sentinel's own port: Hello, Answer and Command.
//
// During those calls the sentinel uses its Host to dial, send, save and log.
//
// Each master, replica and peer of each group is an instance. A tick visits them all (instance.go) to
// reconnect, to send PING, INFO and hellos (monitor.go) and to judge who is down (down.go); for a
// master it also starts elections (election.go) and takes one step of a failover (failover.go).
// Votes, hellos (hello.go) and INFO replies (info.go) are acted on as they arrive. What is done only
// for speed is in shortcuts.go, which a reader of the protocol can pass over.
package sentinel
