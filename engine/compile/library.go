package compile

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/weir-engine/weir/engine/model"
	"github.com/weir-engine/weir/engine/wsdl"
	"github.com/weir-engine/weir/engine/xmldoc"
)

var errNotInBundle = errors.New("is not in the bundle; add it, as Weir fetches nothing")

// library finds the files that a bundle's files name, and parses each once. It is safe for
// concurrent use, as a stylesheet may ask for a document while it runs.
type library struct {
	names   []string // sorted
	sources map[string]func() (*xmldoc.Source, error)
}

func newLibrary(files Files) *library {
	l := &library{names: slices.Sorted(maps.Keys(files)), sources: map[string]func() (*xmldoc.Source, error){}}
	for name, data := range files {
		l.sources[name] = sync.OnceValues(func() (*xmldoc.Source, error) { return xmldoc.ParseSource(name, data) })
	}
	return l
}

// reference is what one file says of another. Any of it but from may be empty.
type reference struct {
	from, location string
	namespace      string // the target namespace that it must have
	language       string // the namespace of its root element
}

func (l *library) load(from, location string) (*xmldoc.Source, error) {
	return l.find(reference{from: from, location: location})
}

// find takes the file that a location leads to or, failing that, the only one that fits.
func (l *library) find(ref reference) (*xmldoc.Source, error) {
	found := l.candidates(ref)
	switch len(found) {
	case 0:
		if source := catalogued(ref); source != nil {
			return source, nil
		}
		return nil, fmt.Errorf("%s %w", ref, errNotInBundle)
	case 1:
		source, err := l.sources[found[0]]()
		if err != nil {
			return nil, fmt.Errorf("%s is not well-formed XML: %w", found[0], err)
		}
		return source, nil
	}
	return nil, fmt.Errorf("%s could be any of %s; give the path of one, from %s", ref, strings.Join(found, ", "), ref.from)
}

func (ref reference) String() string {
	if ref.location == "" {
		return "a document with the target namespace " + ref.namespace
	}
	return ref.location
}

func (l *library) candidates(ref reference) []string {
	location := strings.ReplaceAll(ref.location, `\`, "/")
	spellings := []string{location}
	if plain, err := url.PathUnescape(location); err == nil {
		location, spellings = plain, append(spellings, plain)
	}
	for _, spelling := range spellings {
		if name := path.Join(path.Dir(ref.from), spelling); l.sources[name] != nil {
			return []string{name}
		}
	}
	segment := lastSegment(location)
	var named, fitting, both []string
	for _, name := range l.names {
		isNamed, fits := name != ref.from && strings.EqualFold(path.Base(name), segment), name != ref.from && l.fits(name, ref)
		if isNamed {
			named = append(named, name)
		}
		if fits {
			fitting = append(fitting, name)
		}
		if isNamed && fits {
			both = append(both, name)
		}
	}
	for _, found := range [][]string{both, fitting} {
		if len(found) > 0 {
			return found
		}
	}
	return named
}

// lastSegment is the name that a location's file would be saved under: Stock.wsdl for …/Stock?wsdl.
func lastSegment(location string) string {
	if service, query, _ := strings.Cut(location, "?"); strings.EqualFold(query, "wsdl") {
		location = service + ".wsdl"
	}
	return location[strings.LastIndexAny(location, "/:=")+1:]
}

var extensions = map[string]string{wsdl.Namespace: ".wsdl", model.NamespaceXSD: ".xsd"}

func (l *library) fits(name string, ref reference) bool {
	if extension := extensions[ref.language]; ref.namespace == "" || extension == "" || !strings.EqualFold(path.Ext(name), extension) {
		return false
	}
	source, err := l.sources[name]()
	return err == nil && attrOf(source.Root, "targetNamespace") == ref.namespace
}
