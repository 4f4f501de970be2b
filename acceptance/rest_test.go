package acceptance

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var httpClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: patience}

// A response has status 0, and the error as its body, if there was no answer.
type response struct {
	status int
	body   string
	header http.Header
}

// call sends a request under /api/v1. A body is JSON or XML by its first character; headers are
// names and values in turn.
func (n *node) call(method, path, body string, headers ...string) response {
	return send(method, n.url+"/api/v1"+path, body, headers...)
}

func send(method, url, body string, headers ...string) response {
	req, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return response{body: err.Error()}
	}
	req.GetBody = nil // or net/http may send it twice
	req.Header.Set("Authorization", "Bearer "+token)
	if strings.HasPrefix(body, "<") {
		req.Header.Set("Content-Type", "application/xml")
	} else if body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		return response{body: err.Error()}
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		return response{body: err.Error()}
	}
	return response{resp.StatusCode, string(text), resp.Header}
}

// expect fails the test unless the response has the status, and each of the texts in its body.
func (r response) expect(t *testing.T, status int, texts ...string) response {
	t.Helper()
	if r.status != status {
		t.Fatalf("got status %d, want %d: %s", r.status, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(r.body, text) {
			t.Fatalf("want %q in: %s", text, r.body)
		}
	}
	return r
}

func decode[T any](t *testing.T, r response) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		t.Fatalf("%v in: %s", err, r.body)
	}
	return value
}

func get[T any](n *node, path string) T {
	n.t.Helper()
	return decode[T](n.t, n.call("GET", path, "").expect(n.t, 200))
}

type list[T any] struct {
	Items []T
	Next  string
}

type item struct {
	ID, Kind, Domain, Process, MessageID, InstanceID, Reason, Detail, Payload string
	Actions                                                                   []string
}

type message struct{ ID, State, InstanceID string }

func (n *node) deploy(domain, name, source string) {
	n.t.Helper()
	n.call("POST", "/domains/"+domain+"/deployments?name="+name, source).expect(n.t, 201)
}

// invoke sends a message to target, which is domain/process/operation.
func (n *node) invoke(target, body string, headers ...string) response {
	parts := strings.Split(target, "/")
	return n.call("POST", fmt.Sprintf("/domains/%s/processes/%s/operations/%s", parts[0], parts[1], parts[2]), body, headers...)
}

// accept sends a one-way message, and returns its id.
func (n *node) accept(target, body string) string {
	n.t.Helper()
	return decode[struct{ MessageID string }](n.t, n.invoke(target, body).expect(n.t, 202)).MessageID
}

// flood sends one-way messages with the ids from 1 to count.
func (n *node) flood(target string, count int) {
	n.t.Helper()
	inParallel(count, func(id int) {
		if r := n.invoke(target, withID(id)); r.status != 202 {
			n.t.Errorf("message %d got %d: %s", id, r.status, r.body)
		}
	})
}

func inParallel(count int, work func(id int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(count, 32) {
		wg.Go(func() {
			for id := int(next.Add(1)); id <= count; id = int(next.Add(1)) {
				work(id)
			}
		})
	}
	wg.Wait()
}

func withID(id int) string { return fmt.Sprintf("<m><id>%d</id></m>", id) }

func (n *node) count(filter string) int {
	n.t.Helper()
	return get[struct{ Count int }](n, "/instances/count?"+filter).Count
}

func (n *node) awaitCount(filter string, count int) {
	n.t.Helper()
	eventually(n.t, fmt.Sprintf("%d instances with %s", count, filter), func() bool { return n.count(filter) >= count })
	want(n.t, "instances with "+filter, n.count(filter), count)
}

// stuck lists the recovery items that match the filter, however young.
func (n *node) stuck(filter string) []item {
	n.t.Helper()
	return get[list[item]](n, "/recovery?olderThan=0s&limit=1000&"+filter).Items
}

func (n *node) awaitStuck(filter string, count int) (items []item) {
	n.t.Helper()
	eventually(n.t, fmt.Sprintf("%d items with %s", count, filter), func() bool {
		items = n.stuck(filter)
		return len(items) == count
	})
	return items
}

func (n *node) message(id string) message {
	n.t.Helper()
	return get[message](n, "/messages/"+id)
}
