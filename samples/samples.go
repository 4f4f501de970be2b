// Package samples holds the runnable examples, a bundle to a folder.
package samples

import "embed"

// Files are the bundles, for weir demo.
//
//go:embed */*
var Files embed.FS
