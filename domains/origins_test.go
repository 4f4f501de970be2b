package domains

import (
	"testing"

	"github.com/weir-engine/weir/engine/model"
)

func TestRedirectGoesOnlyWhereSomeoneTrustedHasNamed(t *testing.T) {
	t.Parallel()
	view := &View{Settings: parse(t, `domains: {d: {allowOrigins: ["https://*.Example.com", "http://10.0.0.7:*", "http://[::1]:81"]}}`)}
	version := &Version{Domain: "d", Model: &model.Process{Addresses: []string{"http://written.test/a"}}}
	own := Endpoint{URL: "https://own.test/v1", Headers: map[string]string{"Authorization": "x"}}
	const refused, bare, withHeaders = 0, 1, 2
	for address, want := range map[string]int{
		"https://OWN.test:443/other":         withHeaders,
		"http://own.test/v1":                 refused,
		"https://own.test:444/v1":            refused,
		"https://own.test@elsewhere.test/":   refused,
		"https://a.b.example.com/x":          bare,
		"https://example.com/":               refused,
		"https://notexample.com/":            refused,
		"https://a.example.com.other.test/":  refused,
		"https://other.test/.example.com":    refused,
		"https://other.test#.example.com":    refused,
		"http://10.0.0.7:9000/":              bare,
		"http://10.0.0.70/":                  refused,
		"http://[::1]:81/":                   bare,
		"http://written.test/another/path?q": bare,
		"file:///etc/passwd":                 refused,
		"":                                   refused,
	} {
		got := refused
		if endpoint, err := view.Redirect(version, own, address); err == nil && endpoint.URL == address {
			got = bare + len(endpoint.Headers)
		}
		if got != want {
			t.Errorf("%s: got %d, want %d", address, got, want)
		}
	}
}
