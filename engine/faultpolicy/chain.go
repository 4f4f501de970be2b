// Package faultpolicy reads Oracle's fault-policy and fault-binding files, and says which action a
// failed invoke takes.
package faultpolicy

// Chain is the bindings in force for a process, in the order in which they are asked.
type Chain []*Bindings

// Bindings says which policies apply where.
type Bindings struct{}
