package gateway_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim/gateway"
	"github.com/sentsim/sentsim/sim/gateway/command"
)

// fillings are what the lower-case words in a template stand for.
var fillings = map[string][]string{
	"s": {"s1", "s2"}, "h": {"h1", "h2"}, "l": {"l1", "l2"}, "t": {"t1", "t2"}, "z": {"z1", "z2"}, "x": {"x1"},
	"k":    {"s1", "s2", "h1", "l1", "t1", "z1", "x1", "none"},
	"v":    {"a", "b", "c", "1", "-7", "", "a b\r\n"},
	"n":    {"0", "1", "2", "-1", "-2", "5"},
	"p":    {"1", "2", "5"},
	"f":    {"0", "1", "2.5", "-0.25", "3"},
	"min":  {"-inf", "0", "(1", "2.5"},
	"max":  {"+inf", "1", "(3"},
	"ttl":  {"100000", "200000000"},
	"id":   {"1-1", "2-0", "3-5", "7-0"},
	"bits": {"u1", "u4", "i5", "u16", "u63", "i64", "u64"},
	"at":   {"0", "3", "#1", "70"},
	"big":  {"0", "1", "-1", "15", "-17", "70000", "9223372036854775807"},
	"side": {"LEFT", "RIGHT"},
	"db":   {"0", "0", "1", "16"},
}

// templates have alternatives between bars, where an empty one leaves the word out.
var templates = strings.Split(strings.ReplaceAll(`SET s v |NX|XX |GET;SET s v EX|PX ttl;SET s v KEEPTTL;GET s;GETSET s v;GETDEL s;GETEX s |PERSIST;GETEX s EX ttl
SETNX s v;SETEX s ttl v;PSETEX s ttl v;MSET s v s v;MSETNX s v s v;MGET k k;APPEND s v;STRLEN s;INCR s;DECR s;INCRBY s n;DECRBY s n
INCRBYFLOAT s f;GETRANGE s 0|1 n;SETRANGE s p v;SETBIT s p 0|1;GETBIT s p;BITCOUNT s;BITOP AND|OR|XOR s s s
DEL k |k;UNLINK k;EXISTS k k;TYPE k;RENAME k k;RENAMENX k k;COPY k k |REPLACE;MOVE k db;SELECT db;DBSIZE;KEYS *|s*;TOUCH k
EXPIRE k ttl|0|-1;PEXPIRE k ttl;EXPIREAT k 1|4000000000;PERSIST k;TTL k;PTTL k
HSET h v v;HSET h v v v v;HSETNX h v v;HMSET h v v;HGET h v;HMGET h v v;HDEL h v |v;HGETALL h;HKEYS h;HVALS h;HLEN h;HEXISTS h v;HSTRLEN h v
HINCRBY h v n;HINCRBYFLOAT h v f
LPUSH l v |v;RPUSH l v |v;LPUSHX l v;RPUSHX l v;LPOP l |p;RPOP l |p;LLEN l;LRANGE l n n;LINDEX l n;LSET l n v;LREM l n v;LTRIM l n n
LINSERT l BEFORE|AFTER v v;LPOS l v;RPOPLPUSH l l;LMOVE l l side side;LMPOP 2 l l side
SADD t v |v;SREM t v |v;SCARD t;SMEMBERS t;SISMEMBER t v;SMISMEMBER t v v;SMOVE t t v;SINTER t t;SUNION t t;SDIFF t t
SINTERSTORE t t t;SUNIONSTORE t t t;SDIFFSTORE t t t;SINTERCARD 2 t t
ZADD z |NX|XX|GT|LT |CH f v;ZADD z f v f v;ZADD z INCR f v;ZINCRBY z f v;ZREM z v;ZCARD z;ZSCORE z v;ZMSCORE z v v;ZRANK z v;ZREVRANK z v;ZCOUNT z min max
ZRANGE z n n |REV |WITHSCORES;ZREVRANGE z n n |WITHSCORES;ZRANGEBYSCORE z min max |WITHSCORES;ZRANGEBYSCORE z min max LIMIT 0|1 p
ZREVRANGEBYSCORE z max min |WITHSCORES;ZRANGE z min max BYSCORE;ZREMRANGEBYRANK z n n;ZREMRANGEBYSCORE z min max;ZPOPMIN z |p;ZPOPMAX z |p
ZUNIONSTORE z 2 z z;ZINTERSTORE z 2 z z;ZUNION 2 z z |WITHSCORES;ZINTER 2 z z |WITHSCORES;ZDIFF 2 z z |WITHSCORES;ZMPOP 1 z MIN|MAX
RPUSH numbers n f n;SORT numbers |DESC;SORT l|t|z ALPHA ASC|DESC;SORT l|t|z ALPHA LIMIT n n;SORT_RO l|t ALPHA ASC;SORT l|t|z ALPHA STORE l
ZRANGESTORE z z n n |REV;ZRANGESTORE z z min max BYSCORE
BITFIELD s SET|INCRBY bits at big GET bits at;BITFIELD s OVERFLOW SAT|FAIL|WRAP SET|INCRBY bits at big INCRBY bits at big;BITFIELD_RO s GET bits at
XADD x id v v;XADD x MAXLEN p id v v;XLEN x;XRANGE x -|id +;XREVRANGE x + - COUNT p;XDEL x id;XTRIM x MAXLEN p;XREAD STREAMS x 0|id
XGROUP CREATE x G 0|$ |MKSTREAM;XREADGROUP GROUP G C COUNT p STREAMS x >|0;XACK x G id;XPENDING x G
MULTI;EXEC;EXEC;EXEC;DISCARD;WATCH k;UNWATCH;PING |v;ECHO v;PUBLISH v v;WAIT 0 0;NOTHING v;CLIENT SETNAME v;CLIENT GETNAME
EVAL return(redis.call('incr',KEYS[1])) 1 s;EVAL return{redis.pcall('rpush',KEYS[1],ARGV[1]),redis.call('type',KEYS[1])} 1 l v`, "\n", ";"), ";")

