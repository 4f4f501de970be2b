// Package transport is the HTTP exchange under the adapters that use HTTP.
package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/weir-engine/weir/engine"
)

const (
	// AnswerBytesMax is the largest answer that a partner may give.
	AnswerBytesMax = 16 << 20
	// excerptMax is how much of a refusal's body goes into the fault.
	excerptMax = 2000
	// idlePerHost is above the usual budget, or a busy node would open a connection for each call.
	idlePerHost = 1024
)

// Client sends requests to partners.
type Client struct{ http http.Client }

// New makes a client that follows no redirects: a call goes only where it was configured to.
func New() *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, idlePerHost
	return &Client{http: http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Request is one call.
type Request struct {
	Method, URL    string
	Body           []byte
	Header         http.Header
	Configured     map[string]string // the endpoint's headers, which override Header
	IdempotencyKey string
}

// Answer is whatever the partner said, with any status.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
	Target string // what was called, for people
}

// Do sends the request and reads the whole answer. No answer is a remoteFault.
func (c *Client) Do(ctx context.Context, request Request) (Answer, *engine.Fault) {
	req, err := http.NewRequestWithContext(ctx, request.Method, request.URL, bytes.NewReader(request.Body))
	if err != nil {
		return Answer{}, engine.BindingFault("", "the partner's address cannot be used", withoutURL(err).Error())
	}
	req.Header = request.Header
	req.Header["User-Agent"] = []string{"weir"}
	if request.IdempotencyKey != "" {
		req.Header["Idempotency-Key"] = []string{request.IdempotencyKey}
	}
	for name, value := range request.Configured {
		req.Header.Set(name, value)
	}
	// Without the user and the query, either of which may hold a credential.
	answer := Answer{Target: req.Method + " " + req.URL.Scheme + "://" + req.URL.Host + req.URL.EscapedPath()}

	resp, err := c.http.Do(req)
	if err != nil {
		return answer, answer.silence(err)
	}
	defer resp.Body.Close()
	answer.Status, answer.Header = resp.StatusCode, resp.Header
	// After a 101 the body is the bare connection, which no time-out reaches.
	if resp.ContentLength <= AnswerBytesMax && resp.StatusCode != http.StatusSwitchingProtocols {
		if answer.Body, err = io.ReadAll(io.LimitReader(resp.Body, AnswerBytesMax+1)); err != nil {
			return answer, answer.silence(err)
		}
	}
	if max(resp.ContentLength, int64(len(answer.Body))) > AnswerBytesMax {
		return answer, answer.Unreadable(fmt.Errorf("it is over the limit of %d MB", AnswerBytesMax>>20))
	}
	return answer, nil
}

func (a Answer) silence(err error) *engine.Fault {
	if errors.Is(err, context.DeadlineExceeded) {
		return engine.RemoteFault("", a.Target+" timed out", "there was no whole answer within the partner link's timeout")
	}
	cause := withoutURL(err).Error()
	return engine.RemoteFault("", a.Target+" failed: "+cause, cause)
}

func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

// ContentType is the answer's media type, and its charset if it names one.
func (a Answer) ContentType() (mediaType, charset string) {
	mediaType, parameters, _ := mime.ParseMediaType(a.Header.Get("Content-Type"))
	return mediaType, parameters["charset"]
}

// Refusal is the fault that the status means, or nil for a 2xx. It is a remoteFault if the same
// call might succeed later, and otherwise a bindingFault.
func (a Answer) Refusal() *engine.Fault {
	if a.Status/100 == 2 {
		return nil
	}
	fault := engine.BindingFault
	if a.Status >= 500 || a.Status == http.StatusRequestTimeout || a.Status == http.StatusTooManyRequests {
		fault = engine.RemoteFault
	}
	summary := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", a.Target, a.Status, http.StatusText(a.Status)))
	return fault(strconv.Itoa(a.Status), summary, strings.ToValidUTF8(string(a.Body[:min(len(a.Body), excerptMax)]), ""))
}

// Unreadable is the fault for an answer that came, and cannot be used.
func (a Answer) Unreadable(cause error) *engine.Fault {
	return engine.BindingFault(strconv.Itoa(a.Status), fmt.Sprintf("the answer to %s cannot be read: %v", a.Target, cause), cause.Error())
}
