package sim

// Thorough turns the shortcuts off.
func Thorough(options Options) Options {
	options.thorough = true
	return options
}
