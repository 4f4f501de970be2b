package rest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/weir-engine/weir/problem"
)

// Problem is the body of every error, as RFC 9457 has it.
type Problem struct {
	Title     string            `json:"title"`
	Status    int               `json:"status"`
	Code      string            `json:"code" doc:"Stable; scripts may depend on it"`
	Detail    string            `json:"detail" doc:"The cause and the remedy"`
	Errors    []problem.Finding `json:"errors,omitempty" doc:"Everything wrong in the files that were sent"`
	MessageID string            `json:"messageId,omitempty" doc:"Set if the message was accepted"`
	Fault     *ReplyFault       `json:"fault,omitempty"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus makes Problem a huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType makes Problem a huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return mediaProblem }

func newProblem(status int, code, format string, args ...any) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

var statuses = map[problem.Kind]int{
	problem.Internal:        http.StatusInternalServerError,
	problem.Malformed:       http.StatusBadRequest,
	problem.Invalid:         http.StatusUnprocessableEntity,
	problem.Unauthenticated: http.StatusUnauthorized,
	problem.Forbidden:       http.StatusForbidden,
	problem.NotFound:        http.StatusNotFound,
	problem.Conflict:        http.StatusConflict,
	problem.TooLarge:        http.StatusRequestEntityTooLarge,
	problem.Unsupported:     http.StatusUnsupportedMediaType,
	problem.Overloaded:      http.StatusTooManyRequests,
	problem.Unavailable:     http.StatusServiceUnavailable,
}

// Explain gives an error's body, and sets the headers that go with it. What callers must not see goes to the log.
func Explain(c *gin.Context, err error) *Problem {
	if body, ok := errors.AsType[*Problem](err); ok {
		return body
	}
	known, ok := errors.AsType[*problem.Problem](err)
	switch {
	case ok:
	case errors.Is(err, context.Canceled):
		known = problem.New(problem.Unavailable, "interrupted", "the call was cut short; send it again, with the same Idempotency-Key if it had one")
	default:
		known = problem.New(problem.Internal, "internal_error", "Weir failed; the node's log has the cause")
	}
	switch known.Kind {
	case problem.Internal:
		slog.Error("a call failed", "method", c.Request.Method, "route", c.FullPath(), "error", err)
	case problem.Unauthenticated:
		c.Header("WWW-Authenticate", `Bearer realm="weir"`)
	case problem.Unavailable, problem.Overloaded:
		c.Header("Retry-After", "1")
	default:
	}
	body := newProblem(statuses[known.Kind], known.Code, "%s", known.Detail)
	body.Errors = known.Findings
	return body
}

// fail answers with an error, for handlers that huma does not run.
func fail(c *gin.Context, err error) {
	body := Explain(c, err)
	c.Header("Content-Type", mediaProblem)
	c.AbortWithStatus(body.Status)
	_ = huma.DefaultJSONFormat.Marshal(c.Writer, body) // fails only if the caller has gone
}

// fromHuma words huma's refusals of parameters and JSON bodies.
func fromHuma(status int, message string, causes ...error) huma.StatusError {
	const causesShown = 10
	var parts []string
	for _, cause := range causes[:min(len(causes), causesShown)] {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			parts = append(parts, fmt.Sprintf("%.200s: %.200s", detail.Location, detail.Message))
		}
	}
	if parts != nil {
		message = strings.Join(parts, "; ")
	}
	code := "invalid_request"
	if status == http.StatusBadRequest {
		code = "malformed_json"
	}
	return newProblem(status, code, "%s; /openapi.json describes what this route takes", message)
}
