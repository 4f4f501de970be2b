package console

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"github.com/weir-engine/weir/api/auth"
	"github.com/weir-engine/weir/api/client"
	"github.com/weir-engine/weir/api/rest"
	"github.com/weir-engine/weir/domains"
	"github.com/weir-engine/weir/problem"
)

const (
	sessionCookie = "weir_session"
	noticeCookie  = "weir_notice"
	// formBytesMax leaves room round the largest bundle. REST has the exact limits.
	formBytesMax = domains.BundleBytesMax + 1<<20
	noticeMax    = 500
)

// A visit is one request of someone who is signed in.
type visit struct {
	context.Context
	gin    *gin.Context
	api    client.Client
	caller *auth.Principal
	csrf   string
}

// call sends a REST request as the visitor, and reads its JSON answer.
func call[T any](v *visit, request client.Request) (T, error) {
	return client.Call[T](v, v.api, request)
}

// do is call for an answer that is not wanted, or is not JSON.
func (v *visit) do(request client.Request) (client.Response, error) { return v.api.Do(v, request) }

// filtered passes on the named parameters of the page's own URL, which is where filters live.
func (v *visit) filtered(request client.Request, names ...string) client.Request {
	if request.Query == nil {
		request.Query = map[string]string{}
	}
	for _, name := range names {
		if value := v.gin.Query(name); value != "" {
			request.Query[name] = value
		}
	}
	return request
}

func (c *console) admit(g *gin.Context) (*visit, error) {
	v := &visit{Context: g.Request.Context(), gin: g, api: c.api}
	secret, _ := g.Cookie(sessionCookie)
	caller, err := c.Sessions.Principal(v, secret)
	if err != nil {
		return v, err
	}
	csrf := sha256.Sum256([]byte("csrf " + secret))
	v.Context, v.caller, v.csrf = auth.As(v.Context, caller), caller, hex.EncodeToString(csrf[:])
	return v, nil
}

// page adds a GET that shows templates/NAME.html, with what load gives as its .Data.
func page[T any](c *console, path, name string, load func(*visit) (T, error)) {
	c.routes.GET(path, func(g *gin.Context) {
		v, err := c.admit(g)
		if problem.Is(err, problem.Unauthenticated) {
			g.Redirect(http.StatusSeeOther, Prefix+"/sign-in?next="+url.QueryEscape(g.Request.URL.RequestURI()))
			return
		}
		var data T
		if err == nil {
			data, err = load(v)
		}
		if err != nil {
			c.refuse(v, err)
			return
		}
		c.render(v, http.StatusOK, name, data)
	})
}

// An outcome is where the browser goes after an action, and what it is told there.
type outcome struct {
	location string // under Prefix; "" for the page that it was on
	notice   string
}

// action adds a POST from a form. The script sends forms itself, so that a refusal leaves an edit in place.
func (c *console) action(path string, act func(*visit) (outcome, error)) {
	c.routes.POST(path, func(g *gin.Context) {
		v, err := c.admit(g)
		if err == nil {
			err = v.checkForm()
		}
		var done outcome
		if err == nil {
			done, err = act(v)
		}
		if err != nil {
			c.refuse(v, err)
			return
		}
		location := Prefix + done.location
		if done.location == "" {
			location = within(g.PostForm("back"))
		}
		c.setCookie(g, noticeCookie, string([]rune(done.notice)[:min(len([]rune(done.notice)), noticeMax)]), 60)
		if v.scripted() {
			g.JSON(http.StatusOK, gin.H{"location": location})
		} else {
			g.Redirect(http.StatusSeeOther, location)
		}
	})
}

var errForged = problem.New(problem.Forbidden, "foreign_form", "this form did not come from a page of your session; load the page again")

func (v *visit) checkForm() error {
	r := v.gin.Request
	r.Body = http.MaxBytesReader(v.gin.Writer, r.Body, formBytesMax)
	if err := r.ParseMultipartForm(formBytesMax); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return problem.New(problem.Malformed, "bad_form", "the form cannot be read: %v", err)
	}
	if new(http.CrossOriginProtection).Check(r) != nil || subtle.ConstantTimeCompare([]byte(r.PostFormValue("csrf")), []byte(v.csrf)) == 0 {
		return errForged
	}
	return nil
}

func (v *visit) scripted() bool { return v.gin.GetHeader("Weir-Script") != "" }

func (c *console) refuse(v *visit, err error) {
	refusal := rest.Explain(v.gin, err)
	if v.scripted() && v.gin.Request.Method == http.MethodPost {
		v.gin.JSON(refusal.Status, refusal)
		return
	}
	c.render(v, refusal.Status, "problem", refusal)
}

func (c *console) setCookie(g *gin.Context, name, value string, seconds int) {
	g.SetSameSite(http.SameSiteLaxMode) // Strict would greet a link in an alert with the sign-in page
	g.SetCookie(name, value, seconds, Prefix, "", c.HTTPS || g.Request.TLS != nil, true)
}
