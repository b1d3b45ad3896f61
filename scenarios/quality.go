package scenarios

import (
	"cmp"
	"time"
)

// PathQuality is a Quality with nothing left unset.
type PathQuality struct {
	Latency, Jitter time.Duration
	Loss            float64
}

// With returns q changed by what is set in change.
func (q PathQuality) With(change Quality) PathQuality {
	if change.Latency != nil {
		q.Latency = *change.Latency
	}
	if change.Jitter != nil {
		q.Jitter = *change.Jitter
	}
	if change.Loss != nil {
		q.Loss = *change.Loss
	}
	return q
}

// With returns q changed by what is set in change.
func (q Quality) With(change Quality) Quality {
	return Quality{Latency: cmp.Or(change.Latency, q.Latency), Jitter: cmp.Or(change.Jitter, q.Jitter), Loss: cmp.Or(change.Loss, q.Loss)}
}

// loopbackLatency is the most that a packet takes between two nodes on one host.
const loopbackLatency = 25 * time.Microsecond

// Between is the quality of the path between two nodes, unless a link overrides it, if q is the network's.
func (q PathQuality) Between(a, b *Node, crossZone Quality) PathQuality {
	switch {
	case a.Host == b.Host:
		return PathQuality{Latency: min(q.Latency, loopbackLatency)}
	case a.Zone != b.Zone:
		return q.With(crossZone)
	}
	return q
}

// PathQualities lists every quality that a path can have before any step.
func (p *Plan) PathQualities() []PathQuality {
	network := p.Scenario.Network
	crossZone := p.Quality.With(network.CrossZone)
	paths := []PathQuality{p.Quality, crossZone}
	for _, link := range network.Links {
		paths = append(paths, p.Quality.With(link.Quality), crossZone.With(link.Quality))
	}
	return paths
}
