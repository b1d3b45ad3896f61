package container

import "regexp"

var proxyImage = regexp.MustCompile(`haproxy|predixy|twemproxy|(redis|sentinel)-?proxy`)

// IsProxy reports whether an image is that of a proxy which may stand before Redis.
func IsProxy(image string) bool { return proxyImage.MatchString(image) }

// Bypassed is what is assumed of a way to the master that the scenario does not have.
func Bypassed(way string) string {
	return "the application asks the sentinels itself, and does not go through the " + way + " (--client haproxy is the nearest to that)"
}
