// Package access holds the model and the audit to real servers on who can connect to whom. It has only
// tests: a generator of clusters with protected mode, bind, TLS and ACL users, and what real servers
// did with each.
package access
