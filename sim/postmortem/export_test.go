package postmortem

// Thorough gives options with which no run that measures a remedy ends early.
func (o Options) Thorough() Options {
	o.thorough = true
	return o
}
