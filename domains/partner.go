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

// ownHeaders are set by Weir or by HTTP itself on every call.
var ownHeaders = []string{"Connection", "Content-Length", "Host", "Idempotency-Key", "Transfer-Encoding"}

// Partner is what deploy.yaml or weir.yaml says of one partner link. A zero field says nothing.
type Partner struct {
	URL           string            `json:"url,omitempty"`
	Process       string            `json:"process,omitempty"` // in place of URL: Name, or domain/Name
	Timeout       Duration          `json:"timeout,omitempty"`
	Headers       map[string]string `json:"headers,omitempty"` // by canonical name
	UsernameToken *UsernameToken    `json:"usernameToken,omitempty"`
}

// UsernameToken is the WS-Security credentials for a SOAP partner.
type UsernameToken struct {
	Username string `json:"username"`
	Password string `json:"password"`
	Digest   bool   `json:"digest,omitempty"`
}

// Endpoint is where and how to call a partner. What it points to is shared, and must not be changed.
type Endpoint struct {
	URL, Process  string        // at most one; neither if nothing gives an address
	ByAdmin       bool          // the address is from weir.yaml
	Timeout       time.Duration // 0 if none is set
	Headers       map[string]string
	UsernameToken *UsernameToken
}

func (e *Endpoint) override(p Partner) {
	if p.addressed() {
		e.URL, e.Process = p.URL, p.Process
	}
	e.Timeout = cmp.Or(time.Duration(p.Timeout), e.Timeout)
	e.UsernameToken = cmp.Or(p.UsernameToken, e.UsernameToken)
	if len(e.Headers) == 0 {
		e.Headers = p.Headers
	} else if len(p.Headers) > 0 {
		e.Headers = maps.Clone(e.Headers)
		maps.Copy(e.Headers, p.Headers)
	}
}

func readPartner(s setting) (p Partner) {
	s.read(fields{
		"url":           func(s setting) { p.URL = readURL(s) },
		"timeout":       func(s setting) { s.duration(&p.Timeout, Duration(time.Millisecond)) },
		"headers":       func(s setting) { p.Headers = readHeaders(s) },
		"process":       func(s setting) { p.Process = readProcessName(s) },
		"usernameToken": func(s setting) { p.UsernameToken = readUsernameToken(s) },
	}, "idempotent", "maxConcurrent", "breaker")
	if p.URL != "" && p.Process != "" {
		s.report("bad_value", "partner %s has both a url and a process; remove one", s.key)
	}
	return p
}

func (p Partner) addressed() bool { return p.URL != "" || p.Process != "" }

func readProcessName(s setting) string {
	text, ok := s.text()
	if names := strings.Split(text, "/"); ok && (len(names) > 2 || slices.Contains(names, "")) {
		s.report("bad_value", "process is %q; write a process's name, or domain/name", text)
	}
	return text
}

func readUsernameToken(s setting) *UsernameToken {
	var token UsernameToken
	s.read(fields{
		"username": func(s setting) { token.Username, _ = s.literal() },
		"password": func(s setting) { token.Password, _ = s.literal() },
		"digest":   func(s setting) { s.boolean(&token.Digest) },
	})
	if token.Username == "" {
		s.report("bad_value", "usernameToken needs a username, and usually a password")
	}
	return &token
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
