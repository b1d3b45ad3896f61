package ownsentinel

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/sentsim/sentsim/redistext"
	"github.com/sentsim/sentsim/sentinel"
)

// encodeRequest gives the commands that a request stands for.
func encodeRequest(request sentinel.Request, own sentinel.ID) [][]string {
	var args sentinel.Args
	if request.Args != nil {
		args = *request.Args
	}
	commands := commandsFor(request, &args, own)
	for _, words := range commands {
		words[0] = args.Renames.Name(words[0])
	}
	return commands
}

func commandsFor(request sentinel.Request, args *sentinel.Args, own sentinel.ID) [][]string {
	host, port, timeout := args.Target.Host, strconv.Itoa(args.Target.Port), fmt.Sprint(args.Timeout)
	rewrite, killNormal, killPubSub := []string{"CONFIG", "REWRITE"}, []string{"CLIENT", "KILL", "TYPE", "normal"}, []string{"CLIENT", "KILL", "TYPE", "pubsub"}
	switch request.Kind {
	case sentinel.Greet:
		return append(authenticate(args.Auth), []string{"CLIENT", "SETNAME", fmt.Sprintf("sentinel-%.8s-%s", own, args.Name)})
	case sentinel.Ping:
		return [][]string{{"PING"}}
	case sentinel.GetInfo:
		return [][]string{{"INFO"}}
	case sentinel.Publish:
		return [][]string{{"PUBLISH", sentinel.HelloChannel, request.Hello.Text()}}
	case sentinel.Subscribe:
		return [][]string{{"SUBSCRIBE", sentinel.HelloChannel}}
	case sentinel.AskPeer:
		ask := args.Ask
		return [][]string{{"SENTINEL", "is-master-down-by-addr", ask.Master.Host, strconv.Itoa(ask.Master.Port), fmt.Sprint(ask.Epoch), ask.Candidate.String()}}
	case sentinel.ChangeRole:
		if host == "" {
			host, port = "NO", "ONE"
		}
		return [][]string{{"MULTI"}, {"SLAVEOF", host, port}, rewrite, killNormal, killPubSub, {"EXEC"}}
	case sentinel.KillScript:
		return [][]string{{"SCRIPT", "KILL"}}
	case sentinel.HandOver:
		return [][]string{{"MULTI"}, {"CLIENT", "PAUSE", timeout, "WRITE"}, {"FAILOVER", "TO", host, port, "TIMEOUT", timeout}, {"EXEC"}}
	case sentinel.DropClients:
		return [][]string{{"MULTI"}, rewrite, killNormal, killPubSub, {"CLIENT", "UNPAUSE"}, {"EXEC"}}
	}
	panic(fmt.Sprintf("ownsentinel: no command for request kind %d", request.Kind))
}

func authenticate(auth sentinel.Credentials) [][]string {
	switch {
	case auth.Password == "":
		return nil
	case auth.User == "":
		return [][]string{{"AUTH", auth.Password}}
	}
	return [][]string{{"AUTH", auth.User, auth.Password}}
}

var statuses = map[string]sentinel.Status{"LOADING": sentinel.Loading, "MASTERDOWN": sentinel.MasterDown, "BUSY": sentinel.Busy}

func decodeReply(kind sentinel.RequestKind, value any, refusal error) sentinel.Reply {
	if refusal != nil {
		code, _, _ := strings.Cut(refusal.Error(), " ")
		if status, ok := statuses[code]; ok {
			return sentinel.Reply{Status: status}
		}
		return sentinel.Reply{Status: sentinel.Failed}
	}
	var reply sentinel.Reply
	if text, err := redis.String(value, nil); kind == sentinel.GetInfo && err == nil {
		reply.Info = decodeInfo(text)
	}
	if items, err := redis.Values(value, nil); kind == sentinel.AskPeer && err == nil {
		var answer sentinel.Answer
		var vote string
		if _, err := redis.Scan(items, &answer.Down, &vote, &answer.VoteEpoch); err == nil {
			answer.Vote, _ = sentinel.ParseID(vote)
			reply.Answer = &answer
		}
	}
	return reply
}

var replicaLine = regexp.MustCompile(`^slave\d+:ip=([^,]+),port=(\d+),`)

func decodeInfo(text string) *sentinel.Info {
	info := &sentinel.Info{Role: sentinel.Master}
	fields := redistext.InfoFields(text)
	for line := range strings.SplitSeq(text, "\r\n") {
		if m := replicaLine.FindStringSubmatch(line); m != nil {
			info.Replicas = append(info.Replicas, decodeAddr(m[1], m[2]))
		}
	}
	info.RunID, _ = sentinel.ParseID(fields["run_id"])
	state := fields["master_failover_state"]
	info.CanHandOver, info.HandingOver = state != "", state != "" && state != "no-failover"
	if fields["role"] == "slave" {
		info.Role, info.Master = sentinel.Replica, decodeAddr(fields["master_host"], fields["master_port"])
		info.LinkUp, info.LinkDownSeconds = fields["master_link_status"] == "up", integer(fields["master_link_down_since_seconds"])
		info.Offset, info.Priority = integer(fields["slave_repl_offset"]), int(integer(fields["slave_priority"]))
		info.Announced = fields["replica_announced"] != "0"
	}
	return info
}

// integer is 0 for what is no number, as in Redis.
func integer(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func decodeAddr(host, port string) sentinel.Addr {
	return sentinel.Addr{Host: host, Port: int(integer(port))}
}

func decodeMessage(value any) *sentinel.Hello {
	words, err := redis.Strings(value, nil)
	if err != nil || len(words) != 3 || words[0] != "message" {
		return nil
	}
	return sentinel.ParseHello(words[2])
}
