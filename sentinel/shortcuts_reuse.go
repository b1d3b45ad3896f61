package sentinel

// What was looked up, made or saved before is used again.

func (s *Sentinel) groupNamed(name string) *group {
	if len(s.groups) == 1 && s.groups[0].name == name {
		return s.groups[0]
	}
	return s.byName[name]
}

// greetArgs reuses recent ones, since a dead node is dialled again and again.
func (s *Sentinel) greetArgs(auth Credentials, name string, renames Renames) *Args {
	for _, args := range s.greetings {
		if args != nil && args.Name == name && args.Auth == auth && args.Renames == nil && renames == nil {
			return args
		}
	}
	s.greetings = [...]*Args{{Auth: auth, Name: name, Renames: renames}, s.greetings[0], s.greetings[1]}
	return s.greetings[0]
}

func (g *group) askArgs(ask Ask) *Args {
	if g.ask == nil || g.ask.Ask != ask || g.ask.Renames != nil || g.Renames != nil {
		g.ask = &Args{Ask: ask, Renames: g.Renames}
	}
	return g.ask
}

// writeChangedGroups makes a save cost the same with 500 groups as with one.
func (s *Sentinel) writeChangedGroups() {
	saved := &s.saved
	if s.regrouped {
		s.regrouped, saved.Groups = false, make([]GroupConfig, len(s.groups))
		s.unsaved = append(s.unsaved[:0], s.groups...)
		for i, g := range s.groups {
			g.savedAt = int32(i)
		}
	}
	for _, g := range s.unsaved {
		g.writeConfig(&saved.Groups[g.savedAt])
		g.unsaved = false
	}
	s.unsaved = s.unsaved[:0]
}
