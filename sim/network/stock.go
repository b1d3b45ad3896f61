package network

// stock makes values, and keeps the first of them for the next run to use again.
type stock[T any] struct {
	used int
	kept []*T
}

// mostKept is more than a short run makes, and keeps a long one from holding on to all of its own.
const mostKept = 2048

// next may hold anything from an earlier run.
func (s *stock[T]) next() *T {
	if s.used++; s.used <= len(s.kept) {
		return s.kept[s.used-1]
	}
	value := new(T)
	if len(s.kept) < mostKept {
		s.kept = append(s.kept, value)
	}
	return value
}
