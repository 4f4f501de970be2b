package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// dialEachFor is the time that one of a name's addresses gets when there is another to try.
const dialEachFor = 3 * time.Second

var errForbidden = errors.New("an address from a message may lead there only if its origin is allowed by that number, or as localhost")

// A network is how hosts are found and reached.
type network struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	proxy  func(*http.Request) (*url.URL, error)
}

// speltOut reports whether a host says where it leads, so that whoever allowed its origin knew.
func speltOut(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || strings.EqualFold(host, "localhost")
}

// resolve refuses a name that leads to this machine, its link, or many hosts at once.
func (n network) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	addresses, err := n.lookup(ctx, "ip", host)
	for _, address := range addresses {
		if address = address.Unmap(); !address.IsGlobalUnicast() { // private addresses count as global
			return nil, fmt.Errorf("%s resolves to %s, and %w", host, address, errForbidden)
		}
	}
	return addresses, err
}

// guardedDial connects to the very addresses that it checked, so a second lookup cannot change them.
func (n network) guardedDial(ctx context.Context, kind, hostPort string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil || speltOut(host) {
		return n.dial(ctx, kind, hostPort)
	}
	addresses, err := n.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	last := len(addresses) - 1
	for _, address := range addresses[:last] {
		ctx, cancel := context.WithTimeout(ctx, dialEachFor)
		conn, err := n.dial(ctx, kind, net.JoinHostPort(address.Unmap().String(), port))
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	return n.dial(ctx, kind, net.JoinHostPort(addresses[last].Unmap().String(), port))
}

// guardedProxy checks a name before a proxy is given it, since only the proxy is dialled then.
// A name that this node cannot resolve is left to the proxy.
func (n network) guardedProxy(req *http.Request) (*url.URL, error) {
	proxy, err := n.proxy(req)
	if host := req.URL.Hostname(); proxy != nil && !speltOut(host) {
		if _, err := n.resolve(req.Context(), host); errors.Is(err, errForbidden) {
			return nil, err
		}
	}
	return proxy, err
}
