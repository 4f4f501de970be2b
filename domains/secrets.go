package domains

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

const secretOpening = "${secret:"

var (
	// A name has no two marks together, so it is no path, and can be told from a domain's in a variable.
	secretReference = regexp.MustCompile(`\$\{secret:([A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*)\}`)
	secretAttempt   = regexp.MustCompile(`(?i)\$\{\s*secrets?\b`)
	pastOrigin      = regexp.MustCompile(`^[^/?#]*//[^/?#]+[/?][^#]*$`)
)

// NamesSecret reports whether a setting's text has a ${secret:NAME}.
func NamesSecret(text string) bool { return strings.Contains(text, secretOpening) }

// ExpandSecrets replaces each ${secret:NAME} with its value, which is not searched for more.
func ExpandSecrets(text string, value func(name string) string) string {
	if !NamesSecret(text) {
		return text
	}
	return secretReference.ReplaceAllStringFunc(text, func(reference string) string {
		return value(reference[len(secretOpening) : len(reference)-1])
	})
}

// textWithSecrets is text for a setting that may name secrets.
func (s setting) textWithSecrets() (string, bool) {
	text, ok := s.text()
	if secretAttempt.MatchString(secretReference.ReplaceAllString(text, " ")) {
		s.report("bad_secret", "%s names a secret wrongly; write ${secret:NAME}, where NAME is letters and digits with single '-', '_' or '.' between them", s.key)
		return text, false
	}
	return text, ok
}

// NamesSecret reports whether a call to the endpoint needs a secret.
func (e *Endpoint) NamesSecret() bool { return NamesSecret(e.URL) || e.secretKeptBy(Partner{}) != "" }

// secretKeptBy is one of the endpoint's credentials that names a secret and that p does not replace, or "".
func (e *Endpoint) secretKeptBy(p Partner) (kept string) {
	if t := e.UsernameToken; t != nil && p.UsernameToken == nil && (NamesSecret(t.Username) || NamesSecret(t.Password)) {
		return "usernameToken"
	}
	for name, value := range e.Headers {
		if _, replaced := p.Headers[name]; !replaced && NamesSecret(value) {
			kept = min(cmp.Or(kept, name), name)
		}
	}
	return kept
}

// SecretScope says whether the endpoint may have the node's own secrets as well as its domain's:
// only if nobody who is confined to some domains chose the secrets or where they go. It is an
// error if a bundle's secret would go to an origin that the bundle did not mean it for.
func (e *Endpoint) SecretScope(version *Version) (nodeWide bool, err error) {
	if e.moved {
		return false, fmt.Errorf("the bundle's %s has a secret for another origin than the url in weir.yaml; set %[1]s beside that url too, and retry", e.bundleSecret)
	}
	return version.reach == nil || e.ByAdmin && e.bundleSecret == "", nil
}
