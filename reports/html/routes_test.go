package html

import (
	"testing"
	"time"

	"github.com/sentsim/sentsim/internal/tools/browser"
)

// linesUnderCards walks along each line of the cluster, and names the cards that it is under.
const linesUnderCards = `[...byId("links").querySelectorAll("path")].flatMap((line) => {
	const points = Array.from({length: line.getTotalLength()}, (_, i) => line.getPointAtLength(i).matrixTransform(line.getScreenCTM()));
	const covers = ({left, right, top, bottom}) => points.some(({x, y}) => x > left + 1 && x < right - 1 && y > top + 1 && y < bottom - 1);
	return nodeCards().filter((card) => covers(card.getBoundingClientRect())).map((card) => line.classList + " under " + card.dataset.node);
})`

func TestNoLineOfTheClusterPassesUnderACard(t *testing.T) {
	slow(t)
	u, p := visit(t, ServePlayground(t, `duration: 30s
cluster: {replicas: 3, sentinels: 5, clients: 2}
steps:
  - {at: 10s, partition: [[s1, s2, s3], [others]]}
`), laptop)
	for _, screen := range []browser.Screen{laptop, phone} {
		p.use(screen)
		for _, at := range []time.Duration{5 * time.Second, 11 * time.Second} {
			u.seek(at)
			if lines, under := p.count("#links path"), read[[]string](u, linesUnderCards); lines != 10 || len(under) > 0 {
				t.Errorf("at %v and %d px, of %d lines: %q", at, screen.Width, lines, under)
			}
		}
	}
}
