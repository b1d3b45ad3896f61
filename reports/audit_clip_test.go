package reports

import "testing"

func TestAClippedFailureKeepsItsVerb(t *testing.T) {
	for failure, want := range map[string]string{
		"host a (m1+s1) is cut off":                        "host a (m1+s1) is cut off",
		"node ip-10-0-1-5.ec2.internal (m1+s1) is cut off": "node ip-10-0-1-5.ec... (m1+s1) is cut off",
		"two hosts (m1+r1+s1+s2, r2+s3) lose power at all": "two hosts (m1+r1+s1+... lose power at all",
	} {
		if got := clipFailure(failure, 41); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
