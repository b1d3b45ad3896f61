package redistext

import (
	"slices"
	"strings"
)

// IsCommand reports whether some version of Redis or Valkey has a command, in any letter case.
func IsCommand(name string) bool { return slices.Contains(commandNames, strings.ToLower(name)) }

// commandNames is what COMMAND lists on Redis 6.2, 7.0 and 8.8 and Valkey 9.1, with no module loaded.
var commandNames = strings.Fields(`
	VADD VCARD VDIM VEMB VGETATTR VINFO VISMEMBER VLINKS VRANDMEMBER VRANGE VREM VSETATTR VSIM acl append arcount ardel
	ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset arnext arop arring arscan arseek
	arset asking auth bgrewriteaof bgsave bitcount bitfield bitfield_ro bitop bitpos blmove blmpop blpop brpop
	brpoplpush bzmpop bzpopmax bzpopmin client cluster clusterscan command commandlog config copy dbsize debug decr
	decrby del delex delifeq digest discard dump echo eval eval_ro evalsha evalsha_ro exec exists expire expireat
	expiretime failover fcall fcall_ro flushall flushdb function geoadd geodist geohash geopos georadius georadius_ro
	georadiusbymember georadiusbymember_ro geosearch geosearchstore get getbit getdel getex getrange getset hdel hello
	hexists hexpire hexpireat hexpiretime hget hgetall hgetdel hgetex hincrby hincrbyfloat hkeys hlen hmget hmset host:
	hotkeys hpersist hpexpire hpexpireat hpexpiretime hpttl hrandfield hscan hset hsetex hsetnx hstrlen httl hvals incr
	incrby incrbyfloat increx info keys lastsave latency lcs lindex linsert llen lmove lmpop lolwut lpop lpos lpush
	lpushx lrange lrem lset ltrim memory mget migrate module monitor move mset msetex msetnx multi object persist
	pexpire pexpireat pexpiretime pfadd pfcount pfdebug pfmerge pfselftest ping post psetex psubscribe psync pttl
	publish pubsub punsubscribe quit randomkey readonly readwrite rename renamenx replconf replicaof reset restore
	restore-asking role rpop rpoplpush rpush rpushx sadd save scan scard script sdiff sdiffstore select set setbit
	setex setnx setrange shutdown sinter sintercard sinterstore sismember slaveof slowlog smembers smismember smove
	sort sort_ro spop spublish srandmember srem sscan ssubscribe stralgo strlen subscribe substr sunion sunionstore
	sunsubscribe swapdb sync time touch trimslots ttl type unlink unsubscribe unwatch wait waitaof watch xack xackdel
	xadd xautoclaim xcfgset xclaim xdel xdelex xgroup xidmprecord xinfo xlen xnack xpending xrange xread xreadgroup
	xrevrange xsetid xtrim zadd zcard zcount zdiff zdiffstore zincrby zinter zintercard zinterstore zlexcount zmpop
	zmscore zpopmax zpopmin zrandmember zrange zrangebylex zrangebyscore zrangestore zrank zrem zremrangebylex
	zremrangebyrank zremrangebyscore zrevrange zrevrangebylex zrevrangebyscore zrevrank zscan zscore zunion zunionstore
	sentinel`)
