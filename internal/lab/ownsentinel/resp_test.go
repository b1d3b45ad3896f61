package ownsentinel

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"

	"github.com/sentsim/sentsim/sentinel"
)

var replicaInfo = strings.Join([]string{
	"# Server", "run_id:" + strings.Repeat("a", 40), "", "# Replication", "role:slave", "master_host:10.0.0.1", "master_port:6379",
	"master_link_status:down", "slave_repl_offset:1", "master_link_down_since_seconds:-1", "slave_priority:10", "replica_announced:1",
	"slave0:ip=r2,port=6380,state=online,offset=0,lag=0", "master_failover_state:no-failover", "",
}, "\r\n")

func TestDecodeReply(t *testing.T) {
	id, _ := sentinel.ParseID(strings.Repeat("a", 40))
	for name, c := range map[string]struct {
		kind    sentinel.RequestKind
		value   any
		refusal error
		want    sentinel.Reply
	}{
		"pong":             {sentinel.Ping, "PONG", nil, sentinel.Reply{}},
		"loading":          {sentinel.Ping, nil, redis.Error("LOADING Redis is loading"), sentinel.Reply{Status: sentinel.Loading}},
		"no password":      {sentinel.Ping, nil, redis.Error("NOAUTH Authentication required."), sentinel.Reply{Status: sentinel.Failed}},
		"vote":             {sentinel.AskPeer, []any{int64(1), []byte(id.String()), int64(7)}, nil, sentinel.Reply{Answer: &sentinel.Answer{Down: true, Vote: id, VoteEpoch: 7}}},
		"no vote":          {sentinel.AskPeer, []any{int64(0), []byte("*"), int64(0)}, nil, sentinel.Reply{Answer: &sentinel.Answer{}}},
		"malformed answer": {sentinel.AskPeer, []any{int64(1)}, nil, sentinel.Reply{}},
		"info": {sentinel.GetInfo, []byte(replicaInfo), nil, sentinel.Reply{Info: &sentinel.Info{
			RunID: id, Role: sentinel.Replica, Replicas: []sentinel.Addr{{Host: "r2", Port: 6380}}, CanHandOver: true,
			Master: sentinel.Addr{Host: "10.0.0.1", Port: 6379}, LinkDownSeconds: -1, Offset: 1, Priority: 10, Announced: true,
		}}},
	} {
		if got := decodeReply(c.kind, c.value, c.refusal); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestPromotionUsesRenamedCommands(t *testing.T) {
	request := sentinel.Request{Kind: sentinel.ChangeRole, Args: &sentinel.Args{Renames: sentinel.Renames{"CONFIG": "SETUP"}}}
	var got []string
	for _, words := range encodeRequest(request, sentinel.ID{}) {
		got = append(got, strings.Join(words, " "))
	}
	want := []string{"MULTI", "SLAVEOF NO ONE", "SETUP REWRITE", "CLIENT KILL TYPE normal", "CLIENT KILL TYPE pubsub", "EXEC"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzDecodeInfo(f *testing.F) {
	f.Add(replicaInfo)
	f.Fuzz(func(t *testing.T, text string) {
		if info := decodeInfo(text); info.Role == sentinel.Replica && !strings.Contains(text, "role:slave") {
			t.Errorf("a replica without its role line: %+v", info)
		}
	})
}
