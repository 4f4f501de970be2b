package model

import (
	"slices"

	"github.com/weir-engine/weir/engine/xmldoc"
)

// The faults that a failed call raises, and the message type of their data.
var (
	RemoteFault         = xmldoc.Name{Space: NamespaceBPELX, Local: "remoteFault"}
	BindingFault        = xmldoc.Name{Space: NamespaceBPELX, Local: "bindingFault"}
	RuntimeFaultMessage = xmldoc.Name{Space: NamespaceBPELX, Local: "RuntimeFaultMessage"}
)

// RuntimeFaultParts are the parts of a RuntimeFaultMessage, each a string.
var RuntimeFaultParts = [...]string{"code", "summary", "detail"}

var standardFaults = []string{
	"ambiguousReceive", "completionConditionFailure", "conflictingReceive", "conflictingRequest",
	"correlationViolation", "invalidBranchCondition", "invalidExpressionValue", "invalidVariables",
	"joinFailure", "mismatchedAssignmentFailure", "missingReply", "missingRequest",
	"scopeInitializationFailure", "selectionFailure", "subLanguageExecutionFault",
	"uninitializedPartnerRole", "uninitializedVariable", "unsupportedReference",
	"xsltInvalidSource", "xsltStylesheetNotFound",
}

// IsStandardFault reports whether the standard defines the fault (appendix A).
func IsStandardFault(name xmldoc.Name) bool {
	return name.Space == NamespaceBPEL && slices.Contains(standardFaults, name.Local)
}

// ExitsOn reports whether the fault ends the instance under exitOnStandardFault.
func ExitsOn(name xmldoc.Name) bool {
	return IsStandardFault(name) && name.Local != "joinFailure"
}
