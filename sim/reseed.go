package sim

import "github.com/sentsim/sentsim/sim/random"

// The labels of the streams that belong to no node. No node's name begins with a space.
const (
	networkStream = " network"
	clocksStream  = " clocks"
	podsStream    = " pods"
	reseedStream  = " reseed"
)

func (w *World) stream(label string) random.Stream { return random.New(w.seed, label) }

// reseed replaces every stream. What was drawn before stays: ids, timers that are set, packets on their way.
// The new seed follows from the old one too, so that the same step gives unrelated draws on other seeds,
// and each time that it repeats.
func (w *World) reseed(future uint64) {
	w.seed = random.Mix(random.Fold(uint64(w.stream(reseedStream)), future))
	w.env.Network.Reseed(w.stream(networkStream))
	if w.pods != nil {
		w.pods.Reseed(w.stream(podsStream))
	}
	for _, m := range w.members {
		m.Random = w.stream(m.Node.Name)
		if m.sentinel != nil {
			m.sentinel.RedrawTicks()
		}
	}
}
