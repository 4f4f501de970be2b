package transport

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
)

// A fakeNetwork resolves every name alike, and leads every dial to one server of the test's.
type fakeNetwork struct {
	client *Client
	dialed []string
}

func newFakeNetwork(t *testing.T, addresses string, proxy *url.URL) *fakeNetwork {
	server := serve(t, func(http.ResponseWriter, *http.Request) {})
	f := &fakeNetwork{}
	f.client = newClient(network{
		proxy: http.ProxyURL(proxy),
		lookup: func(context.Context, string, string) (found []netip.Addr, _ error) {
			for address := range strings.FieldsSeq(addresses) {
				found = append(found, netip.MustParseAddr(address))
			}
			return found, nil
		},
		dial: func(_ context.Context, kind, address string) (net.Conn, error) {
			if f.dialed = append(f.dialed, address); strings.HasPrefix(address, "192.0.2.99:") {
				return nil, errors.New("refused")
			}
			return net.Dial(kind, server.Listener.Addr().String())
		},
	})
	return f
}

func (f *fakeNetwork) call(t *testing.T, host string, guarded bool) *engine.Fault {
	request := post("http://" + host)
	request.Guarded = guarded
	_, fault := f.client.Do(t.Context(), request)
	return fault
}

func TestGuardRefusesNamesThatLeadInwards(t *testing.T) {
	t.Parallel()
	for _, proxy := range []*url.URL{nil, {Scheme: "http", Host: "192.0.2.8:3128"}} {
		for _, addresses := range []string{
			"127.0.0.1", "127.8.8.8", "::1", "::ffff:127.0.0.1", "169.254.1.1", "fe80::1", "0.0.0.0", "::", "224.0.0.1", "ff02::1", "192.0.2.1 127.0.0.1",
		} {
			f := newFakeNetwork(t, addresses, proxy)
			if fault := f.call(t, "partner.test", false); fault != nil { // leaves a connection that must not be shared
				t.Fatal(fault)
			}
			wantFault(t, f.call(t, "partner.test", true), model.BindingFault, "partner.test resolves to")
			if len(f.dialed) != 1 {
				t.Errorf("%s: dialled %v", addresses, f.dialed)
			}
		}
	}
}

func TestGuardDialsWhatItChecked(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		host, addresses string
		dialed          []string
	}{
		{"partner.test", "10.1.2.3", []string{"10.1.2.3:80"}},
		{"partner.test:81", "192.0.2.99 2001:db8::1", []string{"192.0.2.99:81", "[2001:db8::1]:81"}},
		{"localhost:81", "127.0.0.1", []string{"localhost:81"}},
		{"[::1]:81", "::1", []string{"[::1]:81"}},
	} {
		f := newFakeNetwork(t, c.addresses, nil)
		if fault := f.call(t, c.host, true); fault != nil || !slices.Equal(f.dialed, c.dialed) {
			t.Errorf("%s: dialled %v, with %v", c.host, f.dialed, fault)
		}
	}
}
