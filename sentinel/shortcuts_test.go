package sentinel_test

import (
	"testing"

	"github.com/sentsim/sentsim/sentinel"
)

func TestARepeatedHelloRaisesAConfigEpochThatAPromotionLowered(t *testing.T) {
	s := play(t, "> start\n> run 2s\n> SENTINEL FAILOVER g\n> until +failover-state-wait-promotion\n", false)
	hello := &sentinel.Hello{
		From: sentinel.Addr{Host: "s2", Port: sentinelPort}, ID: id("s2"), CurrentEpoch: 5,
		Group: "g", Master: sentinel.Addr{Host: "m1", Port: dataPort}, ConfigEpoch: 5,
	}
	s.sentinel.Hello(s.now(), hello)
	s.perform([]string{"until", string(sentinel.PromotedReplica)})
	s.sentinel.Hello(s.now(), hello)
	if _, epoch, _ := s.sentinel.Announced("g"); epoch != 5 {
		t.Errorf("the config epoch is %d, want 5", epoch)
	}
}
