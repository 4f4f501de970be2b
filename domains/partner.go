package domains

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

const partnerTimeoutDefault = 30 * time.Second

// ownHeaders are set by Weir or by HTTP itself on every call.
var ownHeaders = []string{"Connection", "Content-Length", "Host", "Idempotency-Key", "Transfer-Encoding"}

// Partner is what deploy.yaml or weir.yaml says of one partner link. A zero field says nothing.
type Partner struct {
	URL     string            `json:"url,omitempty"`
	Timeout Duration          `json:"timeout,omitempty"`
	Headers map[string]string `json:"headers,omitempty"` // by canonical name
}

// Endpoint is where and how to call a partner. Headers is shared, and must not be changed.
type Endpoint struct {
	URL     string // "" if nothing gives one
	Timeout time.Duration
	Headers map[string]string
}

func (e *Endpoint) override(p Partner) {
	e.URL = cmp.Or(p.URL, e.URL)
	e.Timeout = cmp.Or(time.Duration(p.Timeout), e.Timeout)
	if len(e.Headers) == 0 {
		e.Headers = p.Headers
	} else if len(p.Headers) > 0 {
		e.Headers = maps.Clone(e.Headers)
		maps.Copy(e.Headers, p.Headers)
	}
}

func readPartner(s setting) (p Partner) {
	s.read(fields{
		"url":     func(s setting) { p.URL = readURL(s) },
		"timeout": func(s setting) { s.duration(&p.Timeout, Duration(time.Millisecond)) },
		"headers": func(s setting) { p.Headers = readHeaders(s) },
	}, "idempotent", "maxConcurrent", "breaker", "process")
	return p
}

func readURL(s setting) string {
	text, ok := s.literal()
	if !ok {
		return ""
	}
	if u, err := url.Parse(text); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		s.report("bad_value", "url must be an http or https address, such as https://stock.example.com/v1")
	}
	return text
}

func readHeaders(s setting) map[string]string {
	headers := map[string]string{}
	for _, header := range s.members() {
		name := http.CanonicalHeaderKey(header.key)
		value, _ := header.literal()
		_, repeated := headers[name]
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			header.report("bad_value", "%q cannot name an HTTP header; use letters, digits and '-'", header.key)
		case !httpguts.ValidHeaderFieldValue(value):
			header.report("bad_value", "header %s has a line end or control character in its value; remove it", name)
		case slices.Contains(ownHeaders, name):
			header.report("bad_value", "Weir sets the header %s itself; remove it", name)
		case repeated:
			header.report("duplicate_key", "header %s is already set, in other capitals; remove one of them", name)
		}
		headers[name] = value
	}
	return headers
}

// literal is text that would be sent to a partner as it stands.
func (s setting) literal() (string, bool) {
	text, ok := s.text()
	if strings.Contains(text, "${secret:") {
		s.report("not_supported", "${secret:NAME} is not supported by this version of Weir; write the value in weir.yaml's partners")
		return "", false
	}
	return text, ok
}
