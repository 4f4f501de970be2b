package rest_test

import "testing"

const shopQueue = "/api/v1/domains/default/queues/Shop"

func TestAQueueFromMakingToDeletion(t *testing.T) {
	n := newNode(t)
	n.get(shopQueue).is(404)
	n.get("/api/v1/domains/none/queues").is(404, "unknown_domain")
	n.call("PUT "+shopQueue, `{"maxQueud":3}`, asJSON).is(422)
	n.call("PUT "+shopQueue, `{"maxQueued":3}`, asJSON).is(200, `"maxConcurrent":15`, `"status":"active"`, `"processes":["Shop"]`)
	for _, path := range []string{shopQueue, "/api/v1/domains/default/queues/SystemDefault"} {
		shown := n.get(path).is(200).body
		n.call("PUT "+path, shown, asJSON).is(200, shown)
	}

	n.call("POST "+shopQueue+"/suspend", "").is(200, `"status":"suspended"`)
	var held []string
	for _, id := range []string{"1", "2", "3"} {
		held = append(held, n.call("POST "+operations+"open", `{"id":`+id+`}`, asJSON).is(202).text("messageId"))
	}
	if full := n.call("POST "+operations+"open", `{"id":4}`, asJSON).is(429, "queue_full"); full.header.Get("Retry-After") == "" {
		t.Error("a 429 has no Retry-After")
	}
	n.get("/api/v1/domains/default/queues").is(200, `"queued":3`, `"consumed":3,"rejected":1`, "SystemDefault")
	n.get("/api/v1/recovery?reason=queue-suspended").is(200, held...)
	n.get("/metrics").is(200, `weir_queue_queued{domain="default",queue="Shop"} 3`, `weir_recovery_items{domain="default",reason="queue-suspended"} 3`)

	n.call("POST /api/v1/recovery/"+held[0]+"/recover", "").is(200)
	n.await("/api/v1/messages/"+held[0], `"state":"handled"`)
	n.call("POST "+shopQueue+"/purge", `{"note":"a bad batch"}`, asJSON).is(200, `"purged":2`)
	n.get("/api/v1/messages/"+held[1]).is(200, `"state":"aborted"`, "a bad batch")
	n.get("/api/v1/operator-log").is(200, "aborted 2 messages")
	n.call("POST "+shopQueue+"/reset-statistics", "").is(200, `"consumed":0,"rejected":0`)

	n.await(shopQueue, `"executing":0`)
	n.call("DELETE "+shopQueue, "").is(204)
	n.get(shopQueue).is(404)
}

func TestABlockedMessageNamesItsPredecessor(t *testing.T) {
	n := newNode(t)
	n.call("PUT "+shopQueue, `{"ordered":true}`, asJSON).is(200)
	send := func(id string) string {
		return n.call("POST "+operations+"open", `{"id":`+id+`}`, asJSON, "Weir-Order-Key: k").is(202).text("messageId")
	}
	first, second := send("1"), send("2")
	instance := n.await("/api/v1/messages/"+first, `"state":"handled"`).text("instanceId")
	n.get("/api/v1/messages/"+second).is(200, `"state":"scheduled"`)
	n.get("/api/v1/recovery?olderThan=0s&reason=blocked-by-predecessor").is(200, second, first, instance)
	n.call("POST /api/v1/recovery/"+second+"/recover", "").is(200)
	n.await("/api/v1/messages/"+second, `"state":"handled"`)
}

func TestADrainedNodeStoresAndRunsNothing(t *testing.T) {
	n := newNode(t)
	n.call("POST /api/v1/nodes/other/drain", "").is(404, "unknown_node")
	n.call("POST /api/v1/nodes/test/drain", "").is(200)
	n.get("/api/v1/nodes").is(200, `"name":"test","state":"drained"`)
	message := n.call("POST "+operations+"open", `{"id":1}`, asJSON).is(202).text("messageId")
	n.get("/api/v1/recovery?reason=no-node").is(200, message)
	n.call("POST /api/v1/recovery/"+message+"/recover", "").is(409, "no_threads")
	n.call("POST /api/v1/nodes/test/activate", "").is(200)
	n.await("/api/v1/messages/"+message, `"state":"handled"`)
}

func TestAStoppingNodeSteersCallersAwayAndRefusesNone(t *testing.T) {
	n := newNode(t)
	before := n.get("/readyz").is(200)
	close(n.stopping)
	n.get("/readyz").is(503, "node_draining")
	if after := n.call("POST "+operations+"echo", `{"id":1}`, asJSON).is(200); before.closes || !after.closes {
		t.Errorf("Connection: close is %v before and %v after", before.closes, after.closes)
	}
}
