package rest

import (
	"net/http"

	"github.com/weir-engine/weir/api/auth"
	"github.com/weir-engine/weir/recovery"
)

type issueInput struct{ Body auth.Grant }

type tokenInput struct {
	Name string `path:"name"`
}

func (s *server) addTokenRoutes() {
	add(s, route{id: "createToken", pattern: "POST /tokens", need: auth.Administer, status: http.StatusCreated,
		summary: "Make a token"}, s.createToken)
	add(s, route{id: "listTokens", pattern: "GET /tokens", need: auth.Administer,
		summary: "List the tokens, without their secrets"}, s.listTokens)
	addRaw(s, route{id: "revokeToken", pattern: "DELETE /tokens/{name}", need: auth.Administer,
		summary: "Revoke a token"}, s.revokeToken)
}

func (s *server) createToken(c call, in *issueInput) (auth.Issued, error) {
	c.gin.Header("Cache-Control", "no-store")
	return s.Auth.Issue(c, in.Body)
}

func (s *server) listTokens(c call, in *PageQuery) (recovery.Page[auth.Token], error) {
	tokens, err := s.Auth.Tokens(c)
	return pageOf(tokens, *in, func(t auth.Token) string { return t.Name }), err
}

func (s *server) revokeToken(c call, in *tokenInput) (*struct{}, error) {
	return nil, s.Auth.Revoke(c, in.Name)
}
