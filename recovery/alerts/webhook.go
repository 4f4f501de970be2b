package alerts

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/weir-engine/weir/adapters"
	"github.com/weir-engine/weir/adapters/transport"
	"github.com/weir-engine/weir/domains"
)

// chatMarkup is what chat services would read as a link or a mention in "text".
var chatMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func post(ctx context.Context, client *transport.Client, webhook domains.Webhook, secrets *adapters.Revealer, n notice) error {
	if webhook.URL == "" {
		return errRemoved
	}
	n.Text = chatMarkup.Replace(n.Text)
	body, err := json.Marshal(n)
	request := transport.Request{
		Method: http.MethodPost, URL: secrets.URL(webhook.URL), Body: body, IdempotencyKey: n.ID.String(),
		Header: http.Header{"Content-Type": {"application/json"}}, Configured: secrets.Headers(webhook.Headers),
	}
	if err := errors.Join(err, secrets.Err()); err != nil {
		return err
	}
	answer, fault := client.Do(ctx, request)
	if fault == nil {
		fault = answer.Refusal()
	}
	if fault == nil {
		return nil
	}
	// A webhook's path is often its credential.
	return errors.New("the webhook" + strings.Replace(fault.Detail, answer.Target, "", 1))
}
