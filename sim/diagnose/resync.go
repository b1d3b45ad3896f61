package diagnose

import (
	"fmt"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/sim/record"
)

const bufferLimit = "client-output-buffer-limit"

// tellOverflows tells of replicas that a master dropped because too much of the stream waited for them.
func (r *run) tellOverflows(g *group) {
	for _, master := range g.data {
		for _, replica := range g.data {
			var drops []*note
			for _, lost := range master.notes[record.ReplicaLost] {
				if lost.Peer == replica.Name && lost.Text == bufferLimit {
					drops = append(drops, lost)
				}
			}
			if drops != nil {
				r.add(overflow(g, replica, drops))
			}
		}
	}
}

func overflow(g *group, replica *node, drops []*note) Finding {
	first, last := drops[0], drops[len(drops)-1]
	f := Finding{
		At: first.At, Until: last.At, Kind: Sync, Group: g.name, Nodes: []string{replica.Name, first.Node}, Numbers: Numbers{Count: int64(len(drops))},
		Text: fmt.Sprintf("%s drops %s: the writes that wait for it have passed %s.", first.Node, replica.Name, bufferLimit),
	}
	f.because(reason{cause: BufferOverflow, fix: fix{bufferLimit, "For replicas, it must hold all that is written while a snapshot is sent and loaded."}})
	if len(drops) > 1 {
		f.Text += fmt.Sprintf(" Each new full sync ends the same way, %s by %s.", text.Count(len(drops), "time"), moment(last.At))
	}
	if data := replica.final.Data; data != nil && data.Master == first.Node && !data.LinkUp {
		f.Text += fmt.Sprintf(" At the end %s is still not in sync.", replica.Name)
	}
	return f
}
