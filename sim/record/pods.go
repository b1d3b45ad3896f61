package record

// Actor is who took a step that is not the scenario's. It is worded to follow "by".
type Actor string

// The actors.
const (
	Kubernetes  Actor = "Kubernetes"
	Kubelet     Actor = "the kubelet"
	Docker      Actor = "Docker"
	Probe       Actor = "a probe"
	StartScript Actor = "a start script"
	PreStop     Actor = "a preStop hook"
	Sidecar     Actor = "a sidecar"
)

// Parts of the Reason of a start by a script.
const (
	ScriptFinds   = "; "             // between why it ran and what it found
	ScriptGuesses = ", so it takes " // it had to do without the sentinels' word
)

// Notes about a pod, made for one of its containers.
const (
	PodReady    EntryKind = "pod-ready"
	PodNotReady EntryKind = "pod-not-ready" // Text: why
	PodHeld     EntryKind = "pod-held"      // Text: how it is held up, and why. It follows "its pod is"
)
