package main

import (
	"net"
	"testing"
)

func TestPlainHTTPNeedsLoopbackOrLeave(t *testing.T) {
	t.Parallel()
	for ip, loopback := range map[string]bool{"127.0.0.1": true, "::1": true, "": false, "0.0.0.0": false, "::": false, "192.0.2.1": false} {
		for _, allowed := range []bool{false, true} {
			_, err := tlsFor(&net.TCPAddr{IP: net.ParseIP(ip)}, nodeOptions{allowPlainHTTP: allowed})
			if (err == nil) != (loopback || allowed) {
				t.Errorf("on %q, with --allow-plain-http=%v: %v", ip, allowed, err)
			}
		}
	}
}