// randomSequence has some commands on a key of another type, and some with a word too few or a wrong one.
func randomSequence(random *rand.Rand, length int, version sentinel.Version, more ...string) (sequence [][]string) {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	all := append(more, templates...)
	for len(sequence) < length {
		var words []string
		for word := range strings.FieldsSeq(pick(all)) {
			if word = pick(strings.Split(word, "|")); len(word) == 1 && strings.Contains("shltzx", word) && random.IntN(20) == 0 {
				word = "k"
			}
			if from := fillings[word]; from != nil {
				words = append(words, pick(from))
			} else if word != "" {
				words = append(words, word)
			}
		}
		switch last := len(words) - 1; random.IntN(40) {
		case 0:
			words = words[:max(last, 1)]
		case 1:
			words[last] = "junk"
		}
		if spec := command.Named(words[0]); spec == nil || spec.In(version) {
			sequence = append(sequence, words)
		}
	}
	return sequence
}

// byChance are commands whose effects depend on the time or on a random choice.
var byChance = strings.Split(`SPOP t |p;SPOP t;XADD x * v v;SET s v PX 1|5|30;PEXPIRE k 1|5|30;PEXPIRE k 30;SWAPDB 0 1;COPY k k DB db
;BLPOP l l 0.001;BLMOVE l l side side 0.001;BZPOPMIN z 0.001;XAUTOCLAIM x G D 0 0;PFADD p1 v
;EVAL return(redis.call('set',KEYS[1],redis.call('time')[2]..math.random())) 1 s`, ";")

func (k *client) dump() (all string) {
	for _, db := range []string{"0", "1"} {
		all += k.do("SELECT " + db + " ; PFCOUNT p1")
		for key := range strings.FieldsSeq("s1 s2 h1 h2 l1 l2 t1 t2 z1 z2 x1 none") {
			all += "\n" + key + k.do(strings.ReplaceAll("PEXPIRETIME ? ; GET ? ; HGETALL ? ; LRANGE ? 0 -1 ; SMEMBERS ? ; ZRANGE ? 0 -1 WITHSCORES ; XRANGE ? - + ; XPENDING ? G", "?", key))
		}
	}
	return all
}

// One replica takes the writes as they come, and the other makes its keys anew after a full sync.
func TestReplicasHoldTheMastersEffects(t *testing.T) {
	for seed := range uint64(20) {
		c := newCluster(t, quickCluster+"redis: {repl-diskless-sync-delay: 0, save: ''}", gateway.Options{})
		master, reader := c.dial("", "m1"), c.dial("", "r1")
		for _, words := range randomSequence(rand.New(rand.NewPCG(seed, 0)), 400, sentinel.Redis8, byChance...) {
			master.conn.Write(encode(words...))
			reader.send("KEYS *") // which must hide expired keys, and not delete them
			c.sleep(time.Millisecond)
		}
		master.send("DISCARD")
		c.step("restart: r2")
		c.sleep(5 * time.Second)
		want := c.dial("", "m1").dump()
		for _, replica := range []string{"r1", "r2"} {
			if got := c.dial("", replica).dump(); got != want || !strings.Contains(want, "$1 ") {
				t.Fatalf("seed %d: %s holds\n%s\nand the master\n%s", seed, replica, got, want)
			}
		}
		if replies := master.read(); strings.Contains(replies, "sentsim cannot run") {
			t.Fatalf("seed %d: %.200s", seed, replies[strings.Index(replies, "sentsim cannot run"):])
		}
	}
}
