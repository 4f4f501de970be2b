package acceptance

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"sync"
	"testing"
)

type alert struct {
	ID, Kind, Text, Process, Node, InstanceID string
	Count                                     int
}

// alertsAt lists the alerts of a kind that a partner was posted, as a webhook.
func alertsAt(t *testing.T, webhook *partner, kind string) (alerts []alert) {
	t.Helper()
	for _, call := range webhook.seen() {
		var a alert
		if err := json.Unmarshal([]byte(call.body), &a); err != nil {
			t.Fatal(err)
		}
		if a.Kind == kind {
			alerts = append(alerts, a)
		}
	}
	return alerts
}

func awaitAlert(t *testing.T, webhook *partner, kind string) alert {
	t.Helper()
	eventually(t, "a "+kind+" alert", func() bool { return len(alertsAt(t, webhook, kind)) > 0 })
	return alertsAt(t, webhook, kind)[0]
}

// A mailServer takes mail for anyone but unknown@example.com.
type mailServer struct {
	port    int
	mu      sync.Mutex
	letters []letter
}

type letter struct {
	login, recipient string
	header           mail.Header
}

func newMailServer(t *testing.T) *mailServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	s := &mailServer{port: listener.Addr().(*net.TCPAddr).Port}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.converse(textproto.NewConn(conn))
		}
	}()
	return s
}

func (s *mailServer) converse(conn *textproto.Conn) {
	defer conn.Close()
	var l letter
	for answer := "220 ready"; conn.PrintfLine("%s", answer) == nil; {
		line, err := conn.ReadLine()
		if err != nil {
			return
		}
		answer = "250 ok"
		switch verb, rest, _ := strings.Cut(line, " "); verb {
		case "EHLO":
			answer = "250-hello\r\n250 AUTH PLAIN"
		case "AUTH":
			login, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(rest, "PLAIN ")) // the test compares it
			l.login, answer = string(login), "235 welcome"
		case "RCPT":
			if l.recipient = strings.Trim(rest[len("TO:"):], "<>"); l.recipient == "unknown@example.com" {
				answer = "550 unknown, " + l.login
			}
		case "DATA":
			_ = conn.PrintfLine("354 go on") // the read fails too
			data, _ := conn.ReadDotBytes()
			message, err := mail.ReadMessage(bytes.NewReader(data))
			if err != nil {
				return
			}
			l.header = message.Header
			s.mu.Lock()
			s.letters = append(s.letters, l)
			s.mu.Unlock()
		case "QUIT":
			answer = "221 bye"
		}
	}
}

func (s *mailServer) to(recipient string) []letter {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.letters), func(l letter) bool { return l.recipient != recipient })
}

func (s *mailServer) await(t *testing.T, recipient string) letter {
	t.Helper()
	eventually(t, "mail to "+recipient, func() bool { return len(s.to(recipient)) > 0 })
	return s.to(recipient)[0]
}
