package domains

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/weir-engine/weir/dehydration"
	"github.com/weir-engine/weir/dehydration/pgtest"
	"github.com/weir-engine/weir/problem"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

// refusal checks an error's code, and that its detail says each of the phrases. It gives its findings.
func refusal(t *testing.T, err error, code string, phrases ...string) []problem.Finding {
	t.Helper()
	p, ok := errors.AsType[*problem.Problem](err)
	if !ok || p.Code != code {
		t.Fatalf("got %#v, want a problem with the code %s", err, code)
	}
	for _, phrase := range phrases {
		if !strings.Contains(p.Detail, phrase) {
			t.Errorf("%q does not say %q", p.Detail, phrase)
		}
	}
	return p.Findings
}

// places gives findings as "file:line code".
func places(findings []problem.Finding) (got []string) {
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Code))
	}
	return got
}

// source is a process whose link stock, on line 5, has the given attributes.
func source(name, stock string) string {
	return `<process name="` + name + `" targetNamespace="urn:test" xmlns:w="urn:weir:1"
  xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:xsd="http://www.w3.org/2001/XMLSchema">
  <partnerLinks>
    <partnerLink name="client" myRole="service" w:binding="rest"/>
    <partnerLink name="stock" partnerRole="service" w:binding="rest" ` + stock + `/>
  </partnerLinks>
  <variables><variable name="in" type="xsd:anyType"/></variables>
  <sequence>
    <receive partnerLink="client" operation="start" variable="in" createInstance="yes"/>
    <invoke partnerLink="stock" operation="reserve" inputVariable="in"/>
  </sequence>
</process>`
}

const addressed = `w:url="http://127.0.0.1:1/own"`

func single(name string) Upload {
	return Upload{File: name + ".bpel", Data: []byte(source(name, addressed))}
}

// zipped takes names and contents in turn.
func zipped(t *testing.T, pairs ...string) Upload {
	t.Helper()
	return zipWith(t, func(archive *zip.Writer) {
		for i := 0; i < len(pairs); i += 2 {
			entry, err := archive.Create(pairs[i])
			must(t, err)
			_, err = entry.Write([]byte(pairs[i+1]))
			must(t, err)
		}
	})
}

func zipWith(t *testing.T, fill func(*zip.Writer)) Upload {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	fill(archive)
	must(t, archive.Close())
	return Upload{Data: data.Bytes()}
}

func openCatalog(t *testing.T) *Catalog {
	t.Helper()
	store, err := dehydration.Open(t.Context(), pgtest.Database(t))
	must(t, err)
	t.Cleanup(store.Close)
	catalog, err := Open(t.Context(), store)
	must(t, err)
	return catalog
}

// otherNode is a catalog that shares only the database with c.
func otherNode(t *testing.T, c *Catalog) *Catalog {
	t.Helper()
	other, err := Open(t.Context(), c.store)
	must(t, err)
	return other
}
