// Package sandbox runs a part of this program in Linux namespaces of its own, with no privilege
// needed. There it has no network and can write only to memory. It is the first process of its
// namespace, so when it ends, for whatever reason, the kernel ends every process that it started and
// frees every file.
package sandbox
