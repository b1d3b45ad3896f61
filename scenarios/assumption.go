package scenarios

// Assumption is something that the source of a scenario does not say, and that could turn a pass into
// a failure. The scenario holds a guess in its place.
type Assumption struct {
	Text string `json:"text"` // what is not known, and what was assumed
	Fix  string `json:"fix"`  // how to make it known
}
