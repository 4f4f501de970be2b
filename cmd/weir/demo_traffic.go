package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/weir-engine/weir/api/rest"
)

type demoOrder struct {
	ID       string `json:"id"`
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
	Price    int    `json:"price"`
}

// The demo's partners treat these goods in their own way.
const (
	skuPaymentFails = "piano"    // its first charge meets an outage
	skuNeverShips   = "umbrella" // no callback comes, so the order times out
	stockOfEach     = 10
)

// showcase runs the main job once, aloud, and leaves one of each kind of stuck work.
func (d *demo) showcase(ctx context.Context) error {
	for _, message := range []struct {
		domain, process, operation string
		body                       any
	}{
		{"default", "Hello", "greet", map[string]string{"name": "world"}},
		{"orders", "Order", "place", demoOrder{"1001", "kettle", 2, 25}},
		{"orders", "Order", "place", demoOrder{"1002", skuPaymentFails, 1, 4200}},
		{"orders", "Order", "shipped", map[string]string{"id": "404", "tracking": "T-404"}},
		{"forgotten", "Hello", "greet", map[string]string{"name": "anyone"}},
	} {
		request := invokeRequest(message.domain, message.process, message.operation, message.body)
		if message.domain == "forgotten" {
			request.Header = map[string]string{"Prefer": "wait=0"}
		}
		response, err := d.client.Do(ctx, request)
		if refusal, ok := errors.AsType[*rest.Problem](err); ok && refusal.Status == http.StatusGatewayTimeout {
			response.Body = []byte("stored, and waiting for a thread")
		} else if err != nil {
			return err
		}
		fmt.Fprintln(d.out, "Sent", message.domain+"/"+message.process, message.operation+":", cell(string(response.Body)))
	}
	return nil
}

func (d *demo) keepOrdering(ctx context.Context) {
	goods := []string{"kettle", "kettle", "lamp", "lamp", "chair", "chair", "desk", "desk", skuNeverShips, skuPaymentFails}
	for id := 1003; ; id++ {
		select {
		case <-time.After(2 * time.Second):
		case <-ctx.Done():
			return
		}
		order := demoOrder{fmt.Sprint(id), goods[rand.IntN(len(goods))], 1 + rand.IntN(stockOfEach+1), 5 + rand.IntN(95)}
		// A refusal, such as outOfStock, is part of the show, and stands in the instance's trail.
		_, _ = d.client.Do(ctx, invokeRequest("orders", "Order", "place", order))
	}
}

// startPartners serves the order sample's partners on loopback, until ctx ends.
func (d *demo) startPartners(ctx context.Context) error {
	var charged sync.Map
	mux := http.NewServeMux()
	handle := func(path string, answer func(demoOrder) (status int, body any)) {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			var order demoOrder
			_ = json.NewDecoder(r.Body).Decode(&order) // these partners take whatever fields they can read
			status, body := answer(order)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			printJSON(w, body)
		})
	}
	handle("/stock/reserve", func(o demoOrder) (int, any) {
		return http.StatusOK, map[string]bool{"reserved": o.Quantity <= stockOfEach}
	})
	handle("/stock/release", func(demoOrder) (int, any) { return http.StatusOK, nil })
	handle("/payments/refund", func(demoOrder) (int, any) { return http.StatusOK, nil })
	handle("/payments/charge", func(o demoOrder) (int, any) {
		if _, again := charged.LoadOrStore(o.ID, true); o.SKU == skuPaymentFails && !again {
			return http.StatusServiceUnavailable, "the payment service is being upgraded"
		}
		return http.StatusOK, map[string]string{"id": o.ID, "receipt": "R-" + o.ID}
	})
	handle("/shipping/dispatch", func(o demoOrder) (int, any) {
		if o.SKU != skuNeverShips {
			time.AfterFunc(time.Second+rand.N(3*time.Second), func() { d.ship(ctx, o.ID) })
		}
		return http.StatusAccepted, nil
	})

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	d.partners = "http://" + listener.Addr().String()
	server := &http.Server{Handler: mux}
	context.AfterFunc(ctx, func() { server.Close() })
	go func() { _ = server.Serve(listener) }() // it ends with ErrServerClosed
	return nil
}

func (d *demo) ship(ctx context.Context, id string) {
	_, err := d.client.Do(ctx, invokeRequest("orders", "Order", "shipped", map[string]string{"id": id, "tracking": "T-" + id}))
	if err != nil && ctx.Err() == nil {
		slog.Warn("the demo's shipping partner could not call back", "order", id, "error", err)
	}
}
