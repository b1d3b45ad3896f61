package audit

// Thorough gives options with which an audit makes every run, and those of its Seeds to their end.
func (o Options) Thorough() Options {
	o.thorough = true
	return o
}
