package model

import (
	"github.com/weir-engine/weir/engine/xmldoc"
	"github.com/weir-engine/weir/engine/xpath"
	"github.com/weir-engine/weir/engine/xslt"
)

// Env is what the functions of an expression need of the instance that evaluates it.
type Env interface {
	xpath.Env
	// Property gives the value at the place that a property's alias names.
	Property(at Selection) (xpath.Value, error)
	Transform(sheet *Stylesheet, source xpath.Value, params map[xmldoc.Name]xpath.Value) (xpath.Value, error)
}

// Stylesheet is one that an expression names. If it cannot be used, that is a fault at run time.
type Stylesheet struct {
	Location string
	Found    bool
	XSLT     *xslt.Stylesheet // nil if it is not found, or does not compile
	Flaw     string           // why not
}
