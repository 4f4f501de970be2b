package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/xmldoc"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func post(url string) Request {
	return Request{Method: http.MethodPost, URL: url, Header: http.Header{}, Body: []byte("x"), IdempotencyKey: "key"}
}

func wantFault(t *testing.T, got *engine.Fault, name xmldoc.Name, says string) {
	t.Helper()
	if got == nil || got.Name != name || !strings.Contains(got.Detail, says) {
		t.Errorf("got %v, want a %s that says %q", got, name.Local, says)
	}
}

func TestStatusesAndRedirects(t *testing.T) {
	t.Parallel()
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.Header().Set("Location", elsewhere.URL)
		w.WriteHeader(status)
	})
	binding, remote := model.BindingFault, model.RemoteFault
	for status, name := range map[int]xmldoc.Name{
		200: {}, 204: {}, 302: binding, 307: binding, 400: binding, 404: binding, 408: remote, 429: remote, 500: remote, 503: remote, 504: remote,
	} {
		answer, fault := New().Do(t.Context(), post(server.URL+"/"+strconv.Itoa(status)+"?key=private"))
		if fault != nil || answer.Unknown != (status == 504) || strings.Contains(answer.Target, "private") {
			t.Errorf("%d: got %+v, %v", status, answer, fault)
		}
		if refusal := answer.Refusal(); refusal != nil || name.Local != "" {
			wantFault(t, refusal, name, "answered "+strconv.Itoa(status))
		}
	}
}

func TestAnswersHaveALimit(t *testing.T) {
	t.Parallel()
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.Path[1:])
		if r.URL.RawQuery == "declared" {
			w.Header().Set("Content-Length", r.URL.Path[1:])
		}
		_, _ = w.Write(make([]byte, size)) // the client may hang up
	})
	for _, query := range []string{"?declared", "?chunked"} {
		if answer, fault := New().Do(t.Context(), post(server.URL+"/"+strconv.Itoa(AnswerBytesMax)+query)); fault != nil || len(answer.Body) != AnswerBytesMax {
			t.Errorf("%s: got %d bytes, %v", query, len(answer.Body), fault)
		}
		_, fault := New().Do(t.Context(), post(server.URL+"/"+strconv.Itoa(AnswerBytesMax+1)+query))
		wantFault(t, fault, model.BindingFault, "over the limit of 16 MB")
	}
}

func TestTimeOutIsUnknown(t *testing.T) {
	t.Parallel()
	for _, path := range []string{"/silent", "/half"} {
		var arrived atomic.Bool
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body) // so that the server notices the client leave
			arrived.Store(true)
			if path == "/half" {
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		})
		for limit := 50 * time.Millisecond; !arrived.Load(); limit *= 2 {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			answer, fault := New().Do(ctx, post(server.URL+path))
			wantFault(t, fault, model.RemoteFault, "timed out")
			if arrived.Load() && !answer.Unknown {
				t.Errorf("%s: the partner had the request, and the outcome counts as known", path)
			}
			cancel()
		}
	}
}

func TestWhatNeverLeftIsKnown(t *testing.T) {
	t.Parallel()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	refusing := newClient(network{dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("refused") }})
	for says, client := range map[string]*Client{"certificate": New(), "refused": refusing} {
		answer, fault := client.Do(t.Context(), post(untrusted.URL))
		if wantFault(t, fault, model.RemoteFault, says); answer.Unknown {
			t.Errorf("%s: the outcome counts as unknown", says)
		}
	}
}

func TestOnceIsNeverResent(t *testing.T) {
	t.Parallel()
	for _, secure := range []bool{false, true} {
		var acted atomic.Int32
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/act" {
				acted.Add(1)
				panic(http.ErrAbortHandler)
			}
		}))
		t.Cleanup(server.Close)
		client := New()
		if server.EnableHTTP2 = secure; secure {
			server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
			server.StartTLS()
			for _, transport := range client.transports {
				transport.TLSClientConfig.RootCAs = server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
			}
		} else {
			server.Start()
		}
		call := func(path string, body []byte) (Answer, *engine.Fault) {
			request := post(server.URL + path)
			request.Once, request.Body = true, body
			return client.Do(t.Context(), request)
		}
		for _, body := range [][]byte{nil, []byte("x")} {
			for range 2 { // the second follows a connection that the server has dropped
				server.CloseClientConnections()
				if _, fault := call("/warm", body); fault != nil {
					t.Fatal(fault)
				}
			}
			answer, fault := call("/act", body)
			if times := acted.Swap(0); times != 1 || fault == nil || !answer.Unknown {
				t.Errorf("TLS %t, body %q: sent %d times, with %+v, %v", secure, body, times, answer, fault)
			}
		}
	}
}
