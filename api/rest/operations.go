package rest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/weir-engine/weir/api/auth"
	"github.com/weir-engine/weir/dispatcher"
	"github.com/weir-engine/weir/engine"
	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/problem"
)

// MessageIDHeader names the message that a reply answers.
const MessageIDHeader = "Weir-Message-Id"

const (
	messageBytesMax = 16 << 20
	waitDefault     = 30 * time.Second
	waitSecondsMax  = 300
)

// emptyJSON is a message with nothing in it.
const emptyJSON = "{}"

// Shared by all answers, so that setting a Content-Type allocates nothing.
var contentTypes = [...][]string{formatJSON: {mediaJSON}, formatXML: {mediaXML + "; charset=utf-8"}}

// Accepted answers a one-way message, once it is committed.
type Accepted struct {
	MessageID string `json:"messageId"`
}

// ReplyFault is a fault that a process gave in place of a reply.
type ReplyFault struct {
	Name      string          `json:"name"`
	Namespace string          `json:"namespace,omitempty"`
	Data      json.RawMessage `json:"data,omitempty" doc:"In the reply's format, XML as a string. Data with named parts is an object of those."`
}

// addOperationRoute does without huma's reflection: every message comes this way.
func (s *server) addOperationRoute() {
	r := route{
		id: "invoke", pattern: "POST /domains/{domain}/processes/{process}/operations/{operation}",
		summary: "Send a message", need: auth.Invoke, takes: []string{mediaJSON, mediaXML}, gives: []string{mediaJSON, mediaXML},
	}
	op, text := r.operation(), &huma.Schema{Type: huma.TypeString}
	op.RequestBody.Required = false
	op.Parameters = []*huma.Param{
		{In: "path", Name: "domain", Required: true, Schema: text},
		{In: "path", Name: "process", Required: true, Schema: text},
		{In: "path", Name: "operation", Required: true, Schema: text},
		{In: "query", Name: "partnerLink", Schema: text, Description: "Picks between links that share the operation's name"},
		{In: "header", Name: "Idempotency-Key", Schema: text, Description: "For 24 hours a repeat gets the first answer, and starts nothing"},
		{In: "header", Name: "Prefer", Schema: text, Description: "wait=SECONDS, for a reply: 30 by default, at most 300"},
	}
	op.Responses["200"].Description = "The reply"
	op.Responses["202"] = s.response("A one-way message is committed", mediaJSON, reflect.TypeFor[Accepted]())
	op.Responses["500"] = s.response("A fault", mediaProblem, reflect.TypeFor[Problem]())
	op.Responses["504"] = s.response("The message is committed, and no reply came in time", mediaProblem, reflect.TypeFor[Problem]())
	s.addPlain(&op, s.guard(r.need, &op, func(c *gin.Context) {
		if err := s.invoke(c); err != nil {
			fail(c, err)
		}
	}))
}

func (s *server) invoke(c *gin.Context) error {
	wait, err := preferredWait(c.Request.Header["Prefer"])
	if err != nil {
		return err
	}
	body, err := readBody(c.Request, messageBytesMax)
	if err != nil {
		return err
	}
	sent, charset := contentType(c.Request)
	if sent != formatJSON && sent != formatXML {
		if len(body) > 0 {
			return unsupported(c.Request, "application/json or application/xml (text/xml, +json and +xml types do too)")
		}
		sent = formatJSON
	}
	request := dispatcher.Request{
		Domain: c.Param("domain"), Process: c.Param("process"), Operation: c.Param("operation"),
		JSON: sent == formatJSON, IdempotencyKey: c.GetHeader("Idempotency-Key"), Wait: wait,
		Decode: func(op *model.Operation) (*engine.Message, error) { return decode(body, sent, charset, op.Name) },
	}
	if c.Request.URL.RawQuery != "" {
		request.PartnerLink = c.Query("partnerLink")
	}
	receipt, err := s.Dispatcher.Accept(c.Request.Context(), request)
	if err != nil {
		return err
	}
	id := receipt.MessageID.String()
	if !receipt.Operation.Replies {
		answer(c, http.StatusAccepted, formatJSON, []byte(`{"messageId":"`+id+"\"}\n"))
		return nil
	}
	c.Header(MessageIDHeader, id)
	wanted := negotiate(c.GetHeader("Accept"), sent)
	if refusal := unanswered(receipt.Reply, wanted, id, wait); refusal != nil {
		refusal.MessageID = id
		return refusal
	}
	answer(c, http.StatusOK, wanted, replyBody(receipt, wanted))
	return nil
}

