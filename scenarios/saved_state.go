package scenarios

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/sentinel"
)

// SavedState is whom a sentinel's config file lists for one group before its first start.
type SavedState struct {
	Monitor        Endpoint // with no Host: the group's master
	KnownReplicas  []Endpoint
	KnownSentinels []Endpoint
}

// Endpoint is an address in a config file.
type Endpoint struct {
	Host string // a node's name, for its address, or any other text, which leads nowhere
	Port int    // 0: the node's port that suits the caller
	ID   string // of a known sentinel, read as MyID
}

var savedStateSettings = []setting[sentinelFile]{
	define("monitor", "Where its file says that the master is: a node or any other host, and perhaps a port.",
		func(f *sentinelFile) *Endpoint { return &f.saved.Monitor }, syntax[Endpoint]{parse: parseDataEndpoint, schema: textSchema}).marked(sentinel.OfGroup | savedState),
	define("known-replica", "The replicas that its file lists, each written as for monitor.",
		func(f *sentinelFile) *[]Endpoint { return &f.saved.KnownReplicas }, eachLine(parseDataEndpoint)).marked(sentinel.OfGroup | savedState | byLine),
	define("known-sentinel", "The sentinels that its file lists, each written as for monitor, and perhaps with a word for its id.",
		func(f *sentinelFile) *[]Endpoint { return &f.saved.KnownSentinels }, eachLine(parseEndpoint)).marked(sentinel.OfGroup | savedState | byLine),
}

func eachLine[V any](parseLine func(string) (V, error)) syntax[[]V] {
	parse := func(text string) (values []V, err error) {
		for _, line := range splitLines(text) {
			value, bad := parseLine(line)
			values, err = append(values, value), cmp.Or(err, bad)
		}
		return values, err
	}
	return syntax[[]V]{parse: parse, schema: wordsSchema}
}

func splitLines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return oneWord(strings.TrimSpace(line)) == "" })
}

var errEndpoint = errors.New(`must be a node or a host, and perhaps a port, such as "r1" or "r1 6380"; write several as a list`)

func parseEndpoint(text string) (e Endpoint, err error) {
	parts := strings.Fields(text)
	if len(parts) == 0 || len(parts) > 3 {
		return e, errEndpoint
	}
	if e.Host, err = address.parse(parts[0]); err == nil && len(parts) > 1 {
		e.Port, err = integer(1, maxPort).parse(parts[1])
	}
	if err != nil || e.Host == "" {
		return e, errEndpoint
	}
	if len(parts) == 3 {
		e.ID = parts[2]
	}
	return e, nil
}

func parseDataEndpoint(text string) (Endpoint, error) {
	e, err := parseEndpoint(text)
	if e.ID != "" {
		err = errEndpoint
	}
	return e, err
}

// nameKnownSentinels gives an id to each known-sentinel line that has none. A sentinel that is listed
// so cannot draw its own.
func (r *resolver) nameKnownSentinels(saved *SavedState) {
	saved.KnownSentinels = slices.Clone(saved.KnownSentinels)
	for k := range saved.KnownSentinels {
		known := &saved.KnownSentinels[k]
		if i, ok := r.Index(known.Host); ok && known.ID == "" && r.Nodes[i].Sentinel != nil {
			peer := r.Nodes[i].Sentinel
			peer.MyID = cmp.Or(peer.MyID, known.Host)
			known.ID = peer.MyID
		}
	}
}

// Access is the node's, or nil for a client.
func (n *Node) Access() *sentinel.Access {
	switch {
	case n.Data != nil:
		return &n.Data.Access
	case n.Sentinel != nil:
		return &n.Sentinel.Access
	}
	return nil
}

// leadsNowhere tells a host that is meant to be no node from a node's mistyped name.
func leadsNowhere(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || strings.HasSuffix(host, ".invalid")
}
