package compile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weir-engine/weir/engine/model"
)

// What a process reads in a message only goes into its example, so the plain paths in an
// expression's text are enough.
const (
	plainName = `[\pL_][\pL\pN_.-]*`
	// plainPath stops before a step that is a function, an axis or a prefixed name.
	plainPath = `((?:/@?` + plainName + `)+)(?:$|[^\pL\pN_.(:-])`
)

var (
	predicate    = regexp.MustCompile(`\[[^\[\]]*\]`)
	variablePath = regexp.MustCompile(`\$(` + plainName + `)` + plainPath)
	queryPath    = regexp.MustCompile(`^` + plainPath)
)

func (c *compiler) noteReads(expr *model.Expr) {
	for _, match := range variablePath.FindAllStringSubmatch(predicate.ReplaceAllString(expr.Source, ""), -1) {
		if part := expr.Parts[match[1]]; part != nil {
			c.reads[part.Variable] = addPaths(c.reads[part.Variable], match[2][1:])
		}
	}
}

// pathOf is the plain path that a query is, if it is one.
func pathOf(query *model.Expr) []string {
	if query == nil {
		return nil
	}
	source := strings.TrimPrefix(predicate.ReplaceAllString(query.Source, ""), "./")
	if match := queryPath.FindStringSubmatch("/" + source); match != nil {
		return []string{match[1][1:]}
	}
	return nil
}

func (c *compiler) readsOf(op *model.Operation) []string {
	if op.Link.Binding != model.REST {
		return nil
	}
	var paths []string
	for _, in := range op.Inbounds {
		for _, correlation := range in.Correlations {
			for _, field := range correlation.Fields {
				paths = addPaths(paths, pathOf(field.Query)...)
			}
		}
		paths = addPaths(paths, c.reads[in.Payload.Variable]...)
	}
	return paths
}

// pathsMax keeps an example short enough to read.
const pathsMax = 50

func addPaths(paths []string, more ...string) []string {
	for _, path := range more {
		if len(paths) < pathsMax && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}