func answer(c *gin.Context, status int, as format, body []byte) {
	c.Writer.Header()["Content-Type"] = contentTypes[as]
	c.Writer.WriteHeader(status)
	_, _ = c.Writer.Write(body) // fails only if the caller has gone
}

// preferredWait reads RFC 7240's wait. Other preferences are only that, and may be ignored.
func preferredWait(headers []string) (time.Duration, error) {
	for _, header := range headers {
		for preference := range strings.FieldsFuncSeq(header, func(r rune) bool { return r == ',' || r == ';' }) {
			name, value, _ := strings.Cut(preference, "=")
			if !strings.EqualFold(strings.TrimSpace(name), "wait") {
				continue
			}
			seconds, err := strconv.ParseUint(strings.Trim(value, " \t\""), 10, 64)
			if err != nil {
				return 0, problem.New(problem.Malformed, "bad_parameter", "Prefer has wait=%.40s; give whole seconds, as in wait=60", value)
			}
			return time.Duration(min(seconds, waitSecondsMax)) * time.Second, nil
		}
	}
	return waitDefault, nil
}

func decode(body []byte, as format, charset, operation string) (*engine.Message, error) {
	var doc *xmldoc.Doc
	var err error
	switch {
	case len(body) == 0 && as == formatJSON:
		doc, err = xmldoc.FromJSON([]byte(emptyJSON), "", operation)
	case len(body) == 0:
		doc = emptyRoot(operation)
	case as == formatJSON:
		doc, err = xmldoc.FromJSON(body, charset, operation)
	default:
		doc, err = xmldoc.Parse(body, charset)
	}
	if err != nil {
		return nil, malformed(as, err)
	}
	return &engine.Message{Parts: []engine.Part{{Doc: doc}}}, nil
}

func emptyRoot(name string) *xmldoc.Doc {
	return xmldoc.Adopt(xmldoc.NewElement(xmldoc.Name{Local: xmldoc.KeyToName(name)}))
}

func render(doc *xmldoc.Doc, as format) []byte {
	if as == formatJSON {
		return xmldoc.ToJSON(doc.Root())
	}
	return doc.Unmarked()
}

func replyBody(receipt dispatcher.Receipt, as format) []byte {
	if message := receipt.Reply.Message; message != nil && len(message.Parts) > 0 {
		return render(message.Parts[0].Doc, as)
	}
	if as == formatJSON {
		return []byte(emptyJSON)
	}
	return emptyRoot(receipt.Operation.Name + "Response").Bytes()
}

// unanswered is nil if the process replied.
func unanswered(reply *engine.Reply, as format, id string, waited time.Duration) *Problem {
	if reply == nil {
		return newProblem(http.StatusGatewayTimeout, "reply_timeout",
			"the message is stored, but no reply came within %s; GET %s/messages/%s has it when it comes", waited, Prefix, id)
	}
	fault := reply.Fault
	if fault == nil {
		return nil
	}
	refusal := newProblem(http.StatusInternalServerError, "process_fault", "fault %s: %s",
		fault.Name.Local, cmp.Or(fault.Detail, "its instance's audit trail shows where"))
	refusal.Fault = &ReplyFault{Name: fault.Name.Local, Namespace: fault.Name.Space, Data: faultData(fault.Data, as)}
	return refusal
}

func faultData(data *engine.Message, as format) json.RawMessage {
	if data == nil {
		return nil
	}
	parts := map[string]any{}
	for _, part := range data.Parts {
		if text := render(part.Doc, as); as == formatJSON {
			parts[part.Name] = json.RawMessage(text)
		} else {
			parts[part.Name] = string(text)
		}
	}
	whole, unnamed := parts[""]
	if !unnamed {
		whole = parts
	}
	var encoded bytes.Buffer
	_ = huma.DefaultJSONFormat.Marshal(&encoded, whole) // strings and valid JSON always encode
	return encoded.Bytes()
}
