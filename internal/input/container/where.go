package container

// Where says at which end of a config file the setting's line goes.
func (s Setting) Where() string {
	if s.Name == "resolve-hostnames" { // a monitor line with a host name needs it
		return "at the top of "
	}
	return "at the end of "
}
