package console

import (
	"net/http"
	"path"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/weir-engine/weir/api/auth"
	"github.com/weir-engine/weir/api/rest"
)

const signInBytesMax = 16 << 10

// LinkPath is the path that signs a browser in with a code from Sessions.Link.
func LinkPath(code string) string { return Prefix + "/sign-in?code=" + code }

type signInPage struct{ Next, Refusal string }

func (c *console) addSignIn() {
	c.routes.GET("/sign-in", func(g *gin.Context) {
		if code := g.Query("code"); code != "" {
			secret, err := c.Sessions.Redeem(g.Request.Context(), code)
			c.enter(g, secret, err, "")
			return
		}
		c.render(&visit{gin: g}, http.StatusOK, "sign-in", signInPage{Next: g.Query("next")})
	})
	c.routes.POST("/sign-in", func(g *gin.Context) {
		g.Request.Body = http.MaxBytesReader(g.Writer, g.Request.Body, signInBytesMax)
		if new(http.CrossOriginProtection).Check(g.Request) != nil {
			c.enter(g, "", errForged, "")
			return
		}
		secret, err := c.Sessions.SignIn(g.Request.Context(), strings.TrimSpace(g.PostForm("token")))
		c.enter(g, secret, err, g.PostForm("next"))
	})
	c.action("/sign-out", func(v *visit) (outcome, error) {
		secret, _ := v.gin.Cookie(sessionCookie)
		c.setCookie(v.gin, sessionCookie, "", -1)
		return outcome{"/sign-in", "You are signed out."}, c.Sessions.SignOut(v, secret)
	})
}

func (c *console) enter(g *gin.Context, secret string, err error, next string) {
	if err != nil {
		refusal := rest.Explain(g, err)
		c.render(&visit{gin: g}, refusal.Status, "sign-in", signInPage{Next: next, Refusal: refusal.Detail})
		return
	}
	c.setCookie(g, sessionCookie, secret, int(auth.SessionLasts.Seconds()))
	g.Redirect(http.StatusSeeOther, within(next))
}

// within keeps a place that a form names inside the console.
func within(location string) string {
	before, _, _ := strings.Cut(location, "?")
	if !strings.HasPrefix(path.Clean(before)+"/", Prefix+"/") || !strings.HasPrefix(location, Prefix+"/") || strings.Contains(before, `\`) {
		return Prefix + "/"
	}
	return location
}
