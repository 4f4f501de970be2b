package console

import (
	"bytes"
	"io"
	"net/http"
)

// inside hands requests to a handler of this process.
type inside struct{ handler http.Handler }

func (t inside) RoundTrip(request *http.Request) (*http.Response, error) {
	w := &captured{header: http.Header{}, status: http.StatusOK}
	t.handler.ServeHTTP(w, request.Clone(request.Context()))
	return &http.Response{StatusCode: w.status, Status: http.StatusText(w.status), Header: w.header, Body: io.NopCloser(&w.Buffer)}, nil
}

type captured struct {
	bytes.Buffer
	header http.Header
	status int
}

func (w *captured) Header() http.Header    { return w.header }
func (w *captured) WriteHeader(status int) { w.status = status }
