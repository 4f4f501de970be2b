package domains

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAlertSettings(t *testing.T) {
	t.Parallel()
	settings := parse(t, `alerts:
  webhooks: {chat: {url: "https://chat.example.com/private/${secret:chat}", headers: {x-key: private}}}
  smtp: {host: mail.example.com, tls: implicit, user: weir, password: "private\t1", from: Weir <weir@example.com>}
  to: [ops@example.com]
`)
	equal(t, settings.Alerts.SMTP.Port, 465)
	equal(t, settings.Alerts.Window, Duration(5*time.Minute))
	written, err := settings.YAML()
	must(t, err)
	equal(t, parse(t, string(written)), settings)
	shown := fmt.Sprint(difference(parse(t, ""), settings))
	if strings.Contains(shown, "private") || !strings.Contains(shown, "alerts.webhooks.chat.url: (none) -> (hidden)") {
		t.Errorf("the difference is %s", shown)
	}

	_, err = ParseSettings("w", []byte(`recovery: {maxAttempts: 0}
alerts:
  window: 0s
  webhooks:
    none: {}
    host: {url: "https://${secret:host}/x"}
    suffix: {url: "https://example.com${secret:rest}"}
    path: {url: "https://example.com/${secret:../other/key}"}
    open: {url: "https://example.com", headers: {X-Key: "${secret:key"}}
  smtp:
    host: mail.example.com:25
    tls: maybe
    user: weir
  to: [ops]
`))
	equal(t, places(refusal(t, err, "invalid_settings")), []string{
		"w:1 bad_value", "w:3 bad_value", "w:5 bad_value", "w:6 bad_secret", "w:7 bad_secret", "w:8 bad_secret", "w:9 bad_secret",
		"w:10 bad_value", "w:10 bad_value", "w:11 bad_value", "w:12 bad_value", "w:14 bad_value",
	})
}

func TestWhoMayUseWhichSecret(t *testing.T) {
	t.Parallel()
	const here, there = "https://here.example.com", "https://there.example.com"
	secret := map[string]string{"X-Key": "${secret:key}"}
	for name, c := range map[string]struct {
		bundle, admin     Partner
		reach             []string
		nodeWide, refused bool
	}{
		"deployed by a token for all domains":    {bundle: Partner{URL: here, Headers: secret}, nodeWide: true},
		"deployed by a confined token":           {bundle: Partner{URL: here, Headers: secret}, reach: []string{"a"}},
		"the admin's secret, the bundle's url":   {bundle: Partner{URL: here}, admin: Partner{Headers: secret}, reach: []string{"a"}},
		"the bundle's secret, the admin's url":   {bundle: Partner{Headers: secret}, admin: Partner{URL: here}, reach: []string{"a"}},
		"moved within its origin":                {bundle: Partner{URL: here, Headers: secret}, admin: Partner{URL: here + "/v2"}, nodeWide: true},
		"moved to another origin":                {bundle: Partner{URL: here, Headers: secret}, admin: Partner{URL: there}, refused: true},
		"moved, with the secret named once more": {Partner{URL: here, Headers: secret}, Partner{URL: there, Headers: secret}, []string{"a"}, true, false},
	} {
		endpoint := Endpoint{ByAdmin: c.admin.addressed()}
		endpoint.override(c.bundle)
		endpoint.override(c.admin)
		if nodeWide, err := endpoint.SecretScope(&Version{reach: c.reach}); nodeWide != c.nodeWide || (err != nil) != c.refused {
			t.Errorf("%s: got %t, %v", name, nodeWide, err)
		}
	}
}
