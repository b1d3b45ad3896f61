package container

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// way is what a script has done on one way through its open conditions.
type way struct {
	variables map[string]expand.Variable
	params    []string
	output    *strings.Builder
	status    status
	flow      flow
	servers   map[bool]int // how many it has started, by whether they are sentinels

	// Only while it is set aside:
	disk Disk
	dir  string
}

func nothing() status { return succeeds }

func (s *shell) setAside() way {
	w := s.way
	w.disk, w.dir = maps.Clone(s.Disk), s.WorkDir
	return w
}

func (s *shell) resume(w way) {
	s.spend(len(w.variables) + len(w.disk))
	s.way, s.WorkDir = w, w.dir
	s.variables, s.servers = maps.Clone(w.variables), maps.Clone(w.servers)
	clear(s.Disk) // other containers hold the same map
	maps.Copy(s.Disk, w.disk)
}

// branch follows each arm of an open condition from the same start, and goes on with what they have in
// common. An arm that ends with break, return or exit waits until the script comes to where that leads.
func (s *shell) branch(arms ...func() status) status {
	s.doubts++
	start, printed, mark := s.setAside(), "", len(s.waiting)
	var through []way
	for i, arm := range arms {
		s.resume(start)
		text := s.capture(func() { s.status = arm() })
		if i > 0 {
			text = joinText(printed, text)
		}
		if printed = text; s.flow == running {
			through = append(through, s.setAside())
		} else {
			s.waiting = append(s.waiting, s.setAside())
		}
	}
	for i := range s.waiting[mark:] {
		s.waiting[mark+i].output = s.output
	}
	if last := len(s.waiting) - 1; through == nil {
		through, s.waiting = []way{s.waiting[last]}, s.waiting[:last]
	}
	s.resume(s.join(through))
	s.print(printed)
	return s.status
}

// meet joins the present way with those that have waited since a mark, and are skipping no further than to here.
func (s *shell) meet(mark int, here flow) {
	leadsHere := func(w way) bool { return w.flow <= here }
	if !slices.ContainsFunc(s.waiting[mark:], leadsHere) {
		return
	}
	var met []way
	ways := append(slices.Clone(s.waiting[mark:]), s.setAside())
	s.waiting = s.waiting[:mark]
	for _, w := range ways {
		if leadsHere(w) {
			met = append(met, w)
		} else {
			s.waiting = append(s.waiting, w)
		}
	}
	if slices.ContainsFunc(met, func(w way) bool { return !w.givesUp() }) {
		met = slices.DeleteFunc(met, way.givesUp)
	}
	output := s.output
	s.resume(s.join(met))
	s.output = output
}

// givesUp reports whether the script fails, so that no server sees what it has written.
func (w way) givesUp() bool { return w.flow == exited && w.status == fails }

// maySkip reports whether some way has left out what is being printed.
func (s *shell) maySkip() bool {
	return slices.ContainsFunc(s.waiting, func(w way) bool { return w.output == s.output && !w.givesUp() })
}

// join changes the last of the ways, and gives it.
func (s *shell) join(ways []way) way {
	last := ways[len(ways)-1]
	for _, w := range slices.Backward(ways[:len(ways)-1]) {
		for name := range keysOf(w.variables, last.variables) {
			last.variables[name] = joinVariables(w.variables[name], last.variables[name])
		}
		for key := range keysOf(w.disk, last.disk) {
			last.disk[key] = s.joinFiles(s.fileOn(w, key), s.fileOn(last, key))
		}
		for kind, count := range w.servers {
			last.servers[kind] = max(last.servers[kind], count)
		}
		last.params, last.flow = joinWords(w.params, last.params), min(w.flow, last.flow)
		if (w.status == fails) != (last.status == fails) {
			last.status = open
		}
		last.status = max(w.status, last.status)
	}
	return last
}

func keysOf[V any](a, b map[string]V) map[string]V {
	all := map[string]V{}
	maps.Copy(all, a)
	maps.Copy(all, b)
	return all
}

func (s *shell) fileOn(w way, key string) *File {
	if file, changed := w.disk[key]; changed {
		return file
	}
	return s.originals[key]
}

func (s *shell) joinFiles(a, b *File) *File {
	if a == b {
		return a
	}
	joined := *cmp.Or(b, a)
	joined.mayLack = a == nil || b == nil || a.mayLack || b.mayLack
	a, b = cmp.Or(a, &File{}), cmp.Or(b, &File{})
	joined.Text, joined.written = joinText(a.Text, b.Text), a.written || b.written
	joined.edited = joined.edited || joined.Text != b.Text
	s.spend(len(joined.Text))
	return &joined
}

func joinVariables(a, b expand.Variable) expand.Variable {
	switch {
	case a.Str == b.Str && reflect.DeepEqual(a.List, b.List):
		return b
	case a.Kind == expand.Indexed || b.Kind == expand.Indexed:
		return listVariable(joinWords(a.List, b.List))
	case strings.Contains(a.Str+b.Str, "\n"):
		return textVariable(joinText(a.Str, b.Str))
	case strings.Contains(" "+a.Str+" "+b.Str, " --"):
		return textVariable(strings.Join(joinWords(strings.Fields(a.Str), strings.Fields(b.Str)), " "))
	}
	return textVariable(Unknown)
}
